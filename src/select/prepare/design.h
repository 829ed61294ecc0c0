/* Scaled columns for a linear model. The first is constant, for the intercept. Each call returns
 * NULL values, or false, without memory. */
#ifndef EW_SELECT_PREPARE_DESIGN_H
#define EW_SELECT_PREPARE_DESIGN_H

#include "select/models/response.h"
#include "select/prepare/scaler.h"

ew_columns ew_design_of_features(const ew_scaler *scaler, ew_feature_list list, ew_row_list rows,
                                 ew_arena *arena);

/* Items keep their order, and their own copy of a feature that they share. */
typedef struct ew_item_design {
    ew_columns columns;
    float *values; /* the columns' */
    uint32_t count;
    uint32_t *first; /* each item's first column, and the end */
    float *roots;    /* of each item's count of features, with which its luck grows */
} ew_item_design;

bool ew_design_of_items(const ew_problem *problem, const ew_scaler *scaler, const uint32_t *items,
                        uint32_t count, ew_row_list rows, ew_arena *arena, ew_item_design *design);

/* Whether ew_design_condensed is the cheaper way to these dimensions. */
bool ew_is_worth_condensing(size_t dimensions, size_t training, size_t tests);

/* At most as many columns as training rows, with the same products between a training row and any
 * row. A model with a squared penalty predicts the same from them as from the features. */
bool ew_design_condensed(const ew_kernels *kernels, const ew_scaler *scaler, ew_feature_list list,
                         ew_row_list training, ew_row_list tests, ew_arena *arena,
                         ew_columns *of_training, ew_columns *of_tests);

/* About what the designs of both lists of rows take. */
size_t ew_design_bytes(size_t dimensions, size_t training, size_t tests);

#endif
