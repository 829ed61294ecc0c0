/* The text of routines.h. Its loops have fixed lengths, for the compiler to vectorise. */
#ifndef EW_EVOLVE_NUMERIC_BODIES_H
#define EW_EVOLVE_NUMERIC_BODIES_H

#include <string.h>

#include "base/memory.h"
#include "evolve/numeric/routines.h"

enum { BLOCKS = 32, WORDS = 4 * BLOCKS, DOT_LANES = 8 };

typedef double quad __attribute__((vector_size(4 * sizeof(double)), aligned(8), may_alias));

EW_INLINE uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static void draw_words(ew_random *random, uint32_t *restrict words) {
    const ew_random stream = *random;
    for (uint32_t i = 0; i < BLOCKS; i++) {
        uint32_t block[4], counter[4] = {stream.counter[0] + i, stream.counter[1],
                                         stream.counter[2], stream.counter[3]};
        ew_philox(stream.key, counter, block);
        for (uint32_t word = 0; word < 4; word++)
            words[word * BLOCKS + i] = block[word];
    }
    random->counter[0] += BLOCKS;
}

static void fill_words(ew_random *random, uint32_t *words, size_t count) {
    for (size_t done = 0; done < count; done += WORDS) {
        uint32_t drawn[WORDS];
        draw_words(random, drawn);
        memcpy(words + done, drawn, ew_min(WORDS, count - done) * sizeof *words);
    }
}

/* sqrt(-2 ln u) for a uniform u, by the series of artanh. Single precision is ample for a step. */
EW_INLINE float normal_radius(uint32_t word) {
    const uint32_t root_half = 0x3F3504F3;
    uint32_t bits = bits_of((float)(int32_t)(word >> 1 | 1)) - root_half;
    float twos = (float)((int32_t)(bits >> 23) - 31);
    float rest = EW_FLOAT_FROM_BITS((bits & 0x7FFFFF) + root_half);
    float ratio = (rest - 1) / (rest + 1), square = ratio * ratio;
    float logarithm = ratio * (2 + square * (2.0F / 3 + square * 0.4F)) + twos * 0.69314718F;
    return sqrtf(-2 * logarithm);
}

/* Box and Muller's pair, at an angle within 45 degrees of an axis that two bits choose. */
static void draw_normals(ew_random *random, double *restrict normals) {
    uint32_t words[WORDS];
    draw_words(random, words);
    for (size_t i = 0; i < WORDS / 2; i++) {
        uint32_t word = words[WORDS / 2 + i];
        float radius = normal_radius(words[i]);
        float angle = (float)(int32_t)word * (0.78539816F / 0x1p31F), square = angle * angle;
        float sine = angle * (1 - square * (1.0F / 6 - square * (1.0F / 120 - square / 5040)));
        float cosine = EW_FLOAT_FROM_BITS(bits_of(sqrtf(1 - sine * sine)) | word << 31);
        normals[i] = radius * (word & 2 ? sine : cosine);
        normals[WORDS / 2 + i] = radius * (word & 2 ? cosine : sine);
    }
}

static void fill_normals(ew_random *random, double *normals, size_t count) {
    for (; count >= WORDS; count -= WORDS, normals += WORDS)
        draw_normals(random, normals);
    if (count) {
        double drawn[WORDS];
        draw_normals(random, drawn);
        memcpy(normals, drawn, count * sizeof *normals);
    }
}

static double dot(const double *a, const double *b, size_t length) {
    quad low = {0}, high = {0};
    size_t i = 0;
    for (; i + DOT_LANES <= length; i += DOT_LANES) {
        low += *(const quad *)(a + i) * *(const quad *)(b + i);
        high += *(const quad *)(a + i + 4) * *(const quad *)(b + i + 4);
    }
    low += high;
    double sum = (low[0] + low[1]) + (low[2] + low[3]);
    for (; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

EW_INLINE void add_quads(double *sum, size_t quads, const double *rows, size_t stride,
                         const double *weights, size_t count) {
    quad held[4];
    for (size_t q = 0; q < quads; q++)
        held[q] = ((quad *)sum)[q];
    for (size_t k = 0; k < count; k++)
        for (size_t q = 0; q < quads; q++)
            held[q] += weights[k] * ((const quad *)(rows + k * stride))[q];
    for (size_t q = 0; q < quads; q++)
        ((quad *)sum)[q] = held[q];
}

static void add_rows(double *sum, size_t length, const double *rows, size_t stride,
                     const double *weights, size_t count) {
    size_t i = 0;
    for (; i + 16 <= length; i += 16)
        add_quads(sum + i, 4, rows + i, stride, weights, count);
    for (; i + 4 <= length; i += 4)
        add_quads(sum + i, 1, rows + i, stride, weights, count);
    for (; i < length; i++) {
        double held = sum[i];
        for (size_t k = 0; k < count; k++)
            held += weights[k] * rows[k * stride + i];
        sum[i] = held;
    }
}

static int32_t deepest(const float *leaf, const int32_t *depths, const float *point, size_t axes) {
    int32_t below[EW_LEAF], most = 0;
    for (size_t i = 0; i < EW_LEAF; i++)
        below[i] = depths[i] & -(leaf[i] <= point[0]);
    for (size_t axis = 1; axis < axes; axis++)
        for (size_t i = 0; i < EW_LEAF; i++)
            below[i] &= -(leaf[axis * EW_LEAF + i] <= point[axis]);
    for (size_t i = 0; i < EW_LEAF; i++)
        most = below[i] > most ? below[i] : most;
    return most;
}

EW_INLINE float squared_excess(float value, float limit) {
    float excess = (value > limit ? value : limit) - limit;
    return excess * excess;
}

static int32_t nearest(const float *leaf, const float *point, size_t axes) {
    float sums[EW_LEAF];
    for (size_t i = 0; i < EW_LEAF; i++)
        sums[i] = squared_excess(leaf[i], point[0]);
    for (size_t axis = 1; axis < axes; axis++)
        for (size_t i = 0; i < EW_LEAF; i++)
            sums[i] += squared_excess(leaf[axis * EW_LEAF + i], point[axis]);
    int32_t least = INT32_MAX;
    for (int32_t i = 0; i < EW_LEAF; i++) {
        int32_t key = ((int32_t)bits_of(sums[i]) & -EW_LEAF) | i;
        least = key < least ? key : least;
    }
    return least;
}

// NOLINTNEXTLINE(misc-definitions-in-headers): each includer gives it another name
const ew_routines EW_FOR_THIS_ISA(ew_routines) = {fill_words, fill_normals, dot,
                                                  add_rows,   deepest,      nearest};

#endif
