/* The CPU's side of the probe: what it runs, and what its kernel reports. */
#ifndef EW_TOOLS_PROBE_CPU_CPU_H
#define EW_TOOLS_PROBE_CPU_CPU_H

#include "evowatt/probe.h"
#include "tools/probe/chaser.h"

/* Memory that starts on a huge page's boundary. */
typedef struct ew_probe_region {
    char *start;
    size_t bytes;
    void *mapping;
} ew_probe_region;

/* `huge` asks for huge pages, which the kernel may refuse; else they are forbidden. */
ew_status ew_region_map(ew_probe_region *region, size_t bytes, bool huge, ew_error *error);
void ew_region_unmap(ew_probe_region *region);

typedef struct ew_cpu_chase {
    ew_probe_region region;
    double clock_seconds; /* that reading the clock takes */
} ew_cpu_chase;

/* The chase has its region mapped, and outlives the chaser. */
ew_chaser ew_cpu_chaser(ew_cpu_chase *chase);

/* The calling thread's clock and rates, and each cache's. Main memory's only if its latency is
 * known. The region has been written. */
void ew_cpu_thread_rates(const ew_probe_region *region, ew_probe *probe);
/* The rates of `probe->threads` threads together. They read `bytes` of main memory, or none. */
ew_status ew_cpu_team_rates(size_t bytes, ew_probe *probe, ew_error *error);

#endif
