/* A test of a column against the target that holds for uneven variances, groups and time order. */
#ifndef EW_SELECT_SCREEN_ROBUST_TEST_H
#define EW_SELECT_SCREEN_ROBUST_TEST_H

#include "select/maths/matrix.h"
#include "select/prepare/scaler.h"
#include "select/targets/target.h"

/* For one thread. All its columns are padded with zeros to `target.width`. */
typedef struct ew_robust_test {
    const ew_kernels *kernels;
    ew_row_list rows; /* ascending */
    bool time_ordered;
    /* Each column has the mean 0 and at most the length 1, and is adjusted for the confounders. In
     * a unit with several targets it has the mean 0 too, so that only differences within it count.
     */
    ew_columns target;
    uint32_t *clusters; /* by row: the first row of its unit */
    double *sums;
} ew_robust_test;

/* Returns false without memory. */
bool ew_robust_test_init(ew_robust_test *test, const ew_problem *problem, const ew_scaler *scaler,
                         ew_row_list rows, bool time_ordered, ew_arena *arena);

/* The size of the sum of the products, over a standard error that is taken from them. */
double ew_robust_z(const ew_robust_test *test, const float *column, const float *residuals);

/* In place: takes the mean off, and gives the length 1. A column that shrinks to rounding errors
 * becomes 0. Returns the square of the length that it had. */
double ew_normalise(const ew_kernels *kernels, float *column, size_t rows);
/* In place: takes off the part along `unit`, which has the length 1 or 0. Returns their product. */
double ew_project_out(const ew_kernels *kernels, const float *unit, float *column, size_t width);

#endif
