/* What the parts of `evowatt tune` share. */
#ifndef EW_CLI_TUNE_JOB_H
#define EW_CLI_TUNE_JOB_H

#include "cli/energy/guard.h"
#include "cli/energy/pins.h"
#include "cli/energy/repeats.h"
#include "cli/energy/runner.h"
#include "cli/folder.h"
#include "cli/plan/plans.h"

enum { MOST_LEVELS = 512 };

typedef struct knob_levels {
    double values[MOST_LEVELS]; /* rising */
    size_t count;               /* 0 for a knob that is not in use */
} knob_levels;

/* The runs of the default or of the choice, when the two are compared. */
typedef struct contender {
    spread seconds, joules, cost;
} contender;

typedef enum verdict {
    VERDICT_RECOMMENDED,
    VERDICT_WITHIN_NOISE,
    VERDICT_WORSE,
    VERDICT_TOO_SLOW,   /* measured, the choice broke the goal's limit */
    VERDICT_IS_DEFAULT, /* there was nothing to compare */
    VERDICT_UNCONFIRMED
} verdict;

typedef struct tune_job {
    /* Options. */
    const char *lists[EW_KNOBS];
    uint32_t repeat;
    int32_t confirm;
    bool sweep, set_clocks, show_output, json, quiet;
    goal_request request;
    output_folder folder;

    /* The command. */
    char **typed; /* ends with NULL */
    bool is_search, names_threads, names_share;
    const char *task;
    int discard; /* its standard output */
    FILE *complaints;

    ew_meter *meter;
    guarded_clocks guarded;
    pins held;
    runner launcher;
    uint64_t members; /* the sensors whose sum is a run's joules */
    unsigned covers;

    ew_goal goal;
    knob_levels levels[EW_KNOBS];
    bool ignored[EW_KNOBS]; /* by the hardware */
    ew_setting *grid;
    size_t grid_count, runs;
    ew_samples samples;
    ew_sample *rows;
    ew_model *model;
    plans made;

    ew_setting choice; /* 0 for a clock that is left alone */
    contender usual, chosen;
    double gain, noise; /* in cost, as shares of the default's */
    verdict outcome;
    ew_arena memory;
} tune_job;

extern const char SAMPLES_FILE[];
extern const ew_knob CLOCK_KNOBS[EW_CLOCK_KINDS];

/* ---- command.c: how a setting reaches the command ---- */

void read_command(tune_job *job, char **typed);
/* A NULL setting is the default. What `made` points to lies in `memory`. */
ew_status make_program(const tune_job *job, const ew_setting *setting, ew_arena *memory,
                       program *made, ew_error *error);
/* Whether the command would run exactly as it does by default. */
bool is_default(const tune_job *job, const ew_setting *setting);
/* A line for the shell that runs the command at the setting; NULL without memory. Free it. */
char *shell_line(const tune_job *job, const ew_setting *setting);

/* ---- grid.c: the settings to choose among ---- */

ew_status read_lists(tune_job *job, ew_error *error);
/* Opens the clocks if they may be used, and gives the knobs their levels. */
ew_status choose_knobs(tune_job *job, ew_error *error);
ew_status make_grid(tune_job *job, ew_error *error);
bool uses_clock(const tune_job *job, ew_clock_kind kind);

/* ---- trials.c: the runs ---- */

/* A first run, which is no sample. It shows which sensors can follow the command. */
ew_status warm_up(tune_job *job, ew_error *error);
ew_status take_samples(tune_job *job, ew_error *error);
/* A NULL setting is the default. The sample has the clocks that were observed. */
ew_status run_trial(tune_job *job, const ew_setting *setting, ew_sample *sample, ew_error *error);
/* A line of progress. */
void show_trial(const tune_job *job, const char *stage, const char *name, const ew_sample *sample);

/* ---- decide.c ---- */

ew_status choose_setting(tune_job *job, ew_error *error);
ew_status confirm_choice(tune_job *job, ew_error *error);

/* ---- output.c ---- */

/* NULL without memory. */
json_t *tune_json(const tune_job *job, double seconds);
void print_tuning(const tune_job *job);

#endif
