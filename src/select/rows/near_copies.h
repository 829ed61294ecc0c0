/* Rows that are nearly the same, as technical replicates are. Like identical rows, they must not
 * stand on two sides of a fold. */
#ifndef EW_SELECT_ROWS_NEAR_COPIES_H
#define EW_SELECT_ROWS_NEAR_COPIES_H

#include "select/rows/sketch.h"

/* Joins the units of small clusters of rows that stand far apart from all others, if there are more
 * of them than chance would make. *joined counts the units that are fewer for it, and `example`
 * gets two of the rows. Returns false without memory. */
bool ew_join_near_copies(const ew_kernels *kernels, ew_problem *problem, size_t *joined,
                         uint32_t *example);

#endif
