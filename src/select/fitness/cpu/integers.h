/* Products of 16-bit integers. They are exact, so any instructions may form them. */
#ifndef EW_SELECT_FITNESS_CPU_INTEGERS_H
#define EW_SELECT_FITNESS_CPU_INTEGERS_H

#include <string.h>

#include "select/fitness/cpu/tiles.h"

PAIRS_TARGET static void multiply_tiles(const ew_pair *left, const ew_pair *right, size_t depth,
                                        float *sums, size_t step) {
    for (size_t first = 0; first < EW_TILE; first += STRIP) {
        pair_sums strip[STRIP][VECTORS];
        for (size_t j = 0; j < STRIP; j++)
            for (size_t v = 0; v < VECTORS; v++)
                strip[j][v] = pairs_zero();
        for (size_t d = 0; d < depth; d++) {
            EW_WHOLE_TILE
            for (size_t j = 0; j < STRIP; j++) {
                int32_t both;
                memcpy(&both, &left[d * EW_TILE + first + j], sizeof both);
                for (size_t v = 0; v < VECTORS; v++)
                    strip[j][v] = pairs_add_products(strip[j][v], pairs_splat(both),
                                                     pairs_load(right + d * EW_TILE + v * LANES));
            }
        }
        for (size_t j = 0; j < STRIP; j++) {
            for (size_t v = 0; v < VECTORS; v++) {
                float *place = sums + (first + j) * step + v * LANES;
                lanes_store(place, lanes_load(place) + pairs_to_floats(strip[j][v]));
            }
        }
    }
}

static void multiply_pairs(const ew_pair *left, const ew_pair *right, size_t depth, float *sums,
                           size_t step) {
#ifdef __AVX512F__
    /* The first processors with AVX-512 lack VNNI. */
    if (!__builtin_cpu_supports("avx512vnni")) {
        ew_avx2_kernels.multiply_pairs(left, right, depth, sums, step);
        return;
    }
#endif
    multiply_tiles(left, right, depth, sums, step);
}

#endif
