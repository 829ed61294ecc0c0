/* The product of two matrices of signs. A byte holds four rows, so one table lookup counts their
 * differences from two queries, for a whole vector of columns. */
#ifndef EW_SELECT_FITNESS_CPU_SIGNS_H
#define EW_SELECT_FITNESS_CPU_SIGNS_H

#include <string.h>

#include "select/fitness/cpu/tiles.h"

typedef uint8_t bytes __attribute__((vector_size(sizeof(lanes))));
typedef uint16_t words __attribute__((vector_size(sizeof(lanes))));

/* Half a byte can add up 3 counts of at most 4, and a byte 63. */
enum { NIBBLES_A_STEP = 3, NIBBLES_A_PASS = 63, QUERY_PAIRS = EW_SIGN_QUERIES / 2 };
enum { BYTE_VECTORS = 2 };

#define ONES(x) (((x)&1) + ((x) >> 1 & 1) + ((x) >> 2 & 1) + ((x) >> 3))
#define COUNT(q, v) (ONES(((q)&15) ^ (v)) | ONES((q) >> 4 ^ (v)) << 4)
#define COUNTS_4(q, v) COUNT(q, v), COUNT(q, (v) + 1), COUNT(q, (v) + 2), COUNT(q, (v) + 3)
#define TABLE(q) COUNTS_4(q, 0), COUNTS_4(q, 4), COUNTS_4(q, 8), COUNTS_4(q, 12)
#define TABLES_4(q) TABLE(q), TABLE((q) + 1), TABLE((q) + 2), TABLE((q) + 3)
#define TABLES_16(q) TABLES_4(q), TABLES_4((q) + 4), TABLES_4((q) + 8), TABLES_4((q) + 12)
#define TABLES_64(q) TABLES_16(q), TABLES_16((q) + 16), TABLES_16((q) + 32), TABLES_16((q) + 48)
/* [16 * queries + column]: in each half, the bits in which that half of `queries` differs. */
static const uint8_t DIFFERENCES[4096] = {TABLES_64(0), TABLES_64(64), TABLES_64(128),
                                          TABLES_64(192)};

/* Of a pair of queries: the sums of the whole bytes, which may wrap, and of their upper halves. */
typedef struct sign_counts {
    bytes both[QUERY_PAIRS][BYTE_VECTORS], upper[QUERY_PAIRS][BYTE_VECTORS];
} sign_counts;

EW_INLINE void count_step(const uint8_t *queries, const uint8_t *columns, const size_t depth,
                          sign_counts *counts) {
    for (size_t pair = 0; pair < QUERY_PAIRS; pair++) {
        for (size_t v = 0; v < BYTE_VECTORS; v++) {
            bytes sum = {0}, own;
            for (size_t d = 0; d < depth; d++) {
                memcpy(&own, columns + d * EW_SIGN_STRIP + v * sizeof own, sizeof own);
                sum += (bytes)bytes_look_up(
                    DIFFERENCES + (size_t)16 * queries[d * QUERY_PAIRS + pair], own);
            }
            counts->both[pair][v] += sum;
            counts->upper[pair][v] += (bytes)((words)sum >> 4) & 15;
        }
    }
}

/* Writes each query's differences from some vectors of columns. */
EW_INLINE void count_pass(const uint8_t *queries, const uint8_t *columns, size_t depth,
                          bytes (*differing)[BYTE_VECTORS]) {
    sign_counts counts = {0};
    size_t d = 0;
    for (; d + NIBBLES_A_STEP <= depth; d += NIBBLES_A_STEP)
        count_step(queries + d * QUERY_PAIRS, columns + d * EW_SIGN_STRIP, NIBBLES_A_STEP, &counts);
    if (depth - d == 2)
        count_step(queries + d * QUERY_PAIRS, columns + d * EW_SIGN_STRIP, 2, &counts);
    if (depth - d == 1)
        count_step(queries + d * QUERY_PAIRS, columns + d * EW_SIGN_STRIP, 1, &counts);
    for (size_t pair = 0; pair < QUERY_PAIRS; pair++) {
        for (size_t v = 0; v < BYTE_VECTORS; v++) {
            bytes upper = differing[2 * pair + 1][v] = counts.upper[pair][v];
            differing[2 * pair][v] = counts.both[pair][v] - ((bytes)((words)upper << 4) & 0xF0);
        }
    }
}

EW_INLINE const uint8_t *columns_at(const uint8_t *strips, size_t depth, size_t first) {
    return strips + (first - first % EW_SIGN_STRIP) * depth + first % EW_SIGN_STRIP;
}

/* These two find the most rows in which each query agrees with a column, or differs from it. */
EW_INLINE void scan_in_bytes(const uint8_t *queries, const uint8_t *strips, size_t count,
                             size_t depth, words *most) {
    bytes lowest[EW_SIGN_QUERIES], highest[EW_SIGN_QUERIES] = {0};
    memset(lowest, 0xFF, sizeof lowest);
    for (size_t first = 0; first < count; first += BYTE_VECTORS * sizeof(bytes)) {
        bytes differing[EW_SIGN_QUERIES][BYTE_VECTORS];
        count_pass(queries, columns_at(strips, depth, first), depth, differing);
        for (size_t j = 0; j < EW_SIGN_QUERIES; j++) {
            for (size_t v = 0; v < BYTE_VECTORS; v++) {
                lowest[j] = (bytes)bytes_min(lowest[j], differing[j][v]);
                highest[j] = (bytes)bytes_max(highest[j], differing[j][v]);
            }
        }
    }
    for (size_t j = 0; j < EW_SIGN_QUERIES; j++) {
        words own = (words)bytes_max(highest[j], (uint8_t)(4 * depth) - lowest[j]);
        most[j] = (words)words_max(own & 0xFF, own >> 8);
    }
}

EW_INLINE void scan_in_words(const uint8_t *queries, const uint8_t *strips, size_t count,
                             size_t depth, words *most) {
    const words all = (words){0} + (uint16_t)(4 * depth);
    for (size_t first = 0; first < count; first += BYTE_VECTORS * sizeof(bytes)) {
        words totals[EW_SIGN_QUERIES][2 * BYTE_VECTORS] = {0};
        for (size_t done = 0; done < depth; done += NIBBLES_A_PASS) {
            bytes differing[EW_SIGN_QUERIES][BYTE_VECTORS];
            count_pass(queries + done * QUERY_PAIRS,
                       columns_at(strips, depth, first) + done * EW_SIGN_STRIP,
                       depth - done < NIBBLES_A_PASS ? depth - done : NIBBLES_A_PASS, differing);
            for (size_t j = 0; j < EW_SIGN_QUERIES; j++) {
                for (size_t v = 0; v < BYTE_VECTORS; v++) {
                    totals[j][2 * v] += (words)differing[j][v] & 0xFF;
                    totals[j][2 * v + 1] += (words)differing[j][v] >> 8;
                }
            }
        }
        for (size_t j = 0; j < EW_SIGN_QUERIES; j++)
            for (size_t v = 0; v < 2 * (size_t)BYTE_VECTORS; v++)
                most[j] = (words)words_max(most[j], words_max(totals[j][v], all - totals[j][v]));
    }
}

static void multiply_signs(const uint8_t *queries, const uint8_t *strips, size_t strip_count,
                           size_t depth, uint16_t *greatest) {
    words most[EW_SIGN_QUERIES] = {0};
    if (depth <= NIBBLES_A_PASS)
        scan_in_bytes(queries, strips, strip_count * EW_SIGN_STRIP, depth, most);
    else
        scan_in_words(queries, strips, strip_count * EW_SIGN_STRIP, depth, most);
    for (size_t j = 0; j < EW_SIGN_QUERIES; j++) {
        uint16_t own[sizeof(words) / 2], top = 0;
        memcpy(own, &most[j], sizeof own);
        for (size_t lane = 0; lane < sizeof own / 2; lane++)
            top = own[lane] > top ? own[lane] : top;
        greatest[j] = (uint16_t)(2 * (size_t)top - 4 * depth);
    }
}

#endif
