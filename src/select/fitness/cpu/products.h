/* The products of matrices and vectors that linear models need. */
#ifndef EW_SELECT_FITNESS_CPU_PRODUCTS_H
#define EW_SELECT_FITNESS_CPU_PRODUCTS_H

#include <string.h>

#include "select/fitness/cpu/tiles.h"

/* Few enough columns at a time that the prefetcher follows them all. */
enum { AT_ONCE = 4, COLUMNS_A_PASS = 16 };
/* Eight running sums hide the latency of a multiply-add. */
enum { DOTS_AT_ONCE = VECTORS == 1 ? 8 : 4 };

EW_INLINE void combine_some(ew_columns columns, ew_weights weights, const int outputs,
                            float *sums) {
    for (size_t row = 0; row < columns.width; row += EW_TILE) {
        lanes kept[AT_ONCE][VECTORS];
        for (int k = 0; k < outputs; k++)
            for (size_t v = 0; v < VECTORS; v++)
                kept[k][v] = lanes_load(sums + (size_t)k * columns.width + row + v * LANES);
        for (size_t column = 0; column < columns.count; column++) {
            const float *values = columns.values + column * columns.stride + row;
            for (int k = 0; k < outputs; k++) {
                lanes weight = lanes_splat(
                    weights.values[column * weights.column_step + (size_t)k * weights.output_step]);
                for (size_t v = 0; v < VECTORS; v++)
                    kept[k][v] = lanes_fma(weight, lanes_load(values + v * LANES), kept[k][v]);
            }
        }
        for (int k = 0; k < outputs; k++)
            for (size_t v = 0; v < VECTORS; v++)
                lanes_store(sums + (size_t)k * columns.width + row + v * LANES, kept[k][v]);
    }
}

static void combine(ew_columns columns, ew_weights weights, float *sums) {
    for (uint32_t first = 0; first < columns.count; first += COLUMNS_A_PASS) {
        ew_columns some = columns;
        some.values += (size_t)first * columns.stride;
        some.count =
            columns.count - first < COLUMNS_A_PASS ? columns.count - first : COLUMNS_A_PASS;
        for (size_t output = 0; output < weights.outputs;) {
            ew_weights own = weights;
            own.values += first * weights.column_step + output * weights.output_step;
            bool several = output + AT_ONCE <= weights.outputs;
            if (several)
                combine_some(some, own, AT_ONCE, sums + output * columns.width);
            else
                combine_some(some, own, 1, sums + output * columns.width);
            output += several ? AT_ONCE : 1;
        }
    }
}

EW_INLINE void dot_some(const float *one, ew_columns columns, size_t first, const int count,
                        float *products, size_t step) {
    lanes sums[DOTS_AT_ONCE][VECTORS];
    for (int k = 0; k < count; k++)
        for (size_t v = 0; v < VECTORS; v++)
            sums[k][v] = lanes_splat(0);
    for (size_t row = 0; row < columns.width; row += EW_TILE)
        for (int k = 0; k < count; k++)
            for (size_t v = 0; v < VECTORS; v++)
                sums[k][v] = lanes_fma(
                    lanes_load(one + row + v * LANES),
                    lanes_load(columns.values + (first + k) * columns.stride + row + v * LANES),
                    sums[k][v]);
    for (int k = 0; k < count; k++)
        products[(first + k) * step] = lanes_sum_tile(sums[k]);
}

static void dots(const float *one, ew_columns columns, float *products, size_t step) {
    size_t column = 0;
    for (; column + DOTS_AT_ONCE <= columns.count; column += DOTS_AT_ONCE)
        dot_some(one, columns, column, DOTS_AT_ONCE, products, step);
    for (; column + 2 <= columns.count; column += 2)
        dot_some(one, columns, column, 2, products, step);
    for (; column < columns.count; column++)
        dot_some(one, columns, column, 1, products, step);
}

static void explain(const float *block, const ew_summed_rows *summed, float *squares) {
    enum { COUNT = EW_BLOCK_COLUMNS / LANES };
    memset(squares, 0, EW_BLOCK_COLUMNS * sizeof *squares);
    for (size_t part = 0, i = 0; part < summed->parts; part++) {
        lanes sums[COUNT];
        for (size_t v = 0; v < COUNT; v++)
            sums[v] = lanes_splat(0);
        for (size_t end = summed->ends[part]; i < end; i++) {
            const float *row = block + (size_t)summed->rows[i] * EW_BLOCK_COLUMNS;
            lanes weight = lanes_splat(summed->weights[i]);
#pragma GCC unroll 16
            for (size_t v = 0; v < COUNT; v++)
                sums[v] = lanes_fma(weight, lanes_load(row + v * LANES), sums[v]);
        }
        for (size_t v = 0; v < COUNT; v++)
            lanes_store(squares + v * LANES,
                        lanes_fma(sums[v], sums[v], lanes_load(squares + v * LANES)));
    }
}

#endif
