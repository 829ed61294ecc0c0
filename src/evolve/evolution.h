/* The one search loop. It runs searches in steps short enough for progress, Ctrl-C, time limits and
 * checkpoints, whatever they search and wherever their islands live. */
#ifndef EW_EVOLVE_EVOLUTION_H
#define EW_EVOLVE_EVOLUTION_H

#include "evolve/remote.h"

/* Something that decides the result, or a hash of it. */
typedef struct ew_checkpoint_setting {
    const char *name;
    uint64_t value;
} ew_checkpoint_setting;

/* Writes the settings, or reads them and returns the name of the first that differs. */
const char *ew_checkpoint_transfer_settings(ew_record *record,
                                            const ew_checkpoint_setting *settings, size_t count);

/* A checkpoint holds the settings, the seconds so far, and the state. */
typedef struct ew_checkpoint_format {
    const char *kind;
    uint32_t version; /* that is written, and the newest that is read */
    const char *(*transfer_settings)(const void *context, ew_record *record);
    void (*transfer_state)(void *context, ew_record *record);
} ew_checkpoint_format;

typedef struct ew_evolution {
    void *context; /* of all callbacks but `progress` */
    ew_runtime *runtime;
    ew_progress_callback *progress; /* or NULL */
    void *user;
    ew_world *world;           /* while other ranks take part; else NULL */
    ew_remote_islands *remote; /* while islands live on them; else NULL */
    const ew_checkpoint_format *format;
    const char *checkpoint; /* or NULL */
    double checkpoint_seconds;
    double started; /* on the clock, moved back by the time of earlier attempts */
    double saved;
    double expected_seconds; /* that the rest will take; 0 while unknown */
    bool interrupted;
} ew_evolution;

/* What the next step may be. */
typedef struct ew_step_limits {
    uint64_t generations; /* 0 when the searches are over */
    double seconds;       /* that it should take; 0 for a single generation */
    double seconds_left;  /* of a time limit */
    double done,
        later; /* the share of the searches that is done, or NaN; and the work after them */
    bool starts_devices; /* if they are worth it */
    uint64_t taken;      /* generations of the last step, if it chose their number itself; else 0 */
} ew_step_limits;

typedef struct ew_evolution_steps {
    ew_step_limits (*limits)(void *context);
    /* Advances the islands by that many generations, and has them meet. */
    ew_status (*take)(void *context, uint64_t generations, ew_error *error);
} ew_evolution_steps;

ew_status ew_evolve(ew_evolution *evolution, const ew_evolution_steps *steps, void *context,
                    ew_error *error);

/* For a step of remote islands. The time that ranks take to set up is not the search's. */
ew_status ew_evolution_advance_remote(ew_evolution *evolution, ew_task_chunk islands, uint64_t to,
                                      ew_error *error);

/* Tells the caller of progress, if there is any to tell. It notes whether the caller or another
 * rank wants to stop, and then returns false. */
bool ew_evolution_report(ew_evolution *evolution, const ew_progress *progress);

/* Waits until `ready` says that the named devices are, and returns false after an interruption.
 * That time is not the search's. */
bool ew_evolution_await(ew_evolution *evolution, bool (*ready)(void *context), void *context);

ew_status ew_evolution_save(ew_evolution *evolution, const char *path, ew_error *error);
/* Loads the checkpoint, or writes the first. It refuses one of other settings. */
ew_status ew_evolution_open_checkpoint(ew_evolution *evolution, bool resume, ew_error *error);
/* Saves if it is time to. A failure must not cost the search too, so it is only a warning: the
 * message that is returned. Else that is NULL. */
const char *ew_evolution_checkpoint(ew_evolution *evolution, bool force, ew_error *failure);

#endif
