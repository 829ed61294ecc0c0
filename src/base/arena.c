#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>

typedef union block {
    union block *previous;
    max_align_t alignment;
} block;

void *ew_arena_allocate(ew_arena *arena, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        return NULL;
    block *made = calloc(1, sizeof *made + bytes);
    if (!made)
        return NULL;
    made->previous = arena->latest;
    arena->latest = made;
    return made + 1;
}

void ew_arena_free(ew_arena *arena) {
    while (arena->latest) {
        block *latest = arena->latest;
        arena->latest = latest->previous;
        free(latest);
    }
}
