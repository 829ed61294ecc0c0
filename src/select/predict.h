/* Predictions for held-out rows. Those of k-NN take memory that does not grow with the features. */
#ifndef EW_SELECT_PREDICT_H
#define EW_SELECT_PREDICT_H

#include "select/cpu/kernels.h"
#include "select/lesson.h"
#include "select/scaler.h"
#include "select/scope.h"

typedef struct ew_prediction_task {
    const ew_scaler *scaler;
    ew_feature_list list;
    const ew_lesson *lesson;
    ew_columns stored; /* zero, or the design of the lesson's rows, if the table lacks them */
    ew_row_list tests;
    ew_forecast forecast; /* its probabilities start as 0 */
} ew_prediction_task;

ew_status ew_predict(ew_runtime *runtime, const ew_prediction_task *tasks, size_t count,
                     ew_error *error);

/* The same by a linear model, which each task fits. It reorders them. */
ew_status ew_predict_linear(const ew_scope *scope, ew_prediction_task *tasks, size_t count,
                            ew_error *error);

#endif
