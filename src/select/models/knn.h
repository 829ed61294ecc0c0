/* Predictions for held-out rows. Those of k-NN take memory that does not grow with the features. */
#ifndef EW_SELECT_MODELS_KNN_H
#define EW_SELECT_MODELS_KNN_H

#include "select/fitness/cpu/kernels.h"
#include "select/models/training_set.h"
#include "select/prepare/scaler.h"
#include "select/scope.h"

typedef struct ew_prediction_task {
    const ew_scaler *scaler;
    ew_feature_list list;
    const ew_training_set *training_set;
    ew_columns stored; /* zero, or the design of the training set's rows, if the table lacks them */
    ew_row_list tests;
    ew_row_predictions predicted; /* its probabilities start as 0 */
} ew_prediction_task;

ew_status ew_predict(ew_runtime *runtime, const ew_prediction_task *tasks, size_t count,
                     ew_error *error);

/* The same by a linear model, which each task fits. It reorders them. */
ew_status ew_predict_linear(const ew_scope *scope, ew_prediction_task *tasks, size_t count,
                            ew_error *error);

#endif
