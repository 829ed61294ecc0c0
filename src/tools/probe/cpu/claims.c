/* The kernel's description of the caches: Documentation/ABI/testing/sysfs-devices-system-cpu. */
#include <stdio.h>
#include <unistd.h>

#include "base/memory.h"
#include "energy/sensors/sysfs.h"
#include "tools/probe/cpu/cpu.h"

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

size_t ew_cpu_claims(int cpu, int threads, ew_probe_claims *claims) {
    char name[64], folder[PATH_MAX];
    listing own = {claims, (size_t)threads, 0};
    snprintf(name, sizeof name, "devices/system/cpu/cpu%d/cache", cpu);
    ew_sysfs_each(name, "index", add_cache, &own);
    snprintf(name, sizeof name, "devices/system/cpu/cpu%d/cpufreq", cpu);
    claims->hertz = 1e3 * number_in(ew_sysfs_path(folder, name), "cpuinfo_max_freq");
    return own.all_bytes;
}
