/* No CPU's timer resolves one load in a virtual machine, so only means are taken. */
#include <math.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "tools/probe/cpu/cpu.h"

enum {
    HUGE_PAGE = 2 << 20,
    ROUNDS = 48,
    PATIENCE_SECONDS = 3,
    SHORT_WALK = 16384,
    /* A slice takes microseconds, so most fall between interrupts. */
    SLICES = 3,
    LEAST_LOADS = 2048,
    LOADS_OF_LONG_WALK = 4096
};

ew_status ew_region_map(ew_probe_region *region, size_t bytes, bool huge, ew_error *error) {
    char *mapping =
        mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return EW_FAIL(error, EW_NO_MEMORY,
                       "cannot map %zu MiB; free some memory, or lower --largest", bytes >> 20);
    *region = (ew_probe_region){mapping + (-(uintptr_t)mapping & (HUGE_PAGE - 1)), bytes, mapping};
    madvise(region->start, bytes, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return EW_OK;
}

void ew_region_unmap(ew_probe_region *region) {
    munmap(region->mapping, region->bytes + HUGE_PAGE);
}

static void *follow(void *place, size_t loads) {
    for (size_t i = 0; i < loads; i += 4)
        for (int k = 0; k < 4; k++)
            place = *(void *volatile *)place;
    return place;
}

/* Loads that do not wait for one another leave the caches as a lap would, ten times sooner. */
static void hurry_round(const char *start, ew_walk walk) {
    for (size_t i = 0; i < walk.count; i++)
        (void)*(void *const volatile *)(start + walk.offsets[i]);
}

static double mean(void *state, ew_walk walk) {
    const ew_cpu_chase *chase = state;
    char *start = chase->region.start;
    if (walk.count == 0)
        return INFINITY;
    for (size_t i = 0; i < walk.count; i++)
        *(void **)(start + walk.offsets[i]) = start + walk.offsets[i + 1 < walk.count ? i + 1 : 0];
    void *place = start + walk.offsets[0];
    size_t loads = LOADS_OF_LONG_WALK;
    if (walk.count <= SHORT_WALK) {
        loads = ew_round_up(ew_round_up(LEAST_LOADS, walk.count), 4);
        place = follow(place, loads);
    } else {
        hurry_round(start, walk);
        hurry_round(start, walk);
    }
    double least = INFINITY;
    for (int slice = 0; slice < SLICES; slice++) {
        double started = ew_clock_seconds();
        place = follow(place, loads);
        double seconds = ew_clock_seconds() - started - chase->clock_seconds;
        least = seconds > 0 ? fmin(least, seconds) : least;
    }
    return 1e9 * least / (double)loads;
}

ew_chaser ew_cpu_chaser(ew_cpu_chase *chase) {
    chase->clock_seconds = INFINITY;
    for (int i = 0; i < 1000; i++) {
        double started = ew_clock_seconds();
        chase->clock_seconds = fmin(chase->clock_seconds, ew_clock_seconds() - started);
    }
    return (ew_chaser){chase, chase->region.bytes, ROUNDS, PATIENCE_SECONDS, .mean = mean};
}
