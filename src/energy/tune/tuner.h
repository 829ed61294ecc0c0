/* The state of one tuning experiment, and its steps. */
#ifndef EW_ENERGY_TUNE_TUNER_H
#define EW_ENERGY_TUNE_TUNER_H

#include "base/arena.h"
#include "base/error.h"
#include "evowatt/tune.h"

typedef struct ew_tune_levels {
    double values[EW_MOST_LEVELS]; /* rising */
    size_t count;                  /* 0 for a knob that is not in use */
    bool listed;                   /* in the options */
} ew_tune_levels;

enum { EW_MOST_AXES = EW_KNOBS + EW_MOST_PARAMETERS };

/* A knob or a parameter with more than one level. A setting is a number, with a digit an axis. */
typedef struct ew_tune_axis {
    int knob, parameter; /* one of them is -1 */
    size_t count;
    uint64_t stride;
    const uint16_t *order;   /* of a parameter: each level's place among its values */
    const double *positions; /* of the levels, rising from 0 to 1; NULL for words */
} ew_tune_axis;

/* The runs at one setting. */
typedef struct ew_tune_visit {
    uint64_t point;
    uint32_t runs;
    bool failed;
    const char *cause;
    double seconds, joules; /* sums */
} ew_tune_visit;

typedef struct ew_tune_state {
    ew_tune_result result; /* first, so that a pointer to it leads here */
    ew_tune_options options;
    uint64_t members; /* the sensors whose sum is a run's joules */
    uint64_t resumed_members;
    ew_tune_levels levels[EW_KNOBS];
    bool ignored[EW_KNOBS];
    ew_tune_axis axes[EW_MOST_AXES];
    size_t axis_count;
    uint64_t grid_count;
    uint64_t usual; /* the point of the default, or nearest to it */
    bool default_fails;
    bool skipped;      /* the last run failed in a way that only rules its setting out */
    ew_error cause;    /* of that */
    uint64_t *opening; /* the points that are run first; in a sweep, all */
    size_t opening_count;
    bool sweeps;
    size_t budget; /* of samples and failures */
    ew_tune_visit *visits;
    size_t visit_count, visit_capacity;
    ew_sample *rows;
    uint64_t *row_points;
    size_t row_capacity, row_point_capacity;
    ew_tune_failure *failures;
    size_t failure_capacity;
    uint64_t chosen; /* the point of the choice */
    ew_model *model;
    ew_arena memory;
} ew_tune_state;

#define EW_TUNE_WARN(tuner, ...)                                                                   \
    do {                                                                                           \
        ew_error warning;                                                                          \
        ew_error_format(&warning, __VA_ARGS__);                                                    \
        if ((tuner)->options.on_warning)                                                           \
            (tuner)->options.on_warning(warning.message, (tuner)->options.user);                   \
    } while (0)

static inline bool ew_tune_uses_clock(const ew_tune_state *tuner, ew_clock_kind kind) {
    return tuner->levels[ew_clock_knob(kind)].count;
}

static inline size_t ew_tune_level(const ew_tune_axis *axis, uint64_t point) {
    return (size_t)(point / axis->stride % axis->count);
}

/* tune.c: the two halves of ew_tune, between which the knobs get their levels. */
ew_status ew_tune_start(const ew_tune_options *options, ew_tune_state **made, ew_error *error);
ew_status ew_tune_conduct(ew_tune_state *tuner, ew_error *error);

/* levels.c */
ew_status ew_tune_choose_levels(ew_tune_state *tuner, ew_error *error);

/* grid.c */
ew_status ew_tune_make_grid(ew_tune_state *tuner, ew_error *error);
ew_setting ew_tune_setting(const ew_tune_state *tuner, uint64_t point);

/* history.c. A point that was never run gives NULL. */
const ew_tune_visit *ew_tune_visit_of(const ew_tune_state *tuner, uint64_t point);
ew_status ew_tune_add_sample(ew_tune_state *tuner, uint64_t point, const ew_sample *sample,
                             ew_error *error);
ew_status ew_tune_add_failure(ew_tune_state *tuner, uint64_t point, const char *cause,
                              ew_error *error);
/* Both do nothing unless the options name a file. */
ew_status ew_tune_save(const ew_tune_state *tuner, ew_error *error);
ew_status ew_tune_resume(ew_tune_state *tuner, ew_error *error);

/* runs.c. A NULL setting is the default. The first run is no sample, and shows which sensors can
 * follow the program. A sample has the clocks that were observed. */
ew_status ew_tune_warm_up(ew_tune_state *tuner, const ew_setting *setting, ew_error *error);
ew_status ew_tune_run(ew_tune_state *tuner, const ew_setting *setting, ew_sample *sample,
                      ew_error *error);
ew_status ew_tune_announce(const ew_tune_state *tuner, const ew_tune_trial *trial, ew_error *error);
/* Rules out the point of a run that was `skipped`. */
ew_status ew_tune_skip(ew_tune_state *tuner, uint64_t point, ew_error *error);

/* check.c: measures the choice against the default, and sets the verdict. */
ew_status ew_tune_check_choice(ew_tune_state *tuner, ew_error *error);

/* design.c: sets the opening and the budget. */
ew_status ew_tune_design(ew_tune_state *tuner, ew_error *error);

/* search.c: the point that is most worth a run, unless none is worth one. */
ew_status ew_tune_propose(const ew_tune_state *tuner, uint64_t *point, bool *found,
                          ew_error *error);

/* choice.c: sets the plans, the candidates and the choice. */
ew_status ew_tune_choose(ew_tune_state *tuner, ew_error *error);

#endif
