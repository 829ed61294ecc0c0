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

typedef struct ew_tune_state {
    ew_tune_result result; /* first, so that a pointer to it leads here */
    ew_tune_options options;
    uint64_t members; /* the sensors whose sum is a run's joules */
    ew_tune_levels levels[EW_KNOBS];
    bool ignored[EW_KNOBS];
    ew_setting *grid;
    size_t grid_count;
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

/* Gives the knobs their levels, and lists every mix of them. */
ew_status ew_tune_make_grid(ew_tune_state *tuner, ew_error *error);

#endif
