/* k-NN predictions for held-out rows, in memory that does not grow with the features. */
#ifndef EW_SELECT_PREDICT_H
#define EW_SELECT_PREDICT_H

#include "select/scaling.h"

typedef struct ew_prediction_task {
    ew_row_list references, tests;
    const ew_scale *scales; /* fitted on the references */
    uint32_t neighbours;
    const double *vote_weights;
    const uint32_t *features;
    size_t feature_count;
    double *predictions; /* one a test row: a class's stratum, or a number */
} ew_prediction_task;

/* What each class's vote weighs, and how many neighbours vote. A plain vote of five could never
 * choose a class of two rows, so a class below half the mean size is weighted up to that, and small
 * classes all round lower the count. `weights` has room for the strata. */
uint32_t ew_plan_vote(const ew_problem *problem, ew_row_list references, double *weights);

ew_status ew_predict(ew_runtime *runtime, const ew_problem *problem,
                     const ew_prediction_task *tasks, size_t count, ew_error *error);

#endif
