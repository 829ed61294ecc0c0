/* Lines and sectors. */
#include <math.h>

#include "base/memory.h"
#include "tools/probe/infer/level.h"

enum { MOST_LINE = 512, MOST_STEPS = 8, RETRIES = 6, TRACED = 512 };

static double better_share(const ew_probe_level *level, const ew_chase_pattern *two) {
    return ew_miss_share(level, fmin(two[0].ns, two[1].ns));
}

/* 0 unless the misses end abruptly. There are two patterns a step. */
static size_t last_step_to_overflow(const ew_probe_level *level, const ew_chase_pattern *patterns,
                                    size_t count) {
    for (size_t i = 0; i + 2 < count; i += 2) {
        double share = better_share(level, &patterns[i]);
        if (!(share > 0.25 && isfinite(share)))
            return 0;
        if (better_share(level, &patterns[i + 2]) <= fmin(0.45 * share, 0.22))
            return patterns[i].step;
    }
    return 0;
}

/* Lines shorter than the curve's step are used only in part, and a cache that hashes them over its
 * sets then seems twice its size. */
static void allow_for_short_lines(const ew_probe_level *level) {
    ew_probe_cache *cache = level->cache;
    ew_chase_pattern both[] = {{EW_SWEEP, cache->bytes * 3 / 4, .step = EW_CURVE_STEP},
                               {EW_SWEEP, cache->bytes * 3 / 4, .step = EW_CURVE_STEP / 2}};
    ew_time_patterns(level->bench, both, 2);
    if (ew_miss_share(level, both[1].ns) > ew_miss_share(level, both[0].ns) + 0.25) {
        cache->bytes /= 2;
        cache->edge_bytes[0] /= 2;
        cache->edge_bytes[1] /= 2;
    }
}

/* An array half as large again as the cache overflows it while every line has a stop, and fits once
 * only every second line has one. Prefetchers cannot make it fit, as they can hide a miss. */
void ew_infer_line(const ew_probe_level *level) {
    bool is_first = level->cache == level->first;
    bool is_large = !is_first && level->cache->bytes > 4 << 20; /* fine steps would take long */
    if (!is_large)
        allow_for_short_lines(level);
    size_t least = is_first ? EW_LEAST_STEP : ew_max(level->first->line_bytes / 2, EW_LEAST_STEP);
    size_t span = ew_round_up(level->cache->bytes * 3 / 2, (size_t)2 * MOST_LINE), count = 0;
    /* A large cache's share changes from moment to moment, which could pass for a longer line. So
     * it is only asked whether its line is the first cache's. */
    if (is_large)
        least = ew_max(level->first->line_bytes, EW_CURVE_STEP);
    size_t most = 2 * (is_large ? least : MOST_LINE);
    ew_chase_pattern patterns[2 * MOST_STEPS];
    for (size_t step = least; step <= most; step *= 2) {
        patterns[count++] = (ew_chase_pattern){EW_STAGGERED, span, .step = step};
        patterns[count++] = (ew_chase_pattern){EW_SCATTERED, span, .step = step};
    }
    ew_time_patterns(level->bench, patterns, count);
    size_t line = last_step_to_overflow(level, patterns, count);
    /* A busy sibling of this core can take half of the cache for longer than those trials last.
     * That hides the line or lengthens it, so all but short ones must stand further trials. */
    for (int retry = 0; retry < RETRIES && !is_large && (!line || line > EW_CURVE_STEP); retry++) {
        ew_time_patterns_further(level->bench, patterns, count);
        line = last_step_to_overflow(level, patterns, count);
    }
    /* A cache that fetches lines in pairs looks just like one with lines twice as long. */
    if (is_first || line != (size_t)2 * level->first->line_bytes)
        level->cache->line_bytes = (uint32_t)line;
}

/* A load that follows a miss closely, in the same line, misses too only in another sector. */
void ew_infer_sector(const ew_probe_level *level) {
    size_t line = level->cache->line_bytes, count = 0;
    size_t span = ew_round_up(4 * level->cache->bytes, (size_t)2 * MOST_LINE);
    ew_chase_pattern patterns[MOST_STEPS];
    for (size_t shift = EW_LINK; shift < line; shift *= 2)
        patterns[count++] = (ew_chase_pattern){EW_PAIRS, span, .step = 2 * line, .shift = shift};
    ew_time_patterns(level->bench, patterns, count);
    double half = count ? ew_miss_share(level, patterns[0].ns) : 0;
    if (!(half > 0.25 && half < 0.75))
        return;
    size_t sector = line;
    for (size_t i = 1; i < count && sector == line; i++) {
        double ratio = ew_miss_share(level, patterns[i].ns) / half;
        if (ratio > 1.65 && isfinite(ratio))
            sector = patterns[i].shift;
        else if (ratio > 1.35)
            return;
    }
    level->cache->sector_bytes = (uint32_t)sector;
}

double ew_trace_timer(const ew_probe_level *level) {
    const ew_chaser *chaser = level->bench->chaser;
    const float *times = chaser->trace(chaser->state, (ew_walk){(uint32_t[]){0}, 1}, TRACED);
    double least = NAN;
    for (size_t i = 0; i < TRACED && times; i++)
        least = fmin(least, times[i]);
    return least - level->first->latency_ns;
}

/* The spacing that nearly all slow loads keep; 0 if there is none. */
static size_t spacing_of_slow(const float *times, double slow_ns) {
    size_t gaps[TRACED] = {0}, all = 0, commonest = 0;
    for (size_t i = 1, last = 0; i < TRACED; i++) {
        if (times[i] < slow_ns)
            continue;
        all++;
        commonest = ++gaps[i - last] > gaps[commonest] ? i - last : commonest;
        last = i;
    }
    bool is_power_of_two = commonest > 1 && (commonest & (commonest - 1)) == 0;
    return is_power_of_two && all >= 4 && 4 * gaps[commonest] >= 3 * all ? commonest : 0;
}

/* Reads a stretch word by word, after the rest of the walk has pushed it out of the cache. */
void ew_trace_sector(const ew_probe_level *level, double timer_ns) {
    const ew_chaser *chaser = level->bench->chaser;
    size_t stretch = (size_t)TRACED * EW_LINK,
           span = ew_min(4 * level->cache->bytes, chaser->bytes);
    ew_walk walk = ew_bench_walk(level->bench, TRACED + (span - stretch) / EW_CURVE_STEP);
    for (size_t i = 0; i < walk.count; i++)
        walk.offsets[i] =
            (uint32_t)(i < TRACED ? i * EW_LINK : stretch + (i - TRACED) * EW_CURVE_STEP);
    const float *times = walk.count ? chaser->trace(chaser->state, walk, TRACED) : NULL;
    double slow_ns = timer_ns + (level->cache->latency_ns + level->miss_ns) / 2;
    size_t sector = times ? EW_LINK * spacing_of_slow(times, slow_ns) : 0;
    if (sector)
        level->cache->sector_bytes = (uint32_t)sector;
}
