/* Finds the best setting of a program by experiment. It runs a few settings, then those that a
 * model of time and power finds most promising, and then measures its choice against the default.
 * The program is a callback, ew_tune_options.run. ew_report_of_tuning in experiments.h turns the
 * result into the command's JSON and page. */
#ifndef EVOWATT_TUNE_H
#define EVOWATT_TUNE_H

#include "evowatt/clocks.h"
#include "evowatt/plan.h"
#include "evowatt/totals.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { EW_MOST_LEVELS = 512, EW_MOST_REPEATS = 1000, EW_MOST_TRIALS = 400 };

/* The values to try for one knob, in any order. With a count of 0, the library chooses them. */
typedef struct ew_knob_levels {
    ew_knob knob;
    const double *values;
    size_t count;
} ew_knob_levels;

typedef enum ew_tune_verdict {
    EW_TUNE_RECOMMENDED, /* the choice beat the default by more than the noise */
    EW_TUNE_WITHIN_NOISE,
    EW_TUNE_WORSE,
    EW_TUNE_TOO_SLOW,   /* measured, the choice broke the goal's limit */
    EW_TUNE_IS_DEFAULT, /* there was nothing to compare */
    EW_TUNE_UNCONFIRMED,
    EW_TUNE_DEFAULT_FAILS /* the choice runs, and the default does not */
} ew_tune_verdict;

/* Fresh runs of the default or of the choice. The cost is that of ew_goal. */
typedef struct ew_tune_check {
    ew_statistics seconds, joules, cost;
    EW_RESERVED(4);
} ew_tune_check;

typedef struct ew_tune_failure {
    ew_setting setting;
    const char *cause;
    EW_RESERVED(2);
} ew_tune_failure;

/* Only the library allocates this, so it may gain members. It owns what it points to. */
typedef struct ew_tune_result {
    /* Its `estimated` applies to every energy here, and its `uses` has the tuned knobs. */
    ew_samples samples;
    ew_setting highest; /* the top level of each of those knobs */
    unsigned covers;    /* the parts of the machine that the sensors saw */
    size_t runs;
    double seconds;

    /* These are set at the end. */
    ew_plans *plans;     /* of one task; NULL with parameters */
    ew_setting choice;   /* 0 for a clock that is left alone */
    const bool *ignored; /* by ew_knob: the driver accepted the levels, but stayed at one */
    ew_tune_check usual, chosen;
    double gain, noise; /* in cost, as shares of the default's; NAN if unconfirmed */
    ew_tune_verdict verdict;
    ew_goal goal;
    const ew_prediction *candidates; /* that were chosen among */
    size_t candidate_count;
    ew_choice places; /* in those */

    /* These are set as it goes. */
    const ew_tune_failure *failures; /* the settings that were skipped */
    size_t failure_count;
    double settings; /* in the grid */
    EW_RESERVED(8);
} ew_tune_result;

/* A run that has ended. */
typedef struct ew_tune_trial {
    ew_sample sample; /* with the clocks that were observed */
    size_t planned;   /* the most samples and failures in all; 0 for a run of the final check */
    bool of_choice;   /* in that check: the choice, not the default */
    EW_RESERVED(4);
} ew_tune_trial;

/* Start from zero. All pointers are borrowed, and all callbacks run on the caller's thread. */
typedef struct ew_tune_options {
    const char *name; /* of the task in the samples; NULL for "task" */
    ew_goal goal;     /* its limits are INFINITY where there are none */
    uint32_t repeat;  /* runs of each setting; 0 for 2 in a sweep, and as needed in a search */
    uint32_t confirm; /* runs of the choice and of the default: 0, or at least 2 */
    bool sweep;       /* measure every setting of the grid */
    bool splits;      /* the program obeys EW_KNOB_GPU_SHARE */
    const ew_knob_levels *knobs; /* with none, all that apply are tuned */
    size_t knob_count;
    const ew_meter *meter; /* that `run` measures with */
    ew_pins *pins;         /* NULL leaves the clocks alone; else the meter must watch them */

    /* Runs the program once, between a start and a stop of the meter, whose figures it gives. The
     * clocks are already set. A NULL setting is the default. A failure ends the experiment,
     * unless it is skipped. */
    ew_status (*run)(const ew_tune_result *tuning, const ew_setting *setting, ew_energy *energy,
                     void *user, ew_error *error);
    /* The rest may be NULL. This tells whether a choice that moves no clock is just the default. */
    bool (*is_default)(const ew_tune_result *tuning, const ew_setting *setting, void *user);
    ew_status (*on_trial)(const ew_tune_result *tuning, const ew_tune_trial *trial, void *user,
                          ew_error *error);
    void (*on_warning)(const char *message, void *user);
    void *user;

    /* With any of these, threads and the split are tuned only if `knobs` lists them. */
    const ew_parameter *parameters;
    size_t parameter_count;
    uint32_t trials;        /* the most runs of a search; 0 for a third of a sweep's, or fewer */
    bool skips_failures;    /* EW_SYSTEM_ERROR from `run` only rules its setting out */
    const char *checkpoint; /* NULL, or a file that holds the runs so far */
    const char *resume;     /* NULL, or such a file to go on from */
    uint64_t identity;      /* of the program; a checkpoint must have the same, and the same grid */
    EW_RESERVED(10);
} ew_tune_options;

/* Runs the experiment. Free `tuning` even after a failure: it then holds the samples so far, or is
 * NULL. The caller restores the clocks. */
EW_API ew_status ew_tune(const ew_tune_options *options, ew_tune_result **tuning, ew_error *error);
/* Accepts NULL. */
EW_API void ew_tune_result_free(ew_tune_result *tuning);

/* Whether the verdict is for the choice. */
EW_API bool ew_tune_recommends(const ew_tune_result *tuning);

/* The knob that sets this kind of clock. */
EW_API ew_knob ew_clock_knob(ew_clock_kind kind);

#ifdef __cplusplus
}
#endif
#endif
