/* An individual's random numbers in one generation. One Philox block keys two cheaper generators:
 * a hash for the coordinates, which any lane can draw in any order, and a sequence for the rest. */
#ifndef EW_KERNELS_OPTIMIZE_NOISE_H
#define EW_KERNELS_OPTIMIZE_NOISE_H

#include "kernels/optimize/doubles.h"
#include "kernels/random.h"

#define EW_NOISE_RANGE 2147483648.0

typedef struct ew_noise {
    ew_u32 offset, salt;
    ew_u64 state;
} ew_noise;

EW_INLINE ew_noise ew_noise_of(ew_u64 seed, ew_u32 island, ew_u64 generation, ew_u32 individual) {
    ew_u32 counter[4] = {(ew_u32)(generation >> 32), individual, (ew_u32)generation, island};
    ew_u32 block[4];
    ew_philox(seed, counter, block);
    ew_noise noise = {block[0], block[1], (ew_u64)block[2] << 32 | block[3]};
    return noise;
}

/* From 0 to EW_NOISE_RANGE - 1. A coordinate has four draws. */
EW_INLINE int ew_noise_at(ew_noise noise, int coordinate, ew_u32 draw) {
    ew_u32 hash = (ew_u32)coordinate * (4 * 0x9E3779B9U) + (noise.offset + draw * 0x9E3779B9U);
    hash = (hash ^ hash >> 16) * 0x21F0AAADU;
    hash = (hash ^ hash >> 15 ^ noise.salt) * 0x735A2D97U;
    return (int)((hash ^ hash >> 15) >> 1);
}

/* From 0 up to 1. */
EW_INLINE double ew_uniform_at(ew_noise noise, int coordinate, ew_u32 draw) {
    return ew_noise_at(noise, coordinate, draw) * (1 / EW_NOISE_RANGE);
}

EW_INLINE ew_u64 ew_noise_next(ew_noise *noise) {
    noise->state += 0x9E3779B97F4A7C15U;
    return ew_mix(noise->state);
}

/* From 0 to bound - 1, by the low 32 bits. */
EW_INLINE int ew_index_below(ew_u64 bits, int bound) {
    return (int)((ew_u64)(ew_u32)bits * (ew_u32)bound >> 32);
}

/* Nearly normal, with mean 0 and deviation 1: the sum of four uniform numbers. */
EW_INLINE double ew_bell(ew_u64 bits) {
    ew_u64 pairs = (bits & 0x0000FFFF0000FFFFU) + (bits >> 16 & 0x0000FFFF0000FFFFU);
    return ((int)(pairs >> 32) + (int)(ew_u32)pairs - 2 * 65535) * (1.7320508075688772 / 65536);
}

/* Nearly Cauchy: a rational function within 0.3% of tan(pi t / 2). */
EW_INLINE double ew_heavy_tail(ew_u64 bits) {
    double t = ((int)(bits >> 33) + 0.5) * (2 / EW_NOISE_RANGE) - 1;
    return t * ew_fma64(t * t, -0.2976, 1.5708) / ew_fma64(t, -t, 1);
}

/* A permutation of 0 to count - 1 that needs no table: a bijection of the next power of two, walked
 * until it lands inside. */
EW_INLINE int ew_shuffled(ew_noise noise, int index, int count) {
    ew_u32 mask = (ew_u32)count - 1, place = (ew_u32)index;
    for (int shift = 1; shift < 32; shift *= 2)
        mask |= mask >> shift;
    int fold = mask < 0x100 ? 2 : mask < 0x10000 ? 5 : 10;
    do {
        place = (place * 0x9E3779B9U + noise.offset) & mask;
        place = ((place ^ place >> fold) * ((ew_u32)noise.state | 1) + noise.salt) & mask;
        place = ((place ^ place >> fold) * 0x735A2D97U + (ew_u32)(noise.state >> 32)) & mask;
        place ^= place >> fold;
    } while (place >= (ew_u32)count);
    return (int)place;
}

#endif
