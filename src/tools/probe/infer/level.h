/* The experiments on one cache. Each fills what its timings settle, and leaves the rest. */
#ifndef EW_TOOLS_PROBE_INFER_LEVEL_H
#define EW_TOOLS_PROBE_INFER_LEVEL_H

#include "evowatt/probe.h"
#include "tools/probe/infer/trials.h"

typedef struct ew_probe_level {
    ew_probe_bench *bench;
    ew_probe_cache *cache;
    const ew_probe_cache *first; /* the cache nearest the core, which may be this one */
    double miss_ns;              /* the next level's latency */
} ew_probe_level;

/* The share of loads that missed this cache, if a load took so long on average. */
static inline double ew_miss_share(const ew_probe_level *level, double ns) {
    return (ns - level->cache->latency_ns) / (level->miss_ns - level->cache->latency_ns);
}

/* From the shares of misses when one line too many goes round a set, and to and fro. */
ew_replacement ew_infer_replacement(size_t ways, double round_share, double sawtooth_share);

/* By mean times. The second and third need the line, and the second is for the first cache. */
void ew_infer_line(const ew_probe_level *level);
void ew_infer_sector(const ew_probe_level *level);
void ew_infer_ways(const ew_probe_level *level);

/* By the times of single loads. `timer_ns` is what the timer adds to each. The last needs the line,
 * and is for the first cache. */
double ew_trace_timer(const ew_probe_level *level);
void ew_trace_sector(const ew_probe_level *level, double timer_ns);
void ew_trace_sets(const ew_probe_level *level, double timer_ns);

#endif
