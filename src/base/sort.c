#include "base/sort.h"

#include "base/memory.h"

enum { SHORT_RUN = 16 };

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

void ew_sort(ew_sort_item *items, ew_sort_item *spare, size_t count) {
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
