/* Dense linear algebra on the kernels. All sums have one order, so every instruction set gives the
 * same bits. */
#ifndef EW_SELECT_MATHS_MATRIX_H
#define EW_SELECT_MATHS_MATRIX_H

#include <string.h>

#include "base/arena.h"
#include "base/memory.h"
#include "select/fitness/cpu/kernels.h"

/* Zeroed, aligned, and padded to a multiple of EW_TILE. NULL without memory. */
static inline float *ew_floats(ew_arena *arena, size_t count) {
    unsigned char *room =
        ew_arena_allocate(arena, ew_round_up(count, EW_TILE) + EW_TILE, sizeof(float));
    return room ? (float *)(room + -(uintptr_t)room % EW_CACHE_LINE) : NULL;
}

/* `count` zeroed columns. The values are NULL without memory. */
ew_columns ew_columns_new(size_t count, size_t rows, ew_arena *arena);
ew_columns ew_columns_copy(ew_columns columns, ew_arena *arena);

static inline float *ew_column_at(ew_columns columns, size_t index) {
    return columns.values + index * columns.stride;
}

static inline ew_columns ew_columns_from(ew_columns columns, size_t first, size_t count) {
    return (ew_columns){ew_column_at(columns, first), (uint32_t)count, columns.width,
                        columns.stride};
}

/* Both are padded with zeros to a multiple of EW_TILE. */
double ew_dot(const ew_kernels *kernels, const float *a, const float *b, size_t count);

/* Writes the products of the columns with each other, as a symmetric matrix. */
void ew_gram(const ew_kernels *kernels, ew_columns columns, ew_columns products);

/* In place, x = L^-T x, for a factor L. `x` is padded like its columns. */
void ew_solve_upper(const ew_kernels *kernels, ew_columns factor, float *x);

#endif
