/* What an analytic model knows of a device. It steers where work runs, and never a result. */
#ifndef EW_RUNTIME_TRAITS_H
#define EW_RUNTIME_TRAITS_H

#include <stdbool.h>

/* A back end starts from ew_usual_traits and overwrites what its driver claims. Measurements may
 * overwrite any rate, latency or cache size in turn. */
typedef struct ew_device_traits {
    bool doubles; /* it has IEEE double precision, with denormals and a fused multiply-add */
    bool probed;  /* some figures were measured */
    double units, hertz;
    double warp;                          /* threads that share an instruction */
    double unit_threads, unit_groups;     /* resident at once */
    double group_threads;                 /* that any kernel may have */
    double group_shared, unit_shared;     /* bytes; 0 if shared memory is only ordinary memory */
    double cache_bytes;                   /* of the last level */
    double fma_rate;                      /* in double precision, a second, on all units */
    double cache_rate, memory_rate;       /* bytes a second, on all units */
    double shared_latency, cache_latency; /* seconds */
    double memory_latency, launch_latency;
} ew_device_traits;

/* The driver's own words, without typical values: 0 where it is silent. Units are as above. */
typedef struct ew_device_claims {
    double hertz, cache_bytes, memory_rate, fma_rate;
    unsigned cache_level, line_bytes;
} ew_device_claims;

/* A typical device with these units and this clock, either of which may be 0 for unknown. */
ew_device_traits ew_usual_traits(bool is_cpu, double units, double hertz);

#endif
