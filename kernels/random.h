/* Philox4x32-10 (Salmon et al., 2011). A number depends on its key and counter alone, so any
 * thread or device can draw it. */
#ifndef EW_KERNELS_RANDOM_H
#define EW_KERNELS_RANDOM_H

#include "kernels/portable.h"

typedef struct ew_random {
    ew_u64 key;
    ew_u32 counter[4]; /* the block's number, then the three words that name the stream */
    ew_u32 block[4];
    ew_u32 used;
} ew_random;

EW_INLINE void ew_philox(ew_u64 key, const ew_u32 *counter, ew_u32 *block) {
    ew_u32 key_low = (ew_u32)key, key_high = (ew_u32)(key >> 32);
    ew_u32 a = counter[0], b = counter[1], c = counter[2], d = counter[3];
    for (int round = 0; round < 10; round++) {
        ew_u64 first = (ew_u64)0xD2511F53U * a;
        ew_u64 second = (ew_u64)0xCD9E8D57U * c;
        a = (ew_u32)(second >> 32) ^ b ^ key_low;
        b = (ew_u32)second;
        c = (ew_u32)(first >> 32) ^ d ^ key_high;
        d = (ew_u32)first;
        key_low += 0x9E3779B9U;
        key_high += 0xBB67AE85U;
    }
    block[0] = a;
    block[1] = b;
    block[2] = c;
    block[3] = d;
}

EW_INLINE ew_random ew_random_stream(ew_u64 seed, ew_u32 island, ew_u32 generation,
                                     ew_u32 individual) {
    ew_random random = {seed, {0, individual, generation, island}, {0, 0, 0, 0}, 4};
    return random;
}

EW_INLINE ew_u32 ew_random_next(ew_random *random) {
    if (random->used == 4) {
        ew_philox(random->key, random->counter, random->block);
        random->counter[0]++;
        random->used = 0;
    }
    return random->block[random->used++];
}

/* From 0 to bound - 1. The bias, at most bound / 2^32, is too small to matter to a search. */
EW_INLINE ew_u32 ew_random_below(ew_random *random, ew_u32 bound) {
    return (ew_u32)(((ew_u64)ew_random_next(random) * bound) >> 32);
}

/* The SplitMix64 finaliser: a bijection in which each input bit moves every output bit. */
EW_INLINE ew_u64 ew_mix(ew_u64 value) {
    value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9U;
    value = (value ^ (value >> 27)) * 0x94D049BB133111EBU;
    return value ^ (value >> 31);
}

#endif
