/* A generation on the CPU. This is compiled once for each instruction set. */
#include "kernels/optimize/keep.h"
#include "optimize/algorithms/swarm/swarm.h"

static void breed(ew_population *population, const double *box, int begin, int end) {
    for (int trial = begin; trial < end; trial++)
        ew_breed(EW_ALONE, population, box, population->generation, trial);
}

static void compare(ew_population *population, int begin, int end, const double *outputs,
                    int constraints) {
    for (int trial = begin; trial < end; trial++) {
        if (outputs)
            ew_record_outcome(population, trial,
                              outputs + (size_t)(trial - begin) * (1 + constraints), constraints);
        ew_compare_trial(population, population->generation, trial);
    }
}

static void keep(ew_population *population, int begin, int end) {
    for (int trial = begin; trial < end; trial++)
        ew_keep(EW_ALONE, population, trial);
}

static bool settle(ew_population *population) {
    ew_find_centre(EW_ALONE, population, population->generation);
    ew_tally_progress(EW_ALONE, population, ew_trial_count(population, population->generation));
    population->generation++;
    return ew_settle(population);
}

const ew_swarm_steps EW_FOR_THIS_ISA(ew_swarm_steps) = {breed, compare, keep, settle};
