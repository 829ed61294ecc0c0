/* The product of two matrices of signs. A byte holds four rows, so one table lookup counts their
 * differences for a whole vector of columns. */
#ifndef EW_SELECT_FITNESS_CPU_SIGNS_H
#define EW_SELECT_FITNESS_CPU_SIGNS_H

#include <string.h>

#include "select/fitness/cpu/tiles.h"

typedef uint8_t bytes __attribute__((vector_size(sizeof(lanes))));
typedef uint16_t words __attribute__((vector_size(sizeof(lanes))));

/* A byte can add up this many counts of at most 4. */
enum { NIBBLES_A_PASS = 63, BYTE_VECTORS = 2 };

#define ONES(x) (((x)&1) + ((x) >> 1 & 1) + ((x) >> 2 & 1) + ((x) >> 3))
#define FOUR_COUNTS(q, v)                                                                          \
    ONES((q) ^ (v)), ONES((q) ^ ((v) + 1)), ONES((q) ^ ((v) + 2)), ONES((q) ^ ((v) + 3))
#define COUNTS(q) FOUR_COUNTS(q, 0), FOUR_COUNTS(q, 4), FOUR_COUNTS(q, 8), FOUR_COUNTS(q, 12)
#define FOUR_TABLES(q) COUNTS(q), COUNTS((q) + 1), COUNTS((q) + 2), COUNTS((q) + 3)
/* [16 * one + other]: the bits in which two nibbles differ. */
static const uint8_t DIFFERENCES[256] = {FOUR_TABLES(0), FOUR_TABLES(4), FOUR_TABLES(8),
                                         FOUR_TABLES(12)};

EW_INLINE void count_pass(const uint8_t *queries, const uint8_t *columns, size_t depth,
                          words (*totals)[2 * BYTE_VECTORS]) {
    bytes counts[EW_SIGN_QUERIES][BYTE_VECTORS] = {0};
    for (size_t d = 0; d < depth; d++) {
        bytes own[BYTE_VECTORS];
        for (size_t v = 0; v < BYTE_VECTORS; v++)
            memcpy(&own[v], columns + d * EW_SIGN_STRIP + v * sizeof(bytes), sizeof(bytes));
        for (size_t j = 0; j < EW_SIGN_QUERIES; j++)
            for (size_t v = 0; v < BYTE_VECTORS; v++)
                counts[j][v] += (bytes)bytes_look_up(
                    DIFFERENCES + (size_t)16 * queries[d * EW_SIGN_QUERIES + j], own[v]);
    }
    for (size_t j = 0; j < EW_SIGN_QUERIES; j++) {
        for (size_t v = 0; v < BYTE_VECTORS; v++) {
            totals[j][2 * v] += (words)counts[j][v] & 0xFF;
            totals[j][2 * v + 1] += (words)counts[j][v] >> 8;
        }
    }
}

static void multiply_signs(const uint8_t *queries, const uint8_t *strips, size_t strip_count,
                           size_t depth, uint16_t *greatest) {
    const words all = (words){0} + (uint16_t)(4 * depth);
    words most[EW_SIGN_QUERIES] = {0};
    for (size_t first = 0; first < strip_count * EW_SIGN_STRIP;
         first += BYTE_VECTORS * sizeof(bytes)) {
        const uint8_t *columns =
            strips + (first - first % EW_SIGN_STRIP) * depth + first % EW_SIGN_STRIP;
        words totals[EW_SIGN_QUERIES][2 * BYTE_VECTORS] = {0};
        for (size_t done = 0; done < depth; done += NIBBLES_A_PASS)
            count_pass(queries + done * EW_SIGN_QUERIES, columns + done * EW_SIGN_STRIP,
                       depth - done < NIBBLES_A_PASS ? depth - done : NIBBLES_A_PASS, totals);
        for (size_t j = 0; j < EW_SIGN_QUERIES; j++)
            for (size_t v = 0; v < 2 * (size_t)BYTE_VECTORS; v++)
                most[j] = (words)words_max(most[j], words_max(totals[j][v], all - totals[j][v]));
    }
    for (size_t j = 0; j < EW_SIGN_QUERIES; j++) {
        uint16_t own[sizeof(words) / 2], top = 0;
        memcpy(own, &most[j], sizeof own);
        for (size_t lane = 0; lane < sizeof own / 2; lane++)
            top = own[lane] > top ? own[lane] : top;
        greatest[j] = (uint16_t)(2 * (size_t)top - 4 * depth);
    }
}

#endif
