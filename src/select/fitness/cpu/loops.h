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

static void standardise(float low, float high, float centre, float factor, float *values,
                        size_t count) {
    for (size_t i = 0; i < count; i++) {
        float score = (ew_clamp(values[i], low, high) - centre) * factor;
        score = ew_clamp(score, -EW_GREATEST_SCORE, EW_GREATEST_SCORE);
        values[i] = fabsf(score) > EW_LEAST_SCORE ? score : 0; /* NaN fails the test too */
    }
}

static void quantise(const float *values, float factor, float limit, int16_t *terms, size_t count) {
    for (size_t i = 0; i < count; i++)
        terms[i] =
            (int16_t)((int32_t)(ew_clamp(values[i] * factor, -limit, limit) + 32768.5F) - 32768);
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

enum { CHAINS = 8 };

static void sum_moments(const float *values, const float *weights, size_t count,
                        ew_moments *moments) {
    double sums[CHAINS] = {0}, sizes[CHAINS] = {0}, squares[CHAINS] = {0};
    double products[CHAINS] = {0}, size_products[CHAINS] = {0};
    for (size_t first = 0; first < count; first += CHAINS) {
#pragma GCC unroll 1
        for (size_t lane = 0; lane < CHAINS; lane++) {
            double value = values[first + lane], size = fabs(value);
            sums[lane] += value;
            sizes[lane] += size;
            squares[lane] += value * value;
            products[lane] += value * weights[first + lane];
            size_products[lane] += size * weights[first + lane];
        }
    }
    *moments = (ew_moments){0};
    for (size_t lane = 0; lane < CHAINS; lane++) {
        moments->sum[0] += sums[lane];
        moments->sum[1] += sizes[lane];
        moments->squares += squares[lane];
        moments->weighted[0] += products[lane];
        moments->weighted[1] += size_products[lane];
    }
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
