/* Measures devices' memory hierarchies and peak rates by timing alone. In every figure, 0 means
 * unknown: the timings did not settle it, or the driver does not say. */
#ifndef EVOWATT_PROBE_H
#define EVOWATT_PROBE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "evowatt/status.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    EW_PROBE_LEVELS = 5,
    EW_PROBE_SET_KINDS = 8,
    EW_PROBE_POINTS = 144,
    EW_PROBE_MOST_MEBIBYTES = 2048
};

typedef enum ew_replacement {
    EW_REPLACEMENT_UNKNOWN,
    EW_REPLACEMENT_LRU, /* or an approximation that behaves alike */
    EW_REPLACEMENT_OTHER
} ew_replacement;

typedef struct ew_probe_sets {
    uint32_t count, ways;
} ew_probe_sets;

/* A data cache as one thread sees it. For a shared cache, the figures are that thread's share. */
typedef struct ew_probe_cache {
    uint64_t bytes;
    uint64_t edge_bytes[2]; /* the latency climbs to the next level's between these sizes */
    uint32_t line_bytes;    /* what one tag covers */
    uint32_t sector_bytes;  /* what one miss fetches */
    ew_probe_sets sets[EW_PROBE_SET_KINDS]; /* by rising ways; equal sets fill only the first */
    ew_replacement replacement;
    double latency_ns, bytes_per_second;
} ew_probe_cache;

typedef struct ew_probe_tlb {
    uint64_t reach_bytes;
    double miss_ns; /* what a load beyond that reach takes more than one within it */
} ew_probe_tlb;

/* Nanoseconds of a load, by rising bytes. */
typedef struct ew_probe_curve {
    size_t count;
    double bytes[EW_PROBE_POINTS], ns[EW_PROBE_POINTS];
} ew_probe_curve;

typedef struct ew_probe_rates {
    double memory_bytes_per_second;
    double single_fma_per_second, double_fma_per_second;
} ew_probe_rates;

typedef struct ew_probe_shared {
    double latency_ns;
    uint32_t banks;         /* in words of four bytes: words this far apart share a bank */
    ew_probe_curve strides; /* by the bytes between the words that 32 threads read together */
} ew_probe_shared;

typedef struct ew_probe_claimed_cache {
    uint32_t level, line_bytes, ways;
    uint64_t bytes;
} ew_probe_claimed_cache;

/* What the driver or the kernel reports. It sets the range of sizes to probe, and is never given as
 * a measurement. */
typedef struct ew_probe_claims {
    size_t cache_count;
    ew_probe_claimed_cache caches[EW_PROBE_LEVELS];
    double hertz;
    ew_probe_rates rates;
} ew_probe_claims;

typedef struct ew_probe {
    char id[24], name[128];
    ew_error failure;  /* empty, unless the device failed; then nothing below holds */
    ew_error unsaved;  /* why saving failed, if it did */
    bool saved;        /* for the mapping's model */
    bool fine_grained; /* single loads were timed */
    double seconds;
    size_t cache_count, tlb_count;
    ew_probe_cache caches[EW_PROBE_LEVELS]; /* a CPU's rates here are one thread's */
    ew_probe_tlb tlbs[EW_PROBE_LEVELS];
    double memory_latency_ns, launch_ns, hertz;
    ew_probe_curve latency;     /* against the size of the array */
    ew_probe_curve translation; /* what a load takes more, against the span of its pages */
    ew_probe_shared shared;
    ew_probe_rates rates; /* of the whole device */
    int threads;          /* that reached those on a CPU; 0 for other devices */
    ew_probe_rates thread_rates;
    ew_probe_claims claims;
} ew_probe;

/* All zero is the default. */
typedef struct ew_probe_options {
    const char *devices; /* "auto", or ids separated by commas, such as "cpu,cuda:0" */
    int threads;         /* 0: as many as this process may use */
    uint32_t mebibytes;  /* of the largest array; 0: enough to leave the caches */
    bool save;           /* keeps each device's figures for the mapping's model; a CPU has none */
    void (*starting)(const char *id, void *context); /* may be NULL */
    void *context;
    EW_RESERVED(8);
} ew_probe_options;

/* Probes the devices one after another, the CPU first; each takes seconds. The calling thread is
 * pinned to its CPU meanwhile. A device that fails has a `failure` in its entry, and the call still
 * succeeds. */
EW_API ew_status ew_probe_run(const ew_probe_options *options, ew_probe **probes, size_t *count,
                              ew_error *error);
EW_API void ew_probe_free(ew_probe *probes);

#ifdef __cplusplus
}
#endif
#endif
