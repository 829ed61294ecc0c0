#include "base/sort.h"

#include "base/memory.h"

enum { SHORT_RUN = 16, LEAST_FOR_RADIX = 192, DIGITS = 256 };

/* Counting the items before each one has no branch to mispredict. */
static void sort_short_run(const ew_sort_item *from, ew_sort_item *to, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t before = 0;
        for (size_t j = 0; j < count; j++)
            before += (size_t)(from[j].key < from[i].key) | (from[j].key == from[i].key && j < i);
        to[before] = from[i];
    }
}

static void merge(const ew_sort_item *from, ew_sort_item *to, size_t middle, size_t end) {
    size_t left = 0, right = middle;
    while (left < middle && right < end) {
        size_t take_right = from[right].key < from[left].key;
        *to++ = from[take_right ? right : left];
        right += take_right;
        left += 1 - take_right;
    }
    memcpy(to, from + left, (middle - left) * sizeof *to);
    memcpy(to + (middle - left), from + right, (end - right) * sizeof *to);
}

/* A byte at a time, from the lowest, and only those bytes in which the keys differ. */
static void sort_by_radix(ew_sort_item *items, ew_sort_item *spare, size_t count) {
    uint64_t differing = 0;
    for (size_t i = 0; i < count; i++)
        differing |= items[i].key ^ items[0].key;
    ew_sort_item *from = items, *to = spare;
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if ((differing >> shift) % DIGITS == 0)
            continue;
        size_t places[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            places[(from[i].key >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            places[digit] += places[digit - 1];
        for (size_t i = 0; i < count; i++)
            to[places[(from[i].key >> shift) % DIGITS]++] = from[i];
        ew_sort_item *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}

void ew_sort(ew_sort_item *items, ew_sort_item *spare, size_t count) {
    if (count >= LEAST_FOR_RADIX) {
        sort_by_radix(items, spare, count);
        return;
    }
    for (size_t start = 0; start < count; start += SHORT_RUN)
        sort_short_run(items + start, spare + start, ew_min(SHORT_RUN, count - start));
    ew_sort_item *from = spare, *to = items;
    for (size_t run = SHORT_RUN; run < count; run *= 2) {
        for (size_t start = 0; start < count; start += 2 * run)
            merge(from + start, to + start, ew_min(run, count - start),
                  ew_min(2 * run, count - start));
        ew_sort_item *merged = to;
        to = from;
        from = merged;
    }
    if (from != items)
        memcpy(items, from, count * sizeof *items);
}
