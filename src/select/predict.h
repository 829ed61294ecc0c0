/* k-NN predictions for held-out rows, in memory that does not grow with the features. */
#ifndef EW_SELECT_PREDICT_H
#define EW_SELECT_PREDICT_H

#include "select/scaling.h"

typedef struct ew_prediction_task {
    ew_row_list references, tests;
    const ew_scale *scales; /* fitted on the references */
    const uint32_t *features;
    size_t feature_count;
    double *predictions; /* one a test row: a class's stratum, or a number */
} ew_prediction_task;

ew_status ew_predict(ew_runtime *runtime, const ew_problem *problem,
                     const ew_prediction_task *tasks, size_t count, ew_error *error);

#endif
