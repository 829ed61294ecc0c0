/* Replaces a feature by the normal score of its rank among the training rows, so that skewed and
 * heavy-tailed features suit a model that assumes normal ones. */
#ifndef EW_SELECT_MODELS_NORMAL_SCORES_H
#define EW_SELECT_MODELS_NORMAL_SCORES_H

#include "select/models/nearest.h"

/* Returns a function for each dimension, or NULL without memory. The rows are in random order. */
ew_ramps *ew_fit_normal_scores(const ew_kernels *kernels, ew_points rows, ew_arena *arena);

static inline void ew_apply_normal_scores(const ew_kernels *kernels, const ew_ramps *ramps,
                                          ew_points rows) {
    for (size_t d = 0; d < rows.columns.count; d++)
        kernels->sum_ramps(&ramps[d], ew_column_at(rows.columns, d), rows.count);
}

#endif
