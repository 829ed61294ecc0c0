/* Finds cuts at which the workers end soonest, for known lines and a known curve. */
#ifndef EW_BALANCE_SPLIT_H
#define EW_BALANCE_SPLIT_H

#include "balance/axis.h"
#include "balance/curve.h"
#include "balance/line.h"

/* In blocks. Together they must allow some split. */
typedef struct ew_block_bounds {
    size_t least, most;
} ew_block_bounds;

typedef struct ew_split_task {
    const ew_balance_axis *axis;
    const ew_curve *curve;
    size_t workers;
    const ew_line *lines;
    const ew_block_bounds *bounds;
} ew_split_task;

/* Of the splits that are slower than the best by at most the part `slack`, gives one near
 * `present`. Both have one cut more than there are workers. A worker's least blocks are its own
 * however long they take. */
void ew_split_find(const ew_split_task *task, double slack, const size_t *present, size_t *cuts);

/* Sets each worker's seconds, 0 for one without items, and returns the longest. */
double ew_split_seconds(const ew_split_task *task, const size_t *cuts, double *seconds);

/* The items whose owner differs between two splits. */
size_t ew_split_moved(const ew_balance_axis *axis, size_t workers, const size_t *before,
                      const size_t *after);

#endif
