/* The linear fitness: each row's loss under a ridge regression on all the other rows. */
#ifndef EW_SELECT_FITNESS_LINEAR_H
#define EW_SELECT_FITNESS_LINEAR_H

#include "select/fitness/cpu/kernels.h"

size_t ew_linear_scratch_floats(const ew_rows *rows, uint32_t classes, size_t dimensions);

/* For a number the loss is the squared error. Classes are regressed as columns of 0 and 1, and the
 * loss is a sigmoid of how far the best other class leads the row's own. */
void ew_linear_losses(const ew_kernels *kernels, const ew_rows *rows, uint32_t classes,
                      ew_dimensions dimensions, float *scratch, float *losses);

#endif
