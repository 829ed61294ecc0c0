/* Kernels that the compiler vectorises by itself. Each lane has its own order of operations, so
 * one text serves every instruction set, and the plain one too. */
#ifndef EW_SELECT_FITNESS_CPU_LOOPS_H
#define EW_SELECT_FITNESS_CPU_LOOPS_H

#include "select/fitness/cpu/kernels.h"

static int64_t total(const float *losses, const float *weights, uint32_t count) {
    return ew_total_loss(losses, weights, count);
}

static void exponentiate(float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = ew_exp(values[i]);
}

static void standardise(ew_scale scale, float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = ew_score_of(values[i], scale);
}

static void quantise(const float *values, float factor, float limit, int16_t *terms, size_t count) {
    for (size_t i = 0; i < count; i++)
        terms[i] = (int16_t)ew_term_of(values[i] * factor, limit);
}

EW_INLINE void order_rows(float *restrict low, float *restrict high) {
#pragma GCC unroll 1 /* unrolled, it would not be vectorised */
    for (size_t lane = 0; lane < EW_TILE; lane++) {
        float a = low[lane], b = high[lane];
        low[lane] = a < b ? a : b;
        high[lane] = b < a ? a : b;
    }
}

/* Batcher's merge exchange, whose comparisons do not depend on the values. */
static void sort_tile(float *values, size_t rows) {
    size_t top = 1;
    while (2 * top < rows)
        top *= 2;
    for (size_t run = top; run > 0; run /= 2) {
        for (size_t next = top, gap = run, first = 0;; gap = next - run, next /= 2, first = run) {
            for (size_t start = first; start + gap < rows; start += 2 * run)
                for (size_t row = start; row < start + run && row + gap < rows; row++)
                    order_rows(values + row * EW_TILE, values + (row + gap) * EW_TILE);
            if (next == run)
                break;
        }
    }
}

static void sum_moments(const float *values, const float *weights, size_t count,
                        ew_moments *moments) {
    *moments = ew_sum_moments(values, 1, weights, count);
}

static ew_scale fit_within(float *values, size_t count, ew_scale fences) {
    return ew_fit_within(values, 1, count, fences);
}

static void add_squares(const ew_strata *strata, float *values, ew_squares *squares) {
    ew_add_squares(strata, values, 1, squares);
}

static void pack_signs(float *values, size_t count, const float *jitters, uint8_t *signs) {
    ew_pack_signs(values, 1, count, jitters, signs);
}

static void sum_ramps(const ew_ramps *ramps, float *values, size_t count) {
    const ew_ramps own = *ramps;
    for (size_t i = 0; i < count; i++) {
        float sum = 0;
#pragma GCC unroll 16
        for (size_t k = 0; k < EW_RAMPS; k++)
            sum += ew_clamp((values[i] - own.middles[k]) * own.slopes[k], -0.25F, 0.25F);
        values[i] = sum;
    }
}

#endif
