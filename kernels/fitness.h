/* The arithmetic that defines each fitness. A back end finds neighbours in its own way and then
 * calls these, so all agree to the bit. Lists of neighbours are read `step` floats apart, nearest
 * first; a place that no row filled holds infinity.
 *
 * A squared distance is a chain of fused multiply-adds over the dimensions in rising order:
 * - up to EW_DIRECT_DIMENSIONS, of differences, because near rows would cancel in a product;
 * - beyond, of products, then fma(a.b, -2, a.a + b.b), which is half the work. */
#ifndef EW_KERNELS_FITNESS_H
#define EW_KERNELS_FITNESS_H

#include "kernels/maths.h"

enum {
    EW_TILE = 16,
    EW_DIRECT_DIMENSIONS = 8,
    EW_MARGIN_NEIGHBOURS = 3,
    EW_MAX_NEIGHBOURS = 32,
    EW_MAX_CLUSTERS = EW_TILE,
    EW_KMEANS_MOVES = 20,
    EW_LOSS_UNIT = 1 << 20 /* the mean weight of a row */
};

typedef struct ew_nearest {
    float distances[EW_MAX_NEIGHBOURS];
    float targets[EW_MAX_NEIGHBOURS];
} ew_nearest;

EW_INLINE void ew_nearest_clear(ew_nearest *nearest, int neighbours) {
    for (int k = 0; k < neighbours; k++)
        nearest->distances[k] = nearest->targets[k] = EW_INFINITY;
}

/* Of rows at equal distance, the one offered first is the nearer. */
EW_INLINE void ew_nearest_offer(ew_nearest *nearest, int neighbours, float distance, float target) {
    int place = neighbours - 1;
    if (place < 0 || !(distance < nearest->distances[place]))
        return;
    for (; place > 0 && distance < nearest->distances[place - 1]; place--) {
        nearest->distances[place] = nearest->distances[place - 1];
        nearest->targets[place] = nearest->targets[place - 1];
    }
    nearest->distances[place] = distance;
    nearest->targets[place] = target;
}

/* The commonest class. A tie goes to the class of the nearest row, so names do not matter. */
EW_INLINE float ew_vote(const float *classes, size_t step, int neighbours) {
    float winner = classes[0], most = 0;
    EW_UNROLL
    for (int k = 0; k < neighbours; k++) {
        float candidate = classes[(size_t)k * step],
              votes = candidate < EW_INFINITY ? 1.0F : -99.0F;
        EW_UNROLL
        for (int later = k + 1; later < neighbours; later++)
            votes += classes[(size_t)later * step] == candidate ? 1.0F : 0.0F;
        winner = votes > most ? candidate : winner;
        most = votes > most ? votes : most;
    }
    return winner;
}

/* The mean target, or 0 without any neighbour. */
EW_INLINE float ew_average(const float *targets, size_t step, int neighbours) {
    float sum = 0, found = 0;
    EW_UNROLL
    for (int k = 0; k < neighbours; k++) {
        float target = targets[(size_t)k * step];
        sum += target < EW_INFINITY ? target : 0.0F;
        found += target < EW_INFINITY ? 1.0F : 0.0F;
    }
    return sum / (found > 1 ? found : 1.0F);
}

EW_INLINE float ew_error_loss(const float *classes, size_t step, int neighbours, float truth) {
    return ew_vote(classes, step, neighbours) == truth ? 0.0F : 1.0F;
}

EW_INLINE float ew_squared_loss(const float *targets, size_t step, int neighbours, float truth) {
    float miss = ew_average(targets, step, neighbours) - truth;
    return miss * miss;
}

/* Compares the mean squared distances to the nearest rows of the own class and of the others.
 * Their difference is divided by the root of their sum, which is about its noise, so subsets of 2
 * and of 50 features compete fairly. Where rows lie densely it is divided by the sum's size
 * instead, or a useless feature would gain just by spreading them out. Both means take as many rows
 * as the rarer side has. A side with no row stands at half the distance between two random rows. */
EW_INLINE float ew_margin_loss(const float *own, const float *other, size_t step, float features) {
    float near = own[0] < EW_INFINITY ? own[0] : features;
    float far = other[0] < EW_INFINITY ? other[0] : features;
    float pairs = 1;
    EW_UNROLL
    for (size_t k = 1; k < EW_MARGIN_NEIGHBOURS; k++) {
        bool both = own[k * step] + other[k * step] < EW_INFINITY;
        near += both ? own[k * step] : 0.0F;
        far += both ? other[k * step] : 0.0F;
        pairs += both ? 1.0F : 0.0F;
    }
    float sum = near + far > 0 ? near + far : 0.0F;
    float noise = EW_SQRT(pairs * EW_FMA(pairs, 0.02F * features, sum));
    float size = EW_FMA(1e-6F * features, pairs * features, sum) * (2.0F / 3);
    return ew_sigmoid((near - far) / (size < noise ? size : noise));
}

/* Integers add up to the same total in any order. */
EW_INLINE ew_i64 ew_total_loss(const float *losses, const float *weights, size_t count) {
    ew_i64 total = 0;
    for (size_t row = 0; row < count; row++)
        total += (ew_i64)(losses[row] * weights[row]);
    return total;
}

/* A sum over rows goes into EW_TILE lanes by row number, and then through this fixed tree. */
EW_INLINE float ew_sum_lanes(const float *lane) {
    float quarter[4];
    for (int i = 0; i < 4; i++)
        quarter[i] = (lane[i] + lane[i + 8]) + (lane[i + 4] + lane[i + 12]);
    return (quarter[0] + quarter[2]) + (quarter[1] + quarter[3]);
}

#define EW_LEAST_PIVOT_SHARE 1e-6F

/* What a column of a Cholesky factor is multiplied by. One that earlier columns all but span would
 * add only rounding errors. */
EW_INLINE float ew_pivot_factor(float rest, float whole, float least_share) {
    return rest > least_share * whole ? 1.0F / EW_SQRT(rest) : 0.0F;
}

/* The ridge loss in the units of ew_total_loss, from a factor with the target's rows below it. */
EW_INLINE ew_i64 ew_ridge_total(const EW_GLOBAL float *factor, ew_u32 stride, ew_u32 count,
                                ew_u32 outputs, ew_u32 rows) {
    float loss = 1;
    for (ew_u32 d = 0; d < count; d++) {
        for (ew_u32 output = 0; output < outputs; output++) {
            float coordinate = factor[d * stride + count + output];
            loss -= coordinate * coordinate;
        }
    }
    return (ew_i64)(ew_clamp(loss, 0, 1) * EW_LOSS_UNIT) * rows;
}

/* An empty cluster stays where it was. */
EW_INLINE float ew_centroid(float total, float members, float before) {
    return members > 0 ? total / members : before;
}

#endif
