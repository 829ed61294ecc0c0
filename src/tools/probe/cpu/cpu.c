#include "tools/probe/cpu/cpu.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "runtime/cpu/name.h"
#include "tools/probe/infer/infer.h"
#include "tools/probe/probe.h"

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
    size_t all_caches = ew_cpu_claims(cpu, probe->threads, &probe->claims);
    size_t memory = ew_allowed_memory(), bytes;
    EW_TRY(ew_probe_array_bytes(options, probe, memory, &bytes, error));
    EW_TRY(probe_one_core(cpu, bytes, probe, error));
    size_t team_bytes = ew_max(bytes, 3 * all_caches);
    bool has_room = team_bytes <= (options->mebibytes ? bytes : memory / 4);
    return ew_cpu_team_rates(probe->memory_latency_ns > 0 && has_room ? team_bytes : 0, probe,
                             error);
}
