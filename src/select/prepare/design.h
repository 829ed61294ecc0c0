/* Scaled columns for a linear model. The first is constant, for the intercept. Each call returns
 * NULL values, or false, without memory. */
#ifndef EW_SELECT_PREPARE_DESIGN_H
#define EW_SELECT_PREPARE_DESIGN_H

#include "select/maths/matrix.h"
#include "select/prepare/scaler.h"

ew_columns ew_design_of_features(const ew_scaler *scaler, ew_feature_list list, ew_row_list rows,
                                 ew_arena *arena);

/* Items keep their order, and their own copy of a feature that they share. */
typedef struct ew_item_design {
    ew_columns columns;
    uint32_t count;
    uint32_t *first; /* each item's first column, and the end */
    float *roots;    /* of each item's count of features, with which its luck grows */
} ew_item_design;

bool ew_design_of_items(const ew_problem *problem, const ew_scaler *scaler, const uint32_t *items,
                        uint32_t count, ew_row_list rows, ew_arena *arena, ew_item_design *design);

/* Takes each column's weighted mean off, and multiplies its rows by the roots of their weights. The
 * products of such columns are weighted covariances. */
void ew_weigh_columns(const ew_kernels *kernels, ew_columns columns, const float *weights,
                      const float *roots);

#endif
