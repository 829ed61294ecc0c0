#include "tests/probe/simulator.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "kernels/random.h"
#include "tests/core/testing.h"

enum { TIMER_NS = 17, LEAST_LOADS = 400 };

uint32_t draw_below(uint64_t *draws, uint32_t bound) {
    return (uint32_t)((ew_mix(++*draws) >> 32) * bound >> 32);
}

static bool happens(machine *made, double chance) {
    return chance > 0 && draw_below(&made->draws, 1000000) < chance * 1e6;
}

static size_t count_lines(const cache_model *cache) {
    return cache->sets[0].count * cache->sets[0].ways + cache->sets[1].count * cache->sets[1].ways;
}

uint64_t model_bytes(const cache_model *cache) {
    return count_lines(cache) * cache->line;
}

void start_machine(machine *made) {
    cache_model *all[] = {&made->caches[0], &made->caches[1], &made->tlb};
    for (size_t i = 0; i < 3; i++)
        all[i]->ways = ew_allocate(count_lines(all[i]), sizeof(way));
}

void stop_machine(machine *made) {
    free(made->caches[0].ways);
    free(made->caches[1].ways);
    free(made->tlb.ways);
    free(made->times);
}

void empty_cache(cache_model *cache) {
    memset(cache->ways, 0, count_lines(cache) * sizeof(way));
}

static way *find_set(const cache_model *cache, uint32_t tag, uint32_t *ways) {
    const ew_probe_sets *kinds = cache->sets;
    uint32_t sets = kinds[0].count + kinds[1].count;
    size_t set = (cache->hashed ? tag + tag / sets * 3 + tag / sets / sets : tag) % sets;
    size_t of_first_kind = ew_min(set, kinds[0].count);
    *ways = kinds[set >= kinds[0].count].ways;
    return cache->ways + of_first_kind * kinds[0].ways + (set - of_first_kind) * kinds[1].ways;
}

static way *choose_victim(machine *made, policy rule, way *set, uint32_t ways) {
    way *oldest = set;
    for (uint32_t i = 0; i < ways; i++) {
        if (!set[i].sectors)
            return &set[i];
        oldest = set[i].used < oldest->used ? &set[i] : oldest;
    }
    if (rule == LOPSIDED && happens(made, 0.5))
        return set;
    return rule == RANDOM || rule == LOPSIDED ? set + draw_below(&made->draws, ways) : oldest;
}

static bool hits(machine *made, cache_model *cache, uint32_t address) {
    uint32_t tag = address >> __builtin_ctz(cache->line), ways;
    uint32_t sector = 1U << ((address & (cache->line - 1)) >> __builtin_ctz(cache->sector));
    way *set = find_set(cache, tag, &ways), *own = set;
    while (own < set + ways && !(own->tag == tag && own->sectors))
        own++;
    if (own == set + ways) {
        *choose_victim(made, cache->policy, set, ways) =
            (way){cache->policy == STUBBORN ? 0 : ++made->ticks, tag, sector};
        return false;
    }
    bool present = own->sectors & sector;
    own->sectors |= sector;
    own->used = cache->policy == FIFO ? own->used : ++made->ticks;
    return present;
}

double load_from(machine *made, uint32_t address) {
    double ns = made->tlb.line && !hits(made, &made->tlb, address) ? made->tlb.ns : 0;
    for (cache_model *cache = made->caches; cache < made->caches + 2 && cache->line; cache++) {
        if (hits(made, cache, address))
            return ns + cache->ns;
        if (cache->fetches_pairs)
            hits(made, cache, address ^ cache->line);
    }
    return ns + made->memory_ns;
}

static double go_round(machine *made, ew_walk walk, size_t laps) {
    double ns = 0;
    for (size_t lap = 0; lap < laps; lap++)
        for (size_t i = 0; i < walk.count; i++)
            ns += load_from(made, walk.offsets[i]);
    return ns / (double)(laps * walk.count);
}

/* A real chain of loads would take a short cut at a stop that came twice. */
static void assert_distinct(const machine *made, ew_walk walk) {
    bool *seen = calloc(made->bytes / EW_LINK, sizeof *seen);
    assert_non_null(seen);
    for (size_t i = 0; i < walk.count; i++) {
        assert_false(seen[walk.offsets[i] / EW_LINK]);
        seen[walk.offsets[i] / EW_LINK] = true;
    }
    free(seen);
}

/* Emptying stands for the many laps after which a real cache has forgotten the last walk. */
static double mean(void *state, ew_walk walk) {
    machine *made = state;
    assert_distinct(made, walk);
    empty_cache(&made->caches[0]);
    empty_cache(&made->caches[1]);
    go_round(made, walk, walk.count < LEAST_LOADS ? 2 : 1);
    double ns = go_round(made, walk, ew_divide_up(LEAST_LOADS, walk.count));
    return happens(made, made->spoiled_means) ? ns * (1 + draw_below(&made->draws, 300) / 100.0)
                                              : ns;
}

static const float *trace(void *state, ew_walk walk, size_t loads) {
    machine *made = state;
    if (walk.count == 0)
        return NULL;
    free(made->times);
    made->times = ew_allocate(loads, sizeof *made->times);
    if (loads < walk.count)
        go_round(made, walk, 1);
    empty_cache(&made->caches[0]);
    for (size_t i = 0; i < loads; i++) {
        double ns = TIMER_NS + load_from(made, walk.offsets[i % walk.count]);
        ns += made->jitter_ns * draw_below(&made->draws, 100) / 100;
        made->times[i] = (float)(happens(made, made->spoiled_loads) ? ns + 5000 : ns);
    }
    return made->times;
}

ew_chaser machine_chaser(machine *made, size_t bytes, bool fine_grained) {
    made->bytes = bytes;
    unsigned rounds = made->spoiled_means > 0 ? 10 : 1;
    return (ew_chaser){made, bytes, rounds, 1e9, mean, fine_grained ? trace : NULL};
}
