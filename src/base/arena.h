/* Many allocations that are freed together. */
#ifndef EW_BASE_ARENA_H
#define EW_BASE_ARENA_H

#include <stddef.h>

/* Zero is an empty arena. */
typedef struct ew_arena {
    void *latest;
} ew_arena;

/* Zeroed, or NULL without memory. Several threads may allocate at once. */
void *ew_arena_allocate(ew_arena *arena, size_t count, size_t size);
/* Text as printf makes it, or NULL without memory. */
char *ew_arena_format(ew_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void ew_arena_free(ew_arena *arena);

#endif
