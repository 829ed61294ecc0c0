/* Cuts the items into blocks, and lays those along a line from 0 to 1 by their stated costs. */
#ifndef EW_BALANCE_AXIS_H
#define EW_BALANCE_AXIS_H

#include <stdbool.h>

#include "base/arena.h"
#include "evowatt/balance.h"

/* A cut is the number of blocks before it. */
typedef struct ew_balance_axis {
    size_t items, block, blocks;
    double *places; /* of each cut; NULL if no costs were stated */
    double block_width;
} ew_balance_axis;

/* False without memory. */
bool ew_balance_axis_start(ew_balance_axis *axis, size_t items, const ew_balancer_options *options,
                           ew_arena *arena);

static inline size_t ew_balance_axis_item(const ew_balance_axis *axis, size_t cut) {
    return cut >= axis->blocks ? axis->items : cut * axis->block;
}

static inline double ew_balance_axis_place(const ew_balance_axis *axis, size_t cut) {
    if (cut >= axis->blocks)
        return 1;
    return axis->places ? axis->places[cut] : (double)cut * axis->block_width;
}

/* The last cut that is not after the place, and the first that is not before it. */
size_t ew_balance_axis_cut_below(const ew_balance_axis *axis, double place);
size_t ew_balance_axis_cut_above(const ew_balance_axis *axis, double place);

#endif
