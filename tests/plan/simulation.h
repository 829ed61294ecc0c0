/* Drives the real planner with made-up workers on a made-up clock. No hardware is involved. */
#ifndef EW_TESTS_PLAN_SIMULATION_H
#define EW_TESTS_PLAN_SIMULATION_H

#include <stdint.h>

#include "evowatt/plan.h"

enum { MOST_SIMULATED = 3 };

typedef struct simulated_worker {
    const ew_sample *rows; /* a full grid, in rising order; the first worker's is a CPU's */
    size_t count;          /* 0 past the last worker */
    double speed;          /* at its highest setting, beside the others' */
    double slowdown;       /* the factor on its times from 40% of the run on; 0 for none */
    bool unmeasured;
} simulated_worker;

typedef struct scenario {
    simulated_worker workers[MOST_SIMULATED];
    double energy_weight, run_seconds;
    uint64_t seed;
    const char *machine; /* under which the model is remembered; NULL for never */
} scenario;

typedef struct outcome {
    /* Shares by which a cost exceeds the least that exhaustion finds: that of the plan in force at
     * 5% of the run, of the last plan, of the default, and of the whole run with its trials. */
    double early_regret, last_regret, default_regret, run_regret;
    bool best_leaves_out, moved_unmeasured_clock;
    double calibration_share;
    ew_duty duties[EW_MOST_PLANNED];
    ew_plan_account account;
} outcome;

/* Each rate and each power of each window has 3% of normal noise. */
outcome simulate(const scenario *plan);

#endif
