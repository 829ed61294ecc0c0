/* Cholesky's method, a panel of EW_TILE columns at a time. Each entry still takes its products in
 * the order of the columns. */
#ifndef EW_SELECT_FITNESS_CPU_CHOLESKY_H
#define EW_SELECT_FITNESS_CPU_CHOLESKY_H

#include <string.h>

#include "select/fitness/cpu/tiles.h"

enum { UPDATED_AT_ONCE = 4 };

/* Takes the columns from `first` up to `end` off `count` columns from `target` on. */
EW_INLINE void subtract_columns(ew_columns matrix, size_t first, size_t end, size_t target,
                                const size_t count) {
    float *targets = matrix.values + target * matrix.stride;
    for (size_t row = target - target % EW_TILE; row < matrix.width; row += EW_TILE) {
        lanes kept[UPDATED_AT_ONCE][VECTORS];
        for (size_t k = 0; k < count; k++)
            for (size_t v = 0; v < VECTORS; v++)
                kept[k][v] = lanes_load(targets + k * matrix.stride + row + v * LANES);
        for (size_t column = first; column < end; column++) {
            const float *earlier = matrix.values + column * matrix.stride;
            for (size_t v = 0; v < VECTORS; v++) {
                lanes values = -lanes_load(earlier + row + v * LANES);
                for (size_t k = 0; k < count; k++)
                    kept[k][v] = lanes_fma(lanes_splat(earlier[target + k]), values, kept[k][v]);
            }
        }
        for (size_t k = 0; k < count; k++)
            for (size_t v = 0; v < VECTORS; v++)
                lanes_store(targets + k * matrix.stride + row + v * LANES, kept[k][v]);
    }
}

EW_INLINE void update_columns(ew_columns matrix, size_t first, size_t end, size_t target,
                              size_t last) {
    for (; target + UPDATED_AT_ONCE <= last; target += UPDATED_AT_ONCE)
        subtract_columns(matrix, first, end, target, UPDATED_AT_ONCE);
    for (; target < last; target++)
        subtract_columns(matrix, first, end, target, 1);
}

EW_INLINE void finish_column(ew_columns matrix, size_t pivot, float whole, float least_share) {
    static const float PLACES[EW_TILE] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    float *column = matrix.values + pivot * matrix.stride;
    lanes scale = lanes_splat(ew_pivot_factor(column[pivot], whole, least_share));
    size_t top = pivot - pivot % EW_TILE;
    for (size_t lane = 0; lane < EW_TILE; lane += LANES)
        lanes_store(
            column + top + lane,
            lanes_select(lanes_less(lanes_load(PLACES + lane), lanes_splat((float)(pivot - top))),
                         lanes_splat(0), lanes_load(column + top + lane) * scale));
    for (size_t row = top + EW_TILE; row < matrix.width; row += LANES)
        lanes_store(column + row, lanes_load(column + row) * scale);
    if (top)
        memset(column, 0, top * sizeof *column);
}

/* Within a panel, a new column is taken off all later ones at once, which keeps each pivot's chain
 * of dependent operations short. */
static void factor(ew_columns matrix, float least_share) {
    for (size_t top = 0; top < matrix.count; top += EW_TILE) {
        size_t last = top + EW_TILE < matrix.count ? top + EW_TILE : matrix.count;
        float wholes[EW_TILE];
        for (size_t pivot = top; pivot < last; pivot++)
            wholes[pivot - top] = matrix.values[pivot * matrix.stride + pivot];
        for (size_t first = 0; first < top; first += EW_TILE)
            update_columns(matrix, first, first + EW_TILE, top, last);
        for (size_t pivot = top; pivot < last; pivot++) {
            finish_column(matrix, pivot, wholes[pivot - top], least_share);
            update_columns(matrix, pivot, pivot + 1, pivot + 1, last);
        }
    }
}

#endif
