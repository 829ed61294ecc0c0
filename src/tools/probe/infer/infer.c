/* Measures a latency curve, and examines the level behind each of its steps. */
#include "tools/probe/infer/infer.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "evowatt/probe.h"
#include "tools/probe/infer/level.h"

/* A plateau, and the climb that ends it. */
typedef struct latency_step {
    double ns, next_ns;
    double bytes;         /* the last size at which at most a quarter of the climb is done */
    double edge_bytes[2]; /* where the climb starts, and where most of it is done */
} latency_step;

/* A curve is flat where it gains at most FLAT as the size grows by REACH. A plateau is flat for
 * most of an octave. Levels differ by at least STEP; less is a TLB, or the far half of a cache. */
static const double FLAT = 1.2, REACH = 1.5, OCTAVE = 1.9, STEP = 2;

/* A larger array is never faster, so what later points beat is noise. But a difference of two times
 * can also come out low, so a point takes the second least from the one before it on. */
static ew_probe_curve cleaned(const ew_probe_curve *raw) {
    ew_probe_curve clean = *raw;
    double least = raw->ns[raw->count - 1], second = INFINITY;
    for (size_t i = raw->count - 1; i > 0; i--) {
        second = fmin(second, fmax(least, raw->ns[i - 1]));
        least = fmin(least, raw->ns[i - 1]);
        clean.ns[i] = second;
    }
    clean.ns[0] = fmin(raw->ns[0], second);
    return clean;
}

/* The last point of the flat stretch that starts here; `first` itself if there is none. */
static size_t end_of_flat(const ew_probe_curve *curve, size_t first) {
    size_t last = first;
    for (size_t from = first, to = first; to < curve->count; to++) {
        for (; curve->bytes[to] >= REACH * curve->bytes[from]; from++) {
            if (curve->ns[to] > FLAT * curve->ns[from])
                return last;
            last = to;
        }
    }
    return last;
}

/* A curve that has doubled since its last plateau gets its end as another. */
static size_t find_plateaus(const ew_probe_curve *curve, double heights[EW_PROBE_LEVELS + 1]) {
    size_t count = 0;
    for (size_t first = 0; first < curve->count && count <= EW_PROBE_LEVELS; first++) {
        size_t last = end_of_flat(curve, first);
        if (curve->bytes[last] < OCTAVE * curve->bytes[first])
            continue;
        double height = curve->ns[(first + last) / 2];
        if (count == 0 || height >= STEP * heights[count - 1])
            heights[count++] = height;
        first = last;
    }
    double end = curve->ns[curve->count - 1];
    if (count > 0 && count <= EW_PROBE_LEVELS && end >= STEP * heights[count - 1])
        heights[count++] = end;
    return count;
}

static size_t last_below(const ew_probe_curve *curve, double ns) {
    size_t last = 0;
    while (last + 2 < curve->count && curve->ns[last + 1] <= ns)
        last++;
    return last;
}

/* Returns how many. The last plateau has no end, so it is no step. */
static size_t find_steps(const ew_probe_curve *curve, latency_step steps[EW_PROBE_LEVELS]) {
    if (curve->count < 3)
        return 0;
    ew_probe_curve clean = cleaned(curve);
    double heights[EW_PROBE_LEVELS + 1];
    size_t plateaus = find_plateaus(&clean, heights);
    for (size_t i = 0; i + 1 < plateaus; i++) {
        /* A tall climb may hide a level too small to show, so its start is judged by the foot. */
        double foot = heights[i], climb = heights[i + 1] - foot, start = fmin(climb, 4 * foot);
        steps[i] = (latency_step){foot,
                                  heights[i + 1],
                                  clean.bytes[last_below(&clean, foot + 0.25 * start)],
                                  {clean.bytes[last_below(&clean, foot + 0.1 * start)],
                                   clean.bytes[last_below(&clean, foot + 0.7 * climb) + 1]}};
    }
    return plateaus ? plateaus - 1 : 0;
}

enum { LEAST_BYTES = 2048, FINE_BYTES = 4 << 20, LEAST_PAGES = 4, LEVELS_WITH_WAYS = 2 };

/* Each octave is cut into equal parts, so that sizes such as 48 KiB and 1.25 MiB are met. */
static size_t next_size(size_t size, size_t parts) {
    return size + ((size_t)1 << (63 - __builtin_clzll(size))) / parts;
}

static void add_point(ew_probe_curve *curve, size_t bytes, double ns) {
    if (!isfinite(ns))
        return;
    curve->bytes[curve->count] = (double)bytes;
    curve->ns[curve->count++] = ns;
}

static void measure_latency(ew_probe_bench *bench, ew_probe_curve *curve) {
    ew_chase_pattern patterns[EW_PROBE_POINTS];
    size_t count = 0;
    for (size_t size = LEAST_BYTES; size <= bench->chaser->bytes && count < EW_PROBE_POINTS;
         size = next_size(size, size < FINE_BYTES ? 8 : 4))
        patterns[count++] = (ew_chase_pattern){EW_SWEEP, size, .step = EW_CURVE_STEP};
    ew_time_patterns(bench, patterns, count);
    for (size_t i = 0; i < count; i++)
        add_point(curve, patterns[i].span, patterns[i].ns);
}

static void examine(const ew_probe_level *level) {
    size_t depth = (size_t)(level->cache - level->first);
    ew_infer_line(level);
    double timer_ns = level->bench->chaser->trace ? ew_trace_timer(level) : NAN;
    if (!isnan(timer_ns))
        ew_trace_sector(level, timer_ns);
    if (!level->cache->line_bytes)
        return;
    if (depth == 0 && !level->cache->sector_bytes)
        ew_infer_sector(level);
    if (depth == 0 && !isnan(timer_ns))
        ew_trace_sets(level, timer_ns);
    if (depth < LEVELS_WITH_WAYS && !level->cache->sets[0].count)
        ew_infer_ways(level);
}

static ew_status close_bench(ew_probe_bench *bench, ew_error *error) {
    free(bench->offsets);
    return bench->lacks_memory
               ? EW_FAIL(error, EW_NO_MEMORY, "out of memory; free some, or lower --largest")
               : EW_OK;
}

ew_status ew_infer_caches(const ew_chaser *chaser, ew_probe *probe, double *beyond_ns,
                          ew_error *error) {
    ew_probe_bench bench = {.chaser = chaser};
    latency_step steps[EW_PROBE_LEVELS];
    measure_latency(&bench, &probe->latency);
    probe->fine_grained = chaser->trace != NULL;
    probe->cache_count = find_steps(&probe->latency, steps);
    for (size_t i = 0; i < probe->cache_count; i++) {
        probe->caches[i] = (ew_probe_cache){
            .bytes = (uint64_t)steps[i].bytes,
            .edge_bytes = {(uint64_t)steps[i].edge_bytes[0], (uint64_t)steps[i].edge_bytes[1]},
            .latency_ns = steps[i].ns};
        examine(&(ew_probe_level){&bench, &probe->caches[i], probe->caches, steps[i].next_ns});
    }
    const ew_probe_curve *curve = &probe->latency;
    *beyond_ns = curve->count ? curve->ns[curve->count - 1] : 0;
    for (size_t i = 0; i < curve->count; i++)
        if (curve->bytes[i] >= 0.7 * curve->bytes[curve->count - 1])
            *beyond_ns = fmin(*beyond_ns, curve->ns[i]);
    return close_bench(&bench, error);
}

/* A line in each of many pages is set against as many lines in few pages. Both fill the caches
 * alike, so the difference is the cost of translation. */
ew_status ew_infer_tlbs(const ew_chaser *chaser, size_t page, ew_probe *probe, ew_error *error) {
    if (probe->cache_count == 0 || !probe->caches[0].line_bytes)
        return EW_OK;
    ew_probe_bench bench = {.chaser = chaser};
    ew_chase_pattern patterns[EW_PROBE_POINTS];
    size_t line = probe->caches[0].line_bytes, count = 0;
    for (size_t pages = LEAST_PAGES; pages * page <= chaser->bytes && count < EW_PROBE_POINTS;
         pages = next_size(pages, 4)) {
        patterns[count++] = (ew_chase_pattern){EW_PAGES, pages * page, .step = page, .shift = line};
        patterns[count++] = (ew_chase_pattern){EW_SWEEP, pages * line, .step = line};
    }
    ew_time_patterns(&bench, patterns, count);
    for (size_t i = 0; i < count; i += 2) {
        double more = patterns[i].ns - patterns[i + 1].ns;
        add_point(&probe->translation, patterns[i].span, isfinite(more) ? fmax(more, 0) : NAN);
    }
    ew_probe_curve loads = probe->translation;
    for (size_t i = 0; i < loads.count; i++)
        loads.ns[i] += probe->caches[0].latency_ns;
    latency_step steps[EW_PROBE_LEVELS];
    probe->tlb_count = find_steps(&loads, steps);
    for (size_t i = 0; i < probe->tlb_count; i++)
        probe->tlbs[i] = (ew_probe_tlb){(uint64_t)steps[i].bytes, steps[i].next_ns - steps[i].ns};
    return close_bench(&bench, error);
}

/* Each doubling of the stride doubles the threads that queue at a bank, until all are at one. */
void ew_infer_banks(ew_probe_shared *shared) {
    const ew_probe_curve *curve = &shared->strides;
    if (curve->count < 3)
        return;
    shared->latency_ns = curve->ns[0];
    double climb = curve->ns[curve->count - 1] - curve->ns[0];
    size_t full = 1;
    while (full < curve->count - 1 && curve->ns[full] - curve->ns[0] < 0.8 * climb)
        full++;
    double before = (curve->ns[full - 1] - curve->ns[0]) / climb;
    if (climb > 0.3 * curve->ns[0] && full < curve->count - 1 && before > 0.3 && before < 0.65)
        shared->banks = (uint32_t)(curve->bytes[full] / sizeof(uint32_t));
}
