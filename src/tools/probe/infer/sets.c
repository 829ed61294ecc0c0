/* The sets of the first cache, from the times of single loads, after Mei and Chu's fine-grained
 * P-chase. It assumes nothing of how lines are given to sets, or replaced. Whatever the policy,
 * lines that overflow a set miss at least once in every lap, and lines that fit never do.
 *
 * Lines join a pool that fits, one at a time. One that makes it overflow has met a full set, whose
 * members are those without which the misses stop. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "tools/probe/infer/level.h"

enum { LAPS = 4, LAUNCH_COST = 1000 /* in loads */ };
static const double MOST_LOADS = 2e8; /* ten seconds or so */

typedef struct line_state {
    bool pooled, placed; /* in a set that is known */
    bool chosen;         /* for the next walk */
    uint32_t misses;     /* in the last walk */
} line_state;

typedef struct search {
    const ew_probe_level *level;
    double slow_ns, loads;
    bool failed;
    line_state *lines;
    size_t count; /* of the lines that have had their turn */
    ew_probe_cache found;
} search;

/* Walks the chosen lines, but for those from `skip` up to `resume`, and counts their misses.
 * Returns the least share of a lap's loads that missed, which stray slow loads do not raise. */
static double miss_share(search *own, size_t skip, size_t resume, bool sawtooth) {
    const ew_chaser *chaser = own->level->bench->chaser;
    size_t line_bytes = own->level->cache->line_bytes, count = 0;
    ew_walk walk = ew_bench_walk(own->level->bench, 2 * own->count);
    for (size_t line = 0; line < own->count && walk.count; line++) {
        own->lines[line].misses = 0;
        if (own->lines[line].chosen && (line < skip || line >= resume))
            walk.offsets[count++] = (uint32_t)(line * line_bytes);
    }
    for (size_t i = 0; i < count && sawtooth; i++)
        walk.offsets[count + i] = walk.offsets[count - 1 - i] + EW_LINK;
    walk.count = sawtooth ? 2 * count : count;
    own->loads += (double)((1 + LAPS) * walk.count + LAUNCH_COST);
    own->failed |= own->loads > MOST_LOADS || own->level->bench->lacks_memory;
    if (own->failed || count == 0)
        return 0;
    const float *times = chaser->trace(chaser->state, walk, (1 + LAPS) * walk.count);
    own->failed = !times;
    size_t fewest = times ? walk.count : 0;
    for (size_t lap = 1; lap <= LAPS && times; lap++) {
        size_t misses = 0;
        for (size_t i = 0; i < walk.count; i++) {
            bool missed = times[lap * walk.count + i] >= own->slow_ns;
            own->lines[walk.offsets[i] / line_bytes].misses += missed;
            misses += missed;
        }
        fewest = ew_min(fewest, misses);
    }
    return (double)fewest / (double)walk.count;
}

static bool overflows(search *own) {
    return miss_share(own, 0, 0, false) > 0;
}

static void choose_pool(search *own) {
    for (size_t line = 0; line < own->count; line++)
        own->lines[line].chosen = own->lines[line].pooled;
}

/* Leaves out ever longer runs of lines while the rest still overflow. Under LRU the lines that
 * missed are the set already, so they are tried first. */
static void narrow_to_set(search *own) {
    for (size_t line = 0; line < own->count; line++)
        own->lines[line].chosen = own->lines[line].misses > 0;
    if (!overflows(own))
        choose_pool(own);
    for (size_t line = 0, run = 1; line < own->count && !own->failed;) {
        size_t end = ew_min(line + run, own->count);
        if (!own->lines[line].chosen) {
            line++;
        } else if (miss_share(own, line, end, false) > 0) {
            while (line < end)
                own->lines[line++].chosen = false;
            run = ew_min(2 * run, own->count);
        } else {
            line += run == 1;
            run = ew_max(1, run / 2);
        }
    }
}

static void count_set(search *own, size_t ways) {
    ew_probe_sets *kinds = own->found.sets;
    size_t kind = 0;
    while (kind < EW_PROBE_SET_KINDS - 1 && kinds[kind].count && kinds[kind].ways < ways)
        kind++;
    if (kinds[kind].ways != ways) {
        own->failed |= kinds[EW_PROBE_SET_KINDS - 1].count > 0; /* such variety is noise */
        memmove(kinds + kind + 1, kinds + kind, (EW_PROBE_SET_KINDS - 1 - kind) * sizeof *kinds);
        kinds[kind] = (ew_probe_sets){0, (uint32_t)ways};
    }
    kinds[kind].count++;
    own->found.bytes += ways * own->level->cache->line_bytes;
}

/* The chosen lines are one too many for some set, unless noise misled the search. */
static void record_set(search *own) {
    size_t members = 0, placed = 0;
    for (size_t line = 0; line < own->count; line++) {
        members += own->lines[line].chosen;
        placed += own->lines[line].chosen && own->lines[line].placed;
    }
    double round_share = placed || members < 2 ? 0 : miss_share(own, 0, 0, false);
    if (round_share == 0)
        return;
    for (size_t line = 0; line < own->count; line++)
        own->lines[line].placed |= own->lines[line].chosen;
    if (own->found.replacement == EW_REPLACEMENT_UNKNOWN)
        own->found.replacement =
            ew_infer_replacement(members - 1, round_share, miss_share(own, 0, 0, true));
    count_set(own, members - 1);
}

static void add_line(search *own) {
    line_state *added = &own->lines[own->count++];
    added->pooled = true;
    choose_pool(own);
    if (!overflows(own))
        return;
    size_t in_known_sets = 0;
    for (size_t line = 0; line < own->count; line++)
        in_known_sets += own->lines[line].placed ? own->lines[line].misses : 0;
    if (in_known_sets < LAPS) {
        narrow_to_set(own);
        record_set(own);
    }
    added->pooled = false;
}

/* Starts the pool with the longest array that fits. */
static void fill_pool(search *own, size_t most) {
    for (size_t line = 0; line < most; line++)
        own->lines[line].chosen = true;
    size_t fits = 0;
    for (size_t too_many = most; fits + 1 < too_many;) {
        own->count = (fits + too_many) / 2;
        *(overflows(own) ? &too_many : &fits) = own->count;
    }
    for (own->count = 0; own->count < fits; own->count++)
        own->lines[own->count].pooled = true;
}

/* Every line of the pool is in a known set, and as many again have found no other. */
static bool is_complete(const search *own) {
    size_t pooled = 0;
    for (size_t line = 0; line < own->count; line++) {
        if (own->lines[line].pooled && !own->lines[line].placed)
            return false;
        pooled += own->lines[line].pooled;
    }
    return pooled > 0 && own->count >= 2 * pooled;
}

void ew_trace_sets(const ew_probe_level *level, double timer_ns) {
    ew_probe_cache *cache = level->cache;
    size_t most = ew_min(6 * cache->bytes, level->bench->chaser->bytes) / cache->line_bytes;
    search own = {.level = level,
                  .slow_ns = timer_ns + (cache->latency_ns + level->miss_ns) / 2,
                  .lines = calloc(most, sizeof(line_state))};
    if (!own.lines) {
        level->bench->lacks_memory = true;
        return;
    }
    fill_pool(&own, most);
    while (own.count < most && !own.failed && !is_complete(&own))
        add_line(&own);
    if (!own.failed && is_complete(&own) && 2 * own.found.bytes > cache->bytes) {
        cache->bytes = own.found.bytes;
        cache->replacement = own.found.replacement;
        memcpy(cache->sets, own.found.sets, sizeof cache->sets);
    }
    free(own.lines);
}
