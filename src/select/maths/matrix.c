#include "select/maths/matrix.h"

ew_columns ew_columns_new(size_t count, size_t rows, ew_arena *arena) {
    uint32_t width = (uint32_t)ew_round_up(rows, EW_TILE);
    return (ew_columns){count < UINT32_MAX ? ew_floats(arena, count * width) : NULL,
                        (uint32_t)count, width, width};
}

ew_columns ew_columns_copy(ew_columns columns, ew_arena *arena) {
    ew_columns copy = ew_columns_new(columns.count, columns.width, arena);
    for (size_t i = 0; copy.values && i < columns.count; i++)
        memcpy(ew_column_at(copy, i), ew_column_at(columns, i), columns.width * sizeof(float));
    return copy;
}

double ew_dot(const ew_kernels *kernels, const float *a, const float *b, size_t count) {
    enum { FLOATS_A_SUM = 1 << 12 }; /* longer sums would lose digits */
    double total = 0;
    count = ew_round_up(count, EW_TILE);
    for (size_t first = 0; first < count; first += FLOATS_A_SUM) {
        float sum;
        uint32_t width = (uint32_t)ew_min(FLOATS_A_SUM, count - first);
        kernels->dots(a + first, (ew_columns){(float *)b + first, 1, width, 0}, &sum, 1);
        total += sum;
    }
    return total;
}

void ew_gram(const ew_kernels *kernels, ew_columns columns, ew_columns products) {
    for (size_t i = 0; i < columns.count; i++) {
        float *own = ew_column_at(products, i);
        kernels->dots(ew_column_at(columns, i), ew_columns_from(columns, 0, i + 1), own, 1);
        for (size_t k = 0; k < i; k++)
            ew_column_at(products, k)[i] = own[k];
    }
}

void ew_solve_upper(const ew_kernels *kernels, ew_columns factor, float *x) {
    for (size_t pivot = factor.count; pivot-- > 0;) {
        const float *column = ew_column_at(factor, pivot);
        float own = x[pivot];
        x[pivot] = 0;
        own -= (float)ew_dot(kernels, x, column, factor.count);
        x[pivot] = column[pivot] > 0 ? own / column[pivot] : 0;
    }
}
