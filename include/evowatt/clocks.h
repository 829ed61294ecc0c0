/* The clocks and power limits of the CPU and the GPUs. They belong to the whole machine and
 * outlive a process, so each old value goes to a journal before it is changed. */
#ifndef EVOWATT_CLOCKS_H
#define EVOWATT_CLOCKS_H

#include <stdbool.h>
#include <stddef.h>

#include "evowatt/status.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ew_clock_kind {
    EW_CLOCK_CPU,         /* MHz, of all the cores that this process may use */
    EW_CLOCK_GPU_CORE,    /* MHz */
    EW_CLOCK_GPU_MEMORY,  /* MHz */
    EW_CLOCK_POWER_LIMIT, /* watts, of a GPU */
    EW_CLOCK_KINDS
} ew_clock_kind;

typedef struct ew_clock_report {
    ew_clock_kind kind;
    const char *device;      /* "cpu", or the id of the GPU's sensor, such as "nvml:0" */
    const char *pci_address; /* as in ew_sensor_report; NULL for the CPU */
    const double *levels;    /* rising; none is above a cap that was in force */
    size_t level_count;      /* at least 1 */
    const char *refusal;     /* NULL, or why it cannot be set, and what to do */
    EW_RESERVED(4);
} ew_clock_report;

/* Use it from one thread at a time. In the child of a fork, freeing it restores nothing. */
typedef struct ew_clocks ew_clocks;

/* Finds the clocks, and changes nothing. A machine with none is no failure. */
EW_API ew_status ew_clocks_new(ew_clocks **clocks, ew_error *error);
/* Restores what was changed. Call ew_clocks_restore first to learn of a failure. */
EW_API void ew_clocks_free(ew_clocks *clocks);

EW_API size_t ew_clocks_count(const ew_clocks *clocks);
/* The report's pointers live as long as `clocks`. ew_clocks_acquire may change the levels, and both
 * it and ew_clocks_set may add a `refusal`. */
EW_API ew_clock_report ew_clocks_report(const ew_clocks *clocks, size_t clock);

/* The clock's level that is nearest to `value`. */
EW_API double ew_clock_nearest(const ew_clock_report *clock, double value);

/* Takes a machine-wide lock until ew_clocks_free, and restores any settings that a killed run left
 * behind. It fails if another run has the lock. */
EW_API ew_status ew_clocks_acquire(ew_clocks *clocks, ew_error *error);

/* Starts a process that restores the clocks at once if this one dies before ew_clocks_free.
 * `restorer` is a program and its arguments, ending with NULL, that calls
 * ew_clocks_recover_at_end_of_input. NULL stands for the command evowatt, beside the library or on
 * PATH. */
EW_API ew_status ew_clocks_guard(ew_clocks *clocks, char *const *restorer, ew_error *error);

/* Pins the clock to the level nearest `value`, after ew_clocks_acquire. `accepted`, which may be
 * NULL, gets the setting as it reads back. If this fails, the clock's report has a `refusal` from
 * then on. */
EW_API ew_status ew_clocks_set(ew_clocks *clocks, size_t clock, double value, double *accepted,
                               ew_error *error);
/* Changes the CPU's governor, and leaves its limits as they are. */
EW_API ew_status ew_clocks_set_governor(ew_clocks *clocks, const char *governor, ew_error *error);

/* What the hardware runs at now, or NAN. A driver may accept a setting and ignore it, so fit models
 * to this, taken under load. For the CPU it is the fastest core's. */
EW_API double ew_clocks_observe(const ew_clocks *clocks, size_t clock);

/* Puts back all old values, and keeps the lock. One that fails stays in the journal, and does not
 * stop the others. */
EW_API ew_status ew_clocks_restore(ew_clocks *clocks, ew_error *error);

/* Such as "core clock". */
EW_API const char *ew_clock_name(ew_clock_kind kind);
/* The name of the kind's option in the command, such as "core-mhz". */
EW_API const char *ew_clock_option(ew_clock_kind kind);
/* Finds the first clock of the kind that may be set; its levels stand for all of that kind.
 * `clocks` may be NULL. */
EW_API bool ew_clocks_find(const ew_clocks *clocks, ew_clock_kind kind, ew_clock_report *found);

typedef struct ew_pin {
    double level;           /* 0 for a kind that is left alone */
    size_t obeyed, strayed; /* observations at the level, and away from it */
    double sum_strayed;
} ew_pin;

/* Holds every clock of a kind at one value for a run, and sees whether the hardware obeys. Zero it,
 * and then set `clocks`. */
typedef struct ew_pins {
    ew_clocks *clocks; /* borrowed, and acquired */
    ew_pin kinds[8];   /* by ew_clock_kind, with room for more kinds */
    EW_RESERVED(4);
} ew_pins;

/* Pins each kind whose value is not 0 to its nearest level, and forgets the observations. */
EW_API ew_status ew_pins_set(ew_pins *pins, const double values[EW_CLOCK_KINDS], ew_error *error);
/* Observes the clocks of an ew_pins. Make it a meter's on_sample, and call it once more when the
 * meter has stopped. */
EW_API void ew_pins_watch(void *pins);
/* The level if the hardware mostly ran at it; else the mean of what it ran at. */
EW_API double ew_pins_observed(const ew_pins *pins, ew_clock_kind kind);

typedef struct ew_journal_report {
    size_t settings; /* that were found changed */
    bool in_use;     /* by a run that is alive; they are left to it */
    EW_RESERVED(4);
} ew_journal_report;

/* Reports the settings that a run has left changed, and changes nothing. Without a journal, this
 * only checks for one file. */
EW_API ew_status ew_clocks_inspect(ew_journal_report *report, ew_error *error);
/* Restores the settings that a killed run left changed. Without a journal, this only checks for one
 * file. */
EW_API ew_status ew_clocks_recover(ew_journal_report *report, ew_error *error);
/* For the process that ew_clocks_guard starts: waits until standard input has ended and the dying
 * run has released the lock, and then calls ew_clocks_recover. */
EW_API ew_status ew_clocks_recover_at_end_of_input(ew_journal_report *report, ew_error *error);

#ifdef __cplusplus
}
#endif
#endif
