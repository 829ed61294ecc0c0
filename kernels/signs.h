/* Columns as the signs of their rows, and what the host tells multiply_signs.cl. */
#ifndef EW_KERNELS_SIGNS_H
#define EW_KERNELS_SIGNS_H

#include "kernels/portable.h"

/* Signs are stored four rows to a byte, as [(strip * depth + nibble) * EW_SIGN_STRIP + column].
 * Rows of a high and of a low target take turns, and EW_LOW_ROWS marks the latter. */
enum { EW_SIGN_STRIP = 128, EW_LOW_ROWS = 0xA };

/* Adds the jitters to a column of z-scores, which lie `step` floats apart, and writes whether each
 * is above the median. That is within 1 of their mean, which is 0 on all rows. */
EW_INLINE void ew_pack_signs(EW_GLOBAL float *values, size_t step, size_t count,
                             const EW_GLOBAL float *jitters, EW_GLOBAL unsigned char *signs) {
    for (size_t i = 0; i < count; i++)
        values[i * step] += jitters[i];
    float median = 0;
    for (int halving = 0; halving < 8; halving++) {
        ew_u32 above = 0;
        for (size_t i = 0; i < count; i++)
            above += values[i * step] > median;
        if (2 * (size_t)above == count)
            break;
        median += (2 * (size_t)above > count ? 0.75F : -0.75F) / (float)(1 << halving);
    }
    for (size_t i = 0; i < count; i += 4, signs += EW_SIGN_STRIP) {
        const EW_GLOBAL float *four = values + i * step;
        *signs = (unsigned char)((four[0] > median) | (four[step] > median) << 1 |
                                 (four[2 * step] > median) << 2 | (four[3 * step] > median) << 3);
    }
}

/* A group takes one strip of queries through this many strips of partners. */
enum { EW_STRIPS_A_GROUP = 16, EW_SIGN_WORDS = 8 };

/* The input holds the partners' strips, and the queries' unless they are the same, with two nibbles
 * to a byte. The first pass lays both out in the scratch, and the second multiplies them. Eight
 * neighbouring columns take turns there, EW_SIGN_WORDS words each, so that a warp reads one run. */
typedef struct ew_sign_plan {
    ew_u32 multiplies;
    ew_u32 depth, words; /* of a column; the words are a multiple of EW_SIGN_WORDS */
    ew_u32 partner_strips, query_strips;
    ew_u32 is_diagonal; /* a query then meets only the strips up to its own */
    ew_u32 spare[6];
} ew_sign_plan;

#endif
