/* What the host and the kernels that read the table's columns agree on.
 *
 * The resident buffer is the table. The input lists rows, then features, then their scales unless
 * those are being fitted, and then what is the kernel's own. */
#ifndef EW_KERNELS_COLUMNS_H
#define EW_KERNELS_COLUMNS_H

#include "kernels/scaling.h"

typedef struct ew_column_plan {
    ew_u32 table_rows, rows;
    ew_u32 first, columns; /* among all of the step's; the latter fill whole groups */
    ew_u32 scales, extra;  /* places in the input, in words */
    ew_u32 own[6];
} ew_column_plan;

/* Products of rows are made of terms of 12 bits, and summed exactly over this many columns. Sixteen
 * deviations are enough for the few values of a sparse column. */
enum { EW_TERMS_A_SUM = 256, EW_TERM_STEPS = 128, EW_TERM_LIMIT = 16 * EW_TERM_STEPS };
/* A group multiplies this many rows by as many. */
enum { EW_PRODUCT_TILE = 64 };

#ifdef EW_KERNEL
EW_INLINE float ew_table_value(const EW_GLOBAL float *table, const EW_GLOBAL ew_u32 *input,
                               ew_column_plan plan, ew_u32 column, ew_u32 row) {
    return table[(size_t)input[plan.rows + column] * plan.table_rows + input[row]];
}

EW_INLINE ew_scale ew_scale_at(const EW_GLOBAL ew_u32 *input, ew_column_plan plan, ew_u32 column) {
    return ((const EW_GLOBAL ew_scale *)(input + plan.scales))[column];
}

/* Where a thread has a column, its values lie plan.columns apart in the scratch, so that a warp
 * reads neighbouring words. */
#define EW_OWN_COLUMN (EW_GROUP * EW_LANES + EW_LANE)

EW_INLINE EW_GLOBAL float *ew_scale_own_column(const EW_GLOBAL float *table,
                                               const EW_GLOBAL ew_u32 *input, ew_column_plan plan,
                                               EW_GLOBAL float *scratch) {
    ew_u32 column = EW_OWN_COLUMN;
    ew_scale scale = ew_scale_at(input, plan, column);
    for (ew_u32 row = 0; row < plan.rows; row++)
        scratch[(size_t)row * plan.columns + column] =
            ew_score_of(ew_table_value(table, input, plan, column, row), scale);
    return scratch + column;
}
#endif

#endif
