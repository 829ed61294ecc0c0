/* A generation on the CPU. This is compiled once for each instruction set. */
#include "kernels/optimize/keep.h"
#include "optimize/algorithms/swarm/swarm.h"

static void breed(ew_flock *flock, const double *box, int begin, int end) {
    for (int trial = begin; trial < end; trial++)
        ew_breed(EW_ALONE, flock, box, flock->generation, trial);
}

static void judge(ew_flock *flock, int begin, int end, const double *outputs, int constraints) {
    for (int trial = begin; trial < end; trial++) {
        if (outputs)
            ew_record_outcome(flock, trial, outputs + (size_t)(trial - begin) * (1 + constraints),
                              constraints);
        ew_judge(flock, flock->generation, trial);
    }
}

static void keep(ew_flock *flock, int begin, int end) {
    for (int trial = begin; trial < end; trial++)
        ew_keep(EW_ALONE, flock, trial);
}

static bool settle(ew_flock *flock) {
    ew_find_centre(EW_ALONE, flock, flock->generation);
    ew_tally(EW_ALONE, flock, ew_trial_count(flock, flock->generation));
    flock->generation++;
    return ew_settle(flock);
}

const ew_swarm_steps EW_FOR_THIS_ISA(ew_swarm_steps) = {breed, judge, keep, settle};
