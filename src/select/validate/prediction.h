/* Fits models on a fold's training rows, and predicts its held-out rows. */
#ifndef EW_SELECT_VALIDATE_PREDICTION_H
#define EW_SELECT_VALIDATE_PREDICTION_H

#include "select/models/model.h"
#include "select/split.h"

/* One set of features, whose scaled columns all its models share. */
typedef struct ew_prediction_task {
    const ew_scaler *scaler;
    ew_feature_list list;
    const ew_training_set *training;
    ew_row_list tests;
    const ew_split
        *retunes_on; /* NULL, or the split on which the features get a penalty of their own */
    const ew_model_settings *settings; /* one a kind of model */
    ew_row_predictions
        predicted[EW_MODEL_KINDS]; /* zeroed room; none for a model that is not wanted */
} ew_prediction_task;

/* It reorders the tasks. */
ew_status ew_predict(const ew_scope *scope, ew_prediction_task *tasks, size_t count,
                     ew_error *error);

#endif
