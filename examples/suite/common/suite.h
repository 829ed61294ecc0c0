/* What the three programs' drivers share. */
#ifndef SUITE_H
#define SUITE_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* Inputs are made from this, so they need no files. */
static inline uint32_t scramble(uint32_t value) {
    value = (value ^ value >> 16) * 0x7FEB352DU;
    value = (value ^ value >> 15) * 0x846CA68BU;
    return value ^ value >> 16;
}

static inline void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        fputs("out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

/* The one argument multiplies the size of the input. */
static inline int scaled(int usual, int count, char **arguments) {
    double scale = count > 1 ? strtod(arguments[1], NULL) : 1;
    if (!(scale >= 0.01 && scale <= 32)) {
        fputs("the scale must be from 0.01 to 32\n", stderr);
        exit(2);
    }
    return (int)(usual * scale);
}

#endif
