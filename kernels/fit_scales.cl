/* Fits a fenced scale to each column. One that is mostly a single value gets a negative factor, and
 * is left to the CPU. */
#include "kernels/columns.h"

/* The floats in rising order, from 0 on. */
EW_INLINE float float_at(ew_u32 key) {
    return EW_FLOAT_FROM_BITS(key >> 31 ? key ^ 0x80000000U : ~key);
}

/* Finds both ends of the middle 80% by bisection, which needs no room and no branch. */
EW_INLINE ew_scale fit(EW_GLOBAL float *values, size_t step, ew_u32 count) {
    ew_u32 tail = (ew_u32)ew_count_tail(count), low = 0, high = 0;
    for (ew_u32 bit = 1U << 31; bit; bit >>= 1) {
        float next_low = float_at(low | bit), next_high = float_at(high | bit);
        ew_u32 below_low = 0, below_high = 0;
        for (ew_u32 i = 0; i < count; i++) {
            below_low += values[i * step] < next_low;
            below_high += values[i * step] < next_high;
        }
        low |= below_low <= tail ? bit : 0;
        high |= below_high + tail < count ? bit : 0;
    }
    ew_scale undone = {0, 0, 0, -1};
    return float_at(low) < float_at(high)
               ? ew_fit_within(values, step, count, ew_fences_around(float_at(low), float_at(high)))
               : undone;
}

EW_KERNEL void ew_kernel(const EW_GLOBAL float *table, const EW_GLOBAL ew_u32 *input,
                         EW_GLOBAL ew_scale *scales, EW_GLOBAL float *scratch,
                         ew_column_plan plan EW_SHARED_ARGUMENT) {
    ew_u32 column = EW_OWN_COLUMN, known = 0;
    for (ew_u32 row = 0; row < plan.rows; row++) {
        float value = ew_table_value(table, input, plan, column, row);
        scratch[(size_t)known * plan.columns + column] = value;
        known += value < EW_INFINITY;
    }
    ew_scale empty = {0, 0, 0, 0};
    scales[column] = known ? fit(scratch + column, plan.columns, known) : empty;
}
