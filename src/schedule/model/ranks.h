/* Sorts indices by times. Sorts are stable, so the last key counts most. */
#ifndef EW_SCHEDULE_MODEL_RANKS_H
#define EW_SCHEDULE_MODEL_RANKS_H

#include <stdbool.h>
#include <stdlib.h>

#include "base/sort.h"

typedef struct ew_ranks {
    ew_sort_item *items; /* and as many spare ones */
    size_t count;
} ew_ranks;

/* Starts in rising order. False without memory. The caller frees `items`. */
static inline bool ew_ranks_start(ew_ranks *ranks, size_t count) {
    *ranks = (ew_ranks){calloc(2 * count + 1, sizeof *ranks->items), count};
    for (uint32_t i = 0; ranks->items && i < count; i++)
        ranks->items[i].index = i;
    return ranks->items != NULL;
}

/* An integer that orders as the double does. */
static inline uint64_t ew_rank_key(double value) {
    uint64_t bits;
    value += 0.0; /* turns -0 into 0 */
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | 1ULL << 63;
}

/* Sorts by `value`, an expression in which the name `index_name` is each index. */
#define EW_RANK_BY(ranks, index_name, value)                                                       \
    do {                                                                                           \
        for (size_t rank = 0; rank < (ranks).count; rank++) {                                      \
            const uint32_t index_name = (ranks).items[rank].index;                                 \
            (ranks).items[rank].key = ew_rank_key(value);                                          \
        }                                                                                          \
        ew_sort((ranks).items, (ranks).items + (ranks).count, (ranks).count);                      \
    } while (0)

#endif
