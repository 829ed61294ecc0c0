/* The patterns of access that the experiments use, and their timing. */
#ifndef EW_TOOLS_PROBE_INFER_TRIALS_H
#define EW_TOOLS_PROBE_INFER_TRIALS_H

#include "tools/probe/chaser.h"

enum { EW_CURVE_STEP = 64, EW_LEAST_STEP = 16 };

typedef enum ew_cache_shape {
    /* A stop every `step` bytes of `span`, in an order that prefetchers cannot use. */
    EW_SWEEP,
    /* As a sweep, but half of the stops are half a step on, which fills plain sets evenly. */
    EW_STAGGERED,
    /* The same, with that half drawn at random, which no hashing of the sets can undo. */
    EW_SCATTERED,
    /* As a sweep, but the stop `shift` bytes on comes just before each. */
    EW_PAIRS,
    /* A stop in each page of `step` bytes, in random order, at varied multiples of `shift`. */
    EW_PAGES,
    /* Rows `step` bytes apart, each of `columns` stops that are `shift` bytes apart. */
    EW_ROWS,
    /* The rows forwards, and then backwards. */
    EW_SAWTOOTH
} ew_cache_shape;

typedef struct ew_chase_pattern {
    ew_cache_shape shape;
    size_t span, step, shift;
    size_t start;   /* of the first stop */
    size_t columns; /* of rows */
    size_t skew;    /* puts each stop of the rows this much further on than the last, up to 4 KiB */
    double ns; /* the least seen; INFINITY if it does not fit the array, or the device failed */
} ew_chase_pattern;

typedef struct ew_probe_bench {
    const ew_chaser *chaser;
    uint32_t *offsets;
    size_t capacity;
    uint64_t draws;
    bool lacks_memory;
} ew_probe_bench;

/* A walk to fill, valid until the next; its count is 0 without memory. Free `bench->offsets`. */
ew_walk ew_bench_walk(ew_probe_bench *bench, size_t count);

/* Noise only adds, and comes in bursts, so the patterns take turns, each time in another part of
 * the array, and each keeps its least time. Long ones get fewer turns. */
void ew_time_patterns(ew_probe_bench *bench, ew_chase_pattern *patterns, size_t count);
/* The same, keeping the least times so far. */
void ew_time_patterns_further(ew_probe_bench *bench, ew_chase_pattern *patterns, size_t count);

#endif
