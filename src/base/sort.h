/* A stable sort, so that ties fall the same way everywhere; qsort does not promise that, and its
 * comparison calls would cost more than scoring a small subset. */
#ifndef EW_BASE_SORT_H
#define EW_BASE_SORT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct ew_sort_item {
    uint64_t key;
    uint32_t index;
} ew_sort_item;

/* Sorts by rising key. `spare` has room for as many items. */
void ew_sort(ew_sort_item *items, ew_sort_item *spare, size_t count);

/* An integer that orders as the float does. */
static inline uint32_t ew_sort_key(float value) {
    uint32_t bits;
    value += 0.0F; /* turns -0 into 0 */
    memcpy(&bits, &value, sizeof bits);
    return bits >> 31 ? ~bits : bits | 0x80000000U;
}

static inline uint64_t ew_sort_key64(double value) {
    uint64_t bits;
    value += 0.0;
    memcpy(&bits, &value, sizeof bits);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

#endif
