#ifndef EW_BASE_MEMORY_H
#define EW_BASE_MEMORY_H

#include <stddef.h>

enum { EW_CACHE_LINE = 64 };

/* Like calloc, but on cache lines of its own, and a count of 0 is no failure. Release with free. */
void *ew_allocate(size_t count, size_t size);

/* For a large block that will all be written: fewer page faults, and quicker scattered access. */
void ew_prefer_huge_pages(void *block, size_t bytes);

static inline size_t ew_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t ew_max(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t ew_divide_up(size_t count, size_t step) {
    return (count + step - 1) / step;
}

static inline size_t ew_round_up(size_t count, size_t step) {
    return ew_divide_up(count, step) * step;
}

#endif
