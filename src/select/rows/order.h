/* What the order of the rows means for honest folds. Each call returns false without memory. */
#ifndef EW_SELECT_ROWS_ORDER_H
#define EW_SELECT_ROWS_ORDER_H

#include "select/fitness/cpu/kernels.h"
#include "select/problem.h"

/* Whether the listed rows count as a recording: by `order`, or else because they resemble the rows
 * before them by more than their targets explain. Groups already say which rows are alike. */
bool ew_is_time_ordered(const ew_kernels *kernels, const ew_problem *problem, ew_row_order order,
                        ew_row_list list, bool *ordered);

/* Sets the problem's units and strata for its order.
 * - In a recording, a run of one class becomes a unit: cut in two, each half would give the other's
 *   class away. That is impossible if a class has only one run.
 * - Otherwise a numeric target that is roughly sorted gets bands as strata, or each contiguous fold
 *   would have to extrapolate. In a recording, bands would weave the folds into each other. */
bool ew_respect_order(const ew_kernels *kernels, ew_problem *problem, ew_row_order order);

#endif
