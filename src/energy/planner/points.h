/* Each worker's operating points, and the rate and power that are predicted for them. */
#ifndef EW_ENERGY_PLANNER_POINTS_H
#define EW_ENERGY_PLANNER_POINTS_H

#include <stdint.h>

#include "base/arena.h"
#include "energy/model/surface.h"
#include "energy/planner/planner.h"

typedef struct ew_throughput {
    double rate, watts; /* while it has work; the master's watts are its mean */
} ew_throughput;

typedef struct ew_operating_point {
    ew_setting setting;
    double weight; /* of the windows that ran it; 0 if none has */
    bool open;     /* it may be chosen */
    bool failed;   /* its trial gave nothing */
    ew_throughput likely, optimistic, pessimistic;
    double serial; /* of the master's: seconds for each evaluation that no worker overlaps */
} ew_operating_point;

enum { EW_MOST_FIRST_TRIALS = 16 };

/* The points at which it works come first, then those at which it rests. Each kind ends with its
 * highest setting. */
typedef struct ew_worker_points {
    ew_operating_point *options;
    size_t working, count;
    ew_knob_layout layout;
    uint16_t first_trials[EW_MOST_FIRST_TRIALS]; /* those that a fit needs */
    size_t first_trial_count;
    bool counted; /* its watts are part of the cost */
    double idle_watts;
    ew_sampled_point *points; /* room for a fit */
} ew_worker_points;

/* An operating point for each worker. The places past the last worker are 0. */
typedef struct ew_configuration {
    uint16_t options[EW_MOST_PLANNED];
} ew_configuration;

/* Returns false without memory. */
bool ew_worker_points_make(const ew_planned_worker *workers, size_t count, ew_arena *memory,
                           ew_worker_points *points);

/* Working, if it may, at its highest setting. */
static inline uint16_t ew_worker_points_default(const ew_worker_points *choices) {
    return (uint16_t)((choices->working ? choices->working : choices->count) - 1);
}

bool ew_configuration_equal(const ew_configuration *a, const ew_configuration *b, size_t workers);

#endif
