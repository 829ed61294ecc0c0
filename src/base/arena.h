/* Many allocations that are freed together. */
#ifndef EW_BASE_ARENA_H
#define EW_BASE_ARENA_H

#include <stddef.h>

/* Zero is an empty arena. */
typedef struct ew_arena {
    void *latest;
} ew_arena;

/* Zeroed, or NULL without memory. */
void *ew_arena_allocate(ew_arena *arena, size_t count, size_t size);
void ew_arena_free(ew_arena *arena);

#endif
