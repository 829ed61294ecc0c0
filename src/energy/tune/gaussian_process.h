/* A Gaussian process over the grid. Its kernel is the sum of one for each knob alone, which learns
 * from few runs, and one for all knobs together. */
#ifndef EW_ENERGY_TUNE_GAUSSIAN_PROCESS_H
#define EW_ENERGY_TUNE_GAUSSIAN_PROCESS_H

#include "energy/tune/tuner.h"

typedef struct ew_grid_observation {
    uint64_t point;
    double value, runs; /* the mean of that many */
} ew_grid_observation;

typedef struct ew_belief {
    double mean, deviation;
} ew_belief;

/* Its scales: two spreads, the odds of interaction, and each axis's length. */
enum { EW_GP_SIGNAL, EW_GP_NOISE, EW_GP_JOINT, EW_GP_LENGTHS };

typedef struct ew_grid_process {
    const ew_tune_state *tuner;
    const ew_grid_observation *observations; /* borrowed */
    size_t count;
    double usual_signal; /* the spread that is expected of the values */

    double scales[EW_GP_LENGTHS + EW_MOST_AXES];
    double mean;
    double *factor, *weights, *spare;
} ew_grid_process;

/* Set the first four members, with at least one observation. False without memory. */
bool ew_grid_process_fit(ew_grid_process *process, ew_arena *memory);
ew_belief ew_grid_process_at(const ew_grid_process *process, uint64_t point);

#endif
