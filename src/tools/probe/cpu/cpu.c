/* Probes the CPU's caches and TLBs. */
#include "tools/probe/cpu/cpu.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "energy/sensors/sysfs.h"
#include "runtime/cpu/name.h"
#include "tools/probe/infer/infer.h"
#include "tools/probe/probe.h"

/* The kernel describes the caches as Documentation/ABI/testing/sysfs-devices-system-cpu says. */

typedef struct listing {
    ew_probe_claims *claims;
    size_t threads, all_bytes;
} listing;

static uint32_t number_in(const char *folder, const char *name) {
    uint64_t number = 0;
    return ew_sysfs_number(folder, name, &number) == 0 && number <= UINT32_MAX ? (uint32_t)number
                                                                               : 0;
}

static size_t count_copies(const char *folder) {
    char text[256];
    size_t sharers = 0;
    ew_sysfs_text(folder, "shared_cpu_list", text, sizeof text);
    const char *list = text;
    for (unsigned first, last; ew_sysfs_next_cpus(&list, &first, &last);)
        sharers += last - first + 1;
    return ew_divide_up((size_t)sysconf(_SC_NPROCESSORS_ONLN), ew_max(sharers, 1));
}

static void add_cache(const char *folder, void *context) {
    listing *own = context;
    uint64_t bytes = (uint64_t)number_in(folder, "size") << 10; /* always written as 32K */
    if (!bytes || ew_sysfs_says(folder, "type", "Instruction") ||
        own->claims->cache_count == EW_PROBE_LEVELS)
        return;
    own->claims->caches[own->claims->cache_count++] = (ew_probe_claimed_cache){
        number_in(folder, "level"), number_in(folder, "coherency_line_size"),
        number_in(folder, "ways_of_associativity"), bytes};
    own->all_bytes += bytes * ew_min(own->threads, count_copies(folder));
}

/* Returns the bytes of all the caches that so many threads could have, if all CPUs are like this
 * one. */
static size_t read_reported_caches(int cpu, int threads, ew_probe_claims *claims) {
    char name[64], folder[PATH_MAX];
    listing own = {claims, (size_t)threads, 0};
    snprintf(name, sizeof name, "devices/system/cpu/cpu%d/cache", cpu);
    ew_sysfs_each(name, "index", add_cache, &own);
    snprintf(name, sizeof name, "devices/system/cpu/cpu%d/cpufreq", cpu);
    claims->hertz = 1e3 * number_in(ew_sysfs_path(folder, name), "cpuinfo_max_freq");
    return own.all_bytes;
}

enum { MOST_CPUS = 8192 };

/* Huge pages make addresses contiguous, which shows the sets of the second cache. */
static ew_status probe_caches(size_t bytes, ew_probe *probe, ew_error *error) {
    ew_cpu_chase chase;
    EW_TRY(ew_region_map(&chase.region, bytes, true, error));
    memset(chase.region.start, 1, bytes);
    ew_chaser chaser = ew_cpu_chaser(&chase);
    double beyond_ns;
    ew_status status = ew_infer_caches(&chaser, probe, &beyond_ns, error);
    if (status == EW_OK) {
        probe->memory_latency_ns = ew_probe_leaves_caches(probe, bytes) ? beyond_ns : 0;
        ew_cpu_thread_rates(&chase.region, probe);
    }
    ew_region_unmap(&chase.region);
    return status;
}

static ew_status probe_tlbs(size_t bytes, ew_probe *probe, ew_error *error) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    ew_cpu_chase chase;
    EW_TRY(ew_region_map(&chase.region, ew_min(bytes, EW_MOST_CPU_PAGES * page), false, error));
    ew_chaser chaser = ew_cpu_chaser(&chase);
    chaser.rounds /= 4; /* a miss here is dear, and its cost is not wanted as exactly */
    ew_status status = ew_infer_tlbs(&chaser, page, probe, error);
    ew_region_unmap(&chase.region);
    return status;
}

/* Cores may differ, and each has its own caches, so the thread stays where it is. */
static ew_status probe_one_core(int cpu, size_t bytes, ew_probe *probe, ew_error *error) {
    cpu_set_t before[MOST_CPUS / CPU_SETSIZE], only[MOST_CPUS / CPU_SETSIZE] = {0};
    CPU_SET_S((size_t)cpu, sizeof only, only);
    bool pinned = sched_getaffinity(0, sizeof before, before) == 0 &&
                  sched_setaffinity(0, sizeof only, only) == 0;
    ew_status status = probe_caches(bytes, probe, error);
    if (status == EW_OK)
        status = probe_tlbs(bytes, probe, error);
    if (pinned)
        sched_setaffinity(0, sizeof before, before);
    return status;
}

ew_status ew_probe_cpu(const ew_probe_options *options, ew_probe *probe, ew_error *error) {
    int here = sched_getcpu(), cpu = here > 0 ? here : 0, allowed = ew_allowed_threads();
    probe->threads = options->threads && options->threads < allowed ? options->threads : allowed;
    ew_cpu_name(probe->name, sizeof probe->name);
    size_t all_caches = read_reported_caches(cpu, probe->threads, &probe->claims);
    size_t memory = ew_allowed_memory(), bytes;
    EW_TRY(ew_probe_array_bytes(options, probe, memory, &bytes, error));
    EW_TRY(probe_one_core(cpu, bytes, probe, error));
    size_t team_bytes = ew_max(bytes, 3 * all_caches);
    bool has_room = team_bytes <= (options->mebibytes ? bytes : memory / 4);
    return ew_cpu_team_rates(probe->memory_latency_ns > 0 && has_room ? team_bytes : 0, probe,
                             error);
}
