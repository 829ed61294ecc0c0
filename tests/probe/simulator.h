/* Caches of known make, for the real inference to find. */
#ifndef EW_TESTS_PROBE_SIMULATOR_H
#define EW_TESTS_PROBE_SIMULATOR_H

#include "evowatt/probe.h"
#include "tools/probe/chaser.h"

typedef enum policy {
    LRU,
    FIFO,
    RANDOM,
    LOPSIDED, /* random, but the first way is the victim half of the time, as in Fermi's L1 */
    STUBBORN, /* a new line is the next victim unless it is used again, so a thrashed set keeps most
               */
    POLICIES
} policy;

typedef struct way {
    uint64_t used;
    uint32_t tag, sectors; /* no sectors: empty */
} way;

typedef struct cache_model {
    uint32_t line, sector;
    ew_probe_sets sets[2];
    policy policy;
    double ns; /* of a hit; for a TLB, what a miss adds */
    bool hashed, fetches_pairs;
    way *ways;
} cache_model;

typedef struct machine {
    cache_model caches[2], tlb; /* one without a line is absent */
    double memory_ns;
    /* The share of means that an interrupt spoils, and of single loads; and a timer's jitter. */
    double spoiled_means, spoiled_loads, jitter_ns;
    uint64_t ticks, draws;
    size_t bytes; /* of the chaser's array */
    float *times;
} machine;

uint64_t model_bytes(const cache_model *cache);
uint32_t draw_below(uint64_t *draws, uint32_t bound);

void start_machine(machine *made);
void stop_machine(machine *made);
void empty_cache(cache_model *cache);
/* Returns its nanoseconds. */
double load_from(machine *made, uint32_t address);

ew_chaser machine_chaser(machine *made, size_t bytes, bool fine_grained);

#endif
