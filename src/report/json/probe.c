#include "report/json/json.h"

static json_t *whole(uint64_t number) {
    return number ? json_integer((json_int_t)number) : json_null();
}

static json_t *real(double number) {
    return number > 0 ? json_real(number) : json_null();
}

static json_t *sets_json(const ew_probe_sets *kinds) {
    json_t *sets = kinds->count ? json_array() : json_null();
    for (size_t i = 0; i < EW_PROBE_SET_KINDS && kinds[i].count; i++)
        ew_json_push(&sets, json_pack("{so so}", "count", whole(kinds[i].count), "ways",
                                      whole(kinds[i].ways)));
    return sets;
}

static json_t *cache_json(const ew_probe *probe, size_t index) {
    const ew_probe_cache *cache = &probe->caches[index];
    json_t *lru = cache->replacement == EW_REPLACEMENT_UNKNOWN
                      ? json_null()
                      : json_boolean(cache->replacement == EW_REPLACEMENT_LRU);
    return json_pack("{so so s[oo] so so so so so so so so}", "level", whole(index + 1), "bytes",
                     whole(cache->bytes), "edge_bytes", whole(cache->edge_bytes[0]),
                     whole(cache->edge_bytes[1]), "line_bytes", whole(cache->line_bytes),
                     "sector_bytes", whole(cache->sector_bytes), "ways",
                     whole(cache->sets[1].count ? 0 : cache->sets[0].ways), "sets",
                     sets_json(cache->sets), "lru", lru, "latency_ns", real(cache->latency_ns),
                     "latency_cycles", real(1e-9 * cache->latency_ns * probe->hertz),
                     "bytes_per_second", real(cache->bytes_per_second));
}

static json_t *caches_json(const ew_probe *probe) {
    json_t *caches = json_array();
    for (size_t i = 0; i < probe->cache_count && !*probe->failure.message; i++)
        ew_json_push(&caches, cache_json(probe, i));
    return caches;
}

static json_t *tlbs_json(const ew_probe *probe) {
    json_t *tlbs = json_array();
    for (size_t i = 0; i < probe->tlb_count; i++)
        ew_json_push(&tlbs, json_pack("{so so so}", "level", whole(i + 1), "reach_bytes",
                                      whole(probe->tlbs[i].reach_bytes), "miss_ns",
                                      real(probe->tlbs[i].miss_ns)));
    return tlbs;
}

static json_t *curve_json(const ew_probe_curve *curve) {
    json_t *points = json_array();
    for (size_t i = 0; i < curve->count; i++)
        ew_json_push(&points, json_pack("{so sf}", "bytes", whole((uint64_t)curve->bytes[i]), "ns",
                                        curve->ns[i]));
    return points;
}

static json_t *rates_json(const ew_probe_rates *rates) {
    return json_pack("{so so so}", "memory_bytes_per_second", real(rates->memory_bytes_per_second),
                     "single_fma_per_second", real(rates->single_fma_per_second),
                     "double_fma_per_second", real(rates->double_fma_per_second));
}

static json_t *claims_json(const ew_probe_claims *claims) {
    json_t *caches = json_array();
    for (size_t i = 0; i < claims->cache_count; i++) {
        const ew_probe_claimed_cache *cache = &claims->caches[i];
        ew_json_push(&caches, json_pack("{so so so so}", "level", whole(cache->level), "bytes",
                                        whole(cache->bytes), "line_bytes", whole(cache->line_bytes),
                                        "ways", whole(cache->ways)));
    }
    return json_pack("{so so so}", "caches", caches, "hertz", real(claims->hertz), "rates",
                     rates_json(&claims->rates));
}

static json_t *shared_json(const ew_probe_shared *shared) {
    return json_pack("{so so so}", "latency_ns", real(shared->latency_ns), "banks",
                     whole(shared->banks), "strides", curve_json(&shared->strides));
}

static json_t *probe_json(const ew_probe *probe) {
    json_t *made =
        json_pack("{ss ss sf}", "id", probe->id, "name", probe->name, "seconds", probe->seconds);
    if (*probe->failure.message) {
        ew_json_put(&made, "failure", json_string(probe->failure.message));
        return made;
    }
    ew_json_put(&made, "fine_grained", json_boolean(probe->fine_grained));
    ew_json_put(&made, "saved", json_boolean(probe->saved));
    ew_json_put(&made, "caches", caches_json(probe));
    ew_json_put(&made, "memory",
                json_pack("{so so}", "latency_ns", real(probe->memory_latency_ns), "latency_cycles",
                          real(1e-9 * probe->memory_latency_ns * probe->hertz)));
    ew_json_put(&made, "tlbs", tlbs_json(probe));
    ew_json_put(&made, "hertz", real(probe->hertz));
    ew_json_put(&made, "rates", rates_json(&probe->rates));
    if (probe->threads) {
        ew_json_put(&made, "threads", json_integer(probe->threads));
        ew_json_put(&made, "thread_rates", rates_json(&probe->thread_rates));
    } else {
        ew_json_put(&made, "launch_ns", real(probe->launch_ns));
    }
    if (probe->shared.strides.count)
        ew_json_put(&made, "shared", shared_json(&probe->shared));
    ew_json_put(&made, "claimed", claims_json(&probe->claims));
    ew_json_put(&made, "latency", curve_json(&probe->latency));
    ew_json_put(&made, "translation", curve_json(&probe->translation));
    return made;
}

ew_status ew_report_of_probes(const ew_probe *probes, size_t count, double seconds,
                              ew_report **report, ew_error *error) {
    json_t *devices = json_array();
    for (size_t i = 0; i < count; i++)
        ew_json_push(&devices, probe_json(&probes[i]));
    json_t *result = json_pack("{so so}", "caches", caches_json(probes), "devices", devices);
    return ew_json_finish("probe", result, json_pack("{sf}", "seconds", seconds), report, error);
}
