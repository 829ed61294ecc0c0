/* Drives the real tuners with a table of time and power in place of a program and its sensors. */
#ifndef EW_TESTS_PLAN_REPLAY_H
#define EW_TESTS_PLAN_REPLAY_H

#include "evowatt/plan.h"

typedef struct replay {
    const ew_sample *rows; /* a full grid, in rising order */
    size_t count;
    const ew_sample *later_rows; /* of a loop's second half; NULL if the work stays the same */
    double energy_weight, max_slowdown;
    double noise; /* the relative deviation of each time and each power */
    uint64_t seed;
} replay;

typedef struct replayed {
    double regret;   /* the share by which the true cost exceeds the least */
    double slowdown; /* over the fastest setting */
    size_t trials, runs, searches;
    double sweep_trials, sweep_runs;
} replayed;

/* ew_tune at the command's defaults; the regret is its choice's. With `as_parameters`, it is not
 * told what the knobs are. */
replayed replay_tune(const replay *table, bool as_parameters);
/* A loop that tunes itself. The regret is that of all iterations, against the best fixed setting of
 * each half. */
replayed replay_loop(const replay *table, size_t iterations);

/* Makes EVOWATT_SYSFS a new tree in that folder, with a sensor that stands for the table's. */
void make_replay_machine(const char *folder);

#endif
