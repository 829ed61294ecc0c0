/* The arithmetic of scaling and screening one column, whose values lie `step` floats apart. */
#ifndef EW_KERNELS_SCALING_H
#define EW_KERNELS_SCALING_H

#include "kernels/maths.h"

#if defined(__OPENCL_VERSION__)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

/* A number is held within [low, high] and z-scored; a gap becomes the mean. A category becomes
 * `factor` in its own dimension, which gives the spread of a z-score; a gap becomes the commonest
 * category, `centre`. A column without spread has the factor 0. */
typedef struct ew_scale {
    float low, high, centre, factor;
} ew_scale;

/* Scaled values stay between these, or at 0, so no distance is infinite or denormal. */
#define EW_LEAST_SCORE 0x1p-30F
#define EW_GREATEST_SCORE 0x1p30F
#define EW_LEAST_FLOAT 0x1p-126F
#define EW_GREATEST_FLOAT 0x1.fffffep127F

EW_INLINE float ew_score_of(float value, ew_scale scale) {
    float score = (ew_clamp(value, scale.low, scale.high) - scale.centre) * scale.factor;
    score = ew_clamp(score, -EW_GREATEST_SCORE, EW_GREATEST_SCORE);
    return EW_ABS(score) > EW_LEAST_SCORE ? score : 0; /* NaN fails the test too */
}

/* Rounds to the nearest whole number within `limit`, which is below 2^15. */
EW_INLINE int ew_term_of(float value, float limit) {
    return (int)(ew_clamp(value, -limit, limit) + 32768.5F) - 32768;
}

/* The values on each side of the middle 80%. */
EW_INLINE size_t ew_count_tail(size_t count) {
    return count < 5 ? 0 : count < 10 ? 1 : count / 10;
}

/* Fences stand 1.5 widths of the middle 80% beyond it: 5.1 deviations of a normal column. */
EW_INLINE ew_scale ew_fences_around(float low, float high) {
    double reach = 1.5 * ((double)high - low), least = low - reach, most = high + reach;
    ew_scale scale = {least > -EW_GREATEST_FLOAT ? (float)least : -EW_GREATEST_FLOAT,
                      most < EW_GREATEST_FLOAT ? (float)most : EW_GREATEST_FLOAT, 0, 0};
    return scale;
}

/* The mean of the values' offsets from `origin`, or of their squares. */
EW_INLINE double ew_mean_offset(const EW_GLOBAL float *values, size_t step, size_t count,
                                double origin, bool squared) {
    double sums[4] = {0, 0, 0, 0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        EW_EACH_LANE
        for (size_t chain = 0; chain < 4; chain++) {
            double offset = values[(i + chain) * step] - origin;
            sums[chain] += squared ? offset * offset : offset;
        }
    }
    for (; i < count; i++) {
        double offset = values[i * step] - origin;
        sums[0] += squared ? offset * offset : offset;
    }
    return ((sums[0] + sums[1]) + (sums[2] + sums[3])) / (double)count;
}

/* Holds the values, which have no gap, within the scale's fences, and completes it. */
EW_INLINE ew_scale ew_fit_within(EW_GLOBAL float *values, size_t step, size_t count,
                                 ew_scale scale) {
    for (size_t i = 0; i < count; i++)
        values[i * step] = ew_clamp(values[i * step], scale.low, scale.high);
    double mean = values[0] + ew_mean_offset(values, step, count, values[0], false);
    double deviation = sqrt(ew_mean_offset(values, step, count, mean, true));
    scale.centre = (float)mean;
    scale.factor = deviation > EW_LEAST_FLOAT ? (float)(1 / deviation) : 0;
    return scale;
}

/* Each stratum's rows stand together, and are padded to a multiple of this. */
enum { EW_STRATUM_RUN = 8 };

typedef struct ew_strata {
    ew_u32 count, rows;
    bool of_number;                /* the target is one, and else the strata are its classes */
    const EW_GLOBAL ew_u32 *sizes; /* 0 for one that the rows lack */
    const EW_GLOBAL float *target; /* one a padded row */
} ew_strata;

/* Sums over some values, and at [1] over their sizes. */
typedef struct ew_moments {
    double sum[2], weighted[2], squares;
} ew_moments;

EW_INLINE ew_moments ew_sum_moments(const EW_GLOBAL float *values, size_t step,
                                    const EW_GLOBAL float *weights, size_t count) {
    double sums[EW_STRATUM_RUN] = {0}, sizes[EW_STRATUM_RUN] = {0}, squares[EW_STRATUM_RUN] = {0};
    double products[EW_STRATUM_RUN] = {0}, size_products[EW_STRATUM_RUN] = {0};
    for (size_t first = 0; first < count; first += EW_STRATUM_RUN) {
        EW_EACH_LANE
        for (size_t lane = 0; lane < EW_STRATUM_RUN; lane++) {
            double value = values[(first + lane) * step], size = fabs(value);
            sums[lane] += value;
            sizes[lane] += size;
            squares[lane] += value * value;
            products[lane] += value * weights[first + lane];
            size_products[lane] += size * weights[first + lane];
        }
    }
    ew_moments moments = {{0, 0}, {0, 0}, 0};
    for (size_t lane = 0; lane < EW_STRATUM_RUN; lane++) {
        moments.sum[0] += sums[lane];
        moments.sum[1] += sizes[lane];
        moments.squares += squares[lane];
        moments.weighted[0] += products[lane];
        moments.weighted[1] += size_products[lane];
    }
    return moments;
}

/* Of the values, and at [1] of their sizes. */
typedef struct ew_squares {
    double total[2], explained[2];
} ew_squares;

/* Adds a scaled column's sums of squares. It sets the column's padding to 0. */
EW_INLINE void ew_add_squares(const ew_strata *strata, EW_GLOBAL float *values, size_t step,
                              ew_squares *squares) {
    double rows = strata->rows, between[2] = {0, 0};
    ew_moments all = {{0, 0}, {0, 0}, 0};
    for (size_t stratum = 0, first = 0; stratum < strata->count; stratum++) {
        size_t size = strata->sizes[stratum], length = size + -size % EW_STRATUM_RUN;
        for (size_t i = size; i < length; i++)
            values[(first + i) * step] = 0;
        ew_moments own =
            ew_sum_moments(values + first * step, step, strata->target + first, length);
        first += length;
        all.squares += own.squares;
        for (int k = 0; k < 2; k++) {
            between[k] += own.sum[k] * own.sum[k] / (double)(size ? size : 1);
            all.sum[k] += own.sum[k];
            all.weighted[k] += own.weighted[k];
        }
    }
    for (int k = 0; k < 2; k++) {
        double of_mean = all.sum[k] * all.sum[k] / rows;
        squares->total[k] += all.squares - of_mean;
        squares->explained[k] +=
            strata->of_number ? all.weighted[k] * all.weighted[k] / rows : between[k] - of_mean;
    }
}

/* Shares of a feature's variance. The merit may be that of its spread instead. */
typedef struct ew_shares {
    float explained, merit;
} ew_shares;

/* Stands in for the shares of a constant feature. */
#define EW_CONSTANT_SHARE (-1.0F)

/* A difference in spread must have a chi-square of 8 to spare, since wild values make many. */
EW_INLINE ew_shares ew_shares_of(ew_squares squares, ew_u32 rows, bool is_number) {
    double level = squares.total[0] > 0 ? squares.explained[0] / squares.total[0] : 0;
    level = !(squares.total[0] > 0) ? EW_CONSTANT_SHARE : level > 0 ? level : 0;
    double spread = is_number && squares.total[1] > 1e-6 * rows
                        ? squares.explained[1] / squares.total[1] - 8.0 / rows
                        : level;
    ew_shares shares = {(float)level, (float)(spread > level ? spread : level)};
    return shares;
}

#endif
