/* Associativity and replacement from mean times, for a cache whose sets are equal and are chosen by
 * an address's low bits. Rows that are a way's bytes apart, or any multiple, share a set. */
#include <math.h>

#include "base/memory.h"
#include "tools/probe/infer/level.h"

enum { MOST_ROWS = 33, MOST_STRIDES = 8, MOST_SAMPLED = 64, COLUMNS = 4 };

/* One line too many makes at least this share of a set's loads miss, under any usual policy. */
static const double FITS = 0.07, OVERFLOWS = 0.1;

/* Rows also collide in the TLB. So each pattern is followed by a twin, in the same pages but spread
 * over the sets of the first cache, whose time shows that cost alone. */
enum { TWINS = 2 };

static size_t way_bytes(const ew_probe_cache *cache) {
    return (size_t)cache->sets[0].count * cache->line_bytes;
}

/* Behind the first cache, several columns that share a set there keep it from serving the loads. */
static void make_twins(const ew_probe_level *level, size_t rows, size_t stride, size_t set,
                       ew_chase_pattern *twins) {
    bool is_first = level->cache == level->first;
    twins[0] = twins[1] = (ew_chase_pattern){EW_ROWS,
                                             rows * stride,
                                             .step = stride,
                                             .shift = is_first ? 0 : way_bytes(level->first),
                                             .start = set * level->cache->line_bytes,
                                             .columns = is_first ? 1 : COLUMNS};
    twins[1].skew = level->first->line_bytes;
}

static double share_of(const ew_probe_level *level, const ew_chase_pattern *twins) {
    return ew_miss_share(level, twins[0].ns - twins[1].ns + level->first->latency_ns);
}

/* The most rows that fit, if one more plainly does not; else 0. */
static size_t rows_that_fit(const ew_probe_level *level, const ew_chase_pattern *by_rows,
                            size_t count) {
    size_t fit = count;
    while (fit > 0 && !(share_of(level, &by_rows[TWINS * (fit - 1)]) <= FITS))
        fit--;
    return fit < count && share_of(level, &by_rows[TWINS * fit]) >= OVERFLOWS ? fit : 0;
}

/* Doubling the stride halves the rows that fit, until they are all in one set. */
static size_t find_ways(const ew_probe_level *level, size_t *stride) {
    size_t bytes = level->cache->bytes, strides = 0, starts[MOST_STRIDES + 1] = {0};
    size_t least =
        level->cache == level->first ? level->cache->line_bytes : COLUMNS * way_bytes(level->first);
    while (least * MOST_ROWS * 3 / 2 < bytes)
        least *= 2;
    ew_chase_pattern all[TWINS * MOST_STRIDES * MOST_ROWS];
    for (size_t step = least; step < 3 * bytes && strides < MOST_STRIDES; step *= 2, strides++) {
        size_t most = ew_min(MOST_ROWS, 3 * bytes / step + 1);
        for (size_t rows = 1; rows <= most; rows++)
            make_twins(level, rows, step, 0, &all[TWINS * (starts[strides] + rows - 1)]);
        starts[strides + 1] = starts[strides] + most;
    }
    ew_time_patterns(level->bench, all, TWINS * starts[strides]);
    for (size_t i = 0, before = 0; i < strides; i++) {
        size_t fit = rows_that_fit(level, &all[TWINS * starts[i]], starts[i + 1] - starts[i]);
        *stride = (least << i) / 2;
        double whole = (double)(fit * *stride) / (double)bytes;
        if (fit == before && whole >= 0.7 && whole <= 1.3)
            return fit;
        before = fit;
    }
    return 0;
}

ew_replacement ew_infer_replacement(size_t ways, double round_share, double sawtooth_share) {
    /* LRU misses every load of the round, and only the far end of each stroke. Random replacement
     * misses few of the round, and first in, first out misses half of the strokes' loads. */
    double excess = sawtooth_share - 1 / (double)(ways + 1);
    if (ways < 3 || !isfinite(round_share + excess))
        return EW_REPLACEMENT_UNKNOWN;
    if (round_share > 0.8 && excess < 0.12)
        return EW_REPLACEMENT_LRU;
    return round_share < 0.65 || excess > 0.2 ? EW_REPLACEMENT_OTHER : EW_REPLACEMENT_UNKNOWN;
}

void ew_infer_ways(const ew_probe_level *level) {
    ew_probe_cache *cache = level->cache;
    bool is_first = cache == level->first;
    if (!is_first && (!level->first->sets[0].count || level->first->sets[1].count))
        return;
    size_t stride = 0, ways = find_ways(level, &stride), sets = stride / cache->line_bytes;
    if (ways == 0 || (!is_first && (COLUMNS - 1) * ways < level->first->sets[0].ways))
        return;
    /* The other sets must agree: all of a usual first cache's, and else a sample. */
    size_t sampled = ew_min(sets, is_first ? MOST_SAMPLED : MOST_SAMPLED / 4);
    ew_chase_pattern all[TWINS * (2 * MOST_SAMPLED + 1)], *sawtooth = &all[2 * sampled * TWINS];
    for (size_t i = 0; i < 2 * sampled; i++)
        make_twins(level, ways + i % 2, stride, i / 2 * (sets / sampled | 1) % sets,
                   &all[TWINS * i]);
    make_twins(level, ways + 1, stride, 0, sawtooth);
    sawtooth->shape = EW_SAWTOOTH;
    ew_time_patterns(level->bench, all, TWINS * (2 * sampled + 1));
    double round_share = 0;
    for (size_t i = 0; i < 2 * sampled; i += 2) {
        if (rows_that_fit(level, &all[TWINS * i], 2) != 1)
            return;
        round_share += share_of(level, &all[TWINS * (i + 1)]) / (double)sampled;
    }
    cache->bytes = ways * stride;
    cache->sets[0] = (ew_probe_sets){(uint32_t)sets, (uint32_t)ways};
    cache->replacement = ew_infer_replacement(ways, round_share, share_of(level, sawtooth));
}
