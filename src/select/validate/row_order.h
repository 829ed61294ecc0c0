/* Whether the stored order of the rows may bear on the score. Folds are contiguous, so they hold
 * out whole batches and stretches of time, which shuffled folds would not. */
#ifndef EW_SELECT_VALIDATE_ROW_ORDER_H
#define EW_SELECT_VALIDATE_ROW_ORDER_H

#include "select/rows/sketch.h"

/* A quick test: whether a row's nearest row in another fold has its target clearly more often when
 * the folds are shuffled. Returns false without memory. */
bool ew_order_may_matter(const ew_kernels *kernels, const ew_problem *problem, uint32_t folds,
                         const uint32_t *fold_of, bool *matters);

#endif
