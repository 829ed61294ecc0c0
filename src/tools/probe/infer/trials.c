#include "tools/probe/infer/trials.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "kernels/random.h"

enum {
    BLOCK = 256,         /* no line, with the neighbour that is fetched along, is longer */
    WINDOW = 128 << 10,  /* few enough pages for any TLB */
    PLACING = 256 << 10, /* moving a pattern by this keeps it in the same sets of a small cache */
    MOST_SKEW = 4096,
    SHORT_WALK = 16384, /* stops, up to which a pattern is timed in every round */
    LEAST_TURNS = 2,
    TURNS_WHEN_LATE = 8
};

ew_walk ew_bench_walk(ew_probe_bench *bench, size_t count) {
    if (count > bench->capacity) {
        free(bench->offsets);
        bench->offsets = malloc(2 * count * sizeof *bench->offsets);
        bench->capacity = bench->offsets ? 2 * count : 0;
        bench->lacks_memory |= !bench->offsets;
    }
    return (ew_walk){bench->offsets, bench->offsets ? count : 0};
}

static size_t draw_below(ew_probe_bench *bench, size_t bound) {
    return (size_t)((ew_mix(++bench->draws) >> 32) * bound >> 32);
}

static void shuffle(ew_probe_bench *bench, uint32_t *offsets, size_t count) {
    for (size_t i = count; i > 1; i--) {
        size_t other = draw_below(bench, i);
        uint32_t kept = offsets[i - 1];
        offsets[i - 1] = offsets[other];
        offsets[other] = kept;
    }
}

/* Blocks come in random order within windows, so that misses of the TLB are rare. A lap goes over
 * all blocks once for each stop that a block has, and stops in the same or adjacent lines are as
 * far apart in the lap as can be: what is fetched along with one is gone before it is wanted. */
static void lay_sweep(ew_probe_bench *bench, size_t step, ew_walk walk) {
    size_t block = ew_max(step, BLOCK), blocks = walk.count / (block / step);
    for (size_t i = 0; i < blocks; i++)
        walk.offsets[i] = (uint32_t)(i * block + step * draw_below(bench, block / step));
    for (size_t first = 0; first < blocks; first += WINDOW / block)
        shuffle(bench, walk.offsets + first, ew_min(WINDOW / block, blocks - first));
    for (size_t laid = blocks, bit = block / 2; laid < walk.count; laid *= 2, bit /= 2)
        for (size_t i = 0; i < laid; i++)
            walk.offsets[laid + i] = walk.offsets[i] ^ (uint32_t)bit;
}

static void stagger(ew_probe_bench *bench, const ew_chase_pattern *pattern, ew_walk walk) {
    uint64_t salt = ew_mix(++bench->draws);
    for (size_t i = 0; i < walk.count; i++) {
        uint64_t bits =
            pattern->shape == EW_STAGGERED ? walk.offsets[i] : ew_mix(salt + walk.offsets[i]);
        walk.offsets[i] += (uint32_t)(__builtin_parityll(bits) * pattern->step / 2);
    }
}

static void lay_pairs(ew_probe_bench *bench, const ew_chase_pattern *pattern, ew_walk walk) {
    lay_sweep(bench, pattern->step, (ew_walk){walk.offsets, walk.count / 2});
    for (size_t i = walk.count; i-- > 0;)
        walk.offsets[i] = walk.offsets[i / 2] + (uint32_t)(i % 2 ? 0 : pattern->shift);
}

static void lay_pages(ew_probe_bench *bench, const ew_chase_pattern *pattern, ew_walk walk) {
    size_t lines = pattern->step / pattern->shift;
    for (size_t i = 0; i < walk.count; i++) {
        size_t line = (i + i / lines + i / lines / lines) % lines;
        walk.offsets[i] = (uint32_t)(i * pattern->step + line * pattern->shift);
    }
    shuffle(bench, walk.offsets, walk.count);
}

/* Column by column, so that the others lie between a column's two strokes. */
static void lay_rows(ew_probe_bench *bench, const ew_chase_pattern *pattern, ew_walk walk) {
    size_t rows = pattern->span / pattern->step, count = rows * pattern->columns;
    /* A stop that reached the next column or row could fall on another. */
    size_t room = ew_min(MOST_SKEW, pattern->columns > 1 ? pattern->shift : pattern->step);
    for (size_t column = 0; column < pattern->columns; column++) {
        uint32_t *stops = walk.offsets + column * rows;
        for (size_t row = 0; row < rows; row++)
            stops[row] = (uint32_t)(row * pattern->step + column * pattern->shift +
                                    (column * rows + row) * pattern->skew % room);
        shuffle(bench, stops, rows);
        for (size_t row = 0; row < rows && pattern->shape == EW_SAWTOOTH; row++)
            stops[count + row] = stops[rows - 1 - row] + EW_LINK;
    }
}

static size_t count_stops(const ew_chase_pattern *pattern) {
    size_t steps = ew_round_up(pattern->span, BLOCK) / pattern->step;
    if (pattern->shape == EW_ROWS || pattern->shape == EW_SAWTOOTH)
        steps = pattern->span / pattern->step * pattern->columns;
    return pattern->shape == EW_PAIRS || pattern->shape == EW_SAWTOOTH ? 2 * steps : steps;
}

static void lay(ew_probe_bench *bench, const ew_chase_pattern *pattern, ew_walk walk) {
    bool is_staggered = pattern->shape == EW_STAGGERED || pattern->shape == EW_SCATTERED;
    if (pattern->shape == EW_SWEEP || is_staggered)
        lay_sweep(bench, pattern->step, walk);
    else if (pattern->shape == EW_PAIRS)
        lay_pairs(bench, pattern, walk);
    else if (pattern->shape == EW_PAGES)
        lay_pages(bench, pattern, walk);
    else
        lay_rows(bench, pattern, walk);
    if (is_staggered)
        stagger(bench, pattern, walk);
}

static void time_once(ew_probe_bench *bench, ew_chase_pattern *pattern) {
    size_t end =
        pattern->start + ew_round_up(pattern->span, BLOCK) + (pattern->skew ? MOST_SKEW : 0);
    if (end > bench->chaser->bytes)
        return;
    ew_walk walk = ew_bench_walk(bench, count_stops(pattern));
    if (walk.count == 0)
        return;
    lay(bench, pattern, walk);
    size_t place = PLACING * draw_below(bench, (bench->chaser->bytes - end) / PLACING + 1);
    for (size_t i = 0; i < walk.count; i++)
        walk.offsets[i] += (uint32_t)(place + pattern->start);
    pattern->ns = fmin(pattern->ns, bench->chaser->mean(bench->chaser->state, walk));
}

void ew_time_patterns_further(ew_probe_bench *bench, ew_chase_pattern *patterns, size_t count) {
    size_t rounds = bench->chaser->rounds, most_gap = rounds / LEAST_TURNS;
    double deadline = ew_clock_seconds() + bench->chaser->patience;
    for (size_t round = 0; round < rounds; round++) {
        bool is_late = ew_clock_seconds() > deadline;
        for (size_t i = 0; i < count; i++) {
            size_t gap = ew_max(1, ew_min(1 + count_stops(&patterns[i]) / SHORT_WALK, most_gap));
            if ((round + i) % gap == 0 && !(is_late && round >= TURNS_WHEN_LATE * gap))
                time_once(bench, &patterns[i]);
        }
    }
}

void ew_time_patterns(ew_probe_bench *bench, ew_chase_pattern *patterns, size_t count) {
    for (size_t i = 0; i < count; i++)
        patterns[i].ns = INFINITY;
    ew_time_patterns_further(bench, patterns, count);
}
