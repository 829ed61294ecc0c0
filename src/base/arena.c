#include "base/arena.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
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
    made->previous = __atomic_exchange_n(&arena->latest, made, __ATOMIC_RELAXED);
    return made + 1;
}

char *ew_arena_format(ew_arena *arena, const char *format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = ew_arena_allocate(arena, size, 1);
    if (text)
        vsnprintf(text, size, format, again);
    va_end(again);
    va_end(arguments);
    return text;
}

void ew_arena_free(ew_arena *arena) {
    while (arena->latest) {
        block *latest = arena->latest;
        arena->latest = latest->previous;
        free(latest);
    }
}
