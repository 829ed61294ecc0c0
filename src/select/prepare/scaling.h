/* Puts a column on a common scale and fills its gaps, from the statistics of given rows alone. */
#ifndef EW_SELECT_PREPARE_SCALING_H
#define EW_SELECT_PREPARE_SCALING_H

#include "select/fitness/cpu/kernels.h"
#include "select/problem.h"

/* Floats of scratch that fitting needs. */
static inline size_t ew_scale_scratch_floats(size_t rows) {
    return 3 * rows;
}

/* `winsorise` fences wild values in, so that they do not flatten the others. */
ew_scale ew_fit_scale(const float *values, size_t count, bool winsorise, float *scratch);

/* The same for a feature's listed rows, which may hold categories. */
ew_scale ew_fit_feature(const ew_table *table, size_t feature, ew_row_list list, bool winsorise,
                        float *scratch);

/* Turns values into one of their dimensions. A number has only dimension 0. */
void ew_apply_scale(const ew_kernels *kernels, const ew_scale *scale, uint32_t levels,
                    uint32_t dimension, float *values, size_t count);

/* As ew_fit_feature with `winsorise`, for up to EW_TILE features of numbers at once, which is
 * faster. `scratch` has room for EW_TILE more floats a row. */
void ew_fit_scales(const ew_kernels *kernels, const ew_table *table, ew_feature_list features,
                   ew_row_list list, float *scratch, ew_scale *scales);

/* These two write a float for each listed row, and return false without memory. The first gives
 * fenced z-scores, and the second those or class numbers. */
bool ew_scale_doubles(const double *values, ew_row_list list, float *scaled);
bool ew_scale_target(const ew_problem *problem, ew_row_list list, float *scaled);

#endif
