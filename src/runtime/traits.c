#include "runtime/device.h"

/* A CPU's driver runs a group as a loop over its threads, which is rarely vectorised. */
static ew_device_traits usual_cpu(double units, double hertz) {
    return (ew_device_traits){.warp = 1,
                              .unit_threads = EW_MOST_GROUP_SIZE,
                              .unit_groups = 1,
                              .cache_bytes = units * (1 << 20),
                              .fma_rate = units * hertz * 2,
                              .cache_rate = units * hertz * 16,
                              .memory_rate = 20e9,
                              .launch_latency = 15e-6};
}

static ew_device_traits usual_gpu(double units, double hertz) {
    return (ew_device_traits){.warp = 32,
                              .unit_threads = 1024,
                              .unit_groups = 16,
                              .cache_bytes = 4 << 20,
                              .fma_rate = units * hertz * 8,
                              .cache_rate = units * hertz * 24,
                              .memory_rate = units * hertz * 8,
                              .shared_latency = 30 / hertz,
                              .cache_latency = 250 / hertz,
                              .memory_latency = 600 / hertz,
                              .launch_latency = 4e-6};
}

ew_device_traits ew_usual_traits(bool is_cpu, double units, double hertz) {
    units = units >= 1 ? units : 1;
    hertz = hertz >= 1e8 ? hertz : 1.5e9;
    ew_device_traits traits = is_cpu ? usual_cpu(units, hertz) : usual_gpu(units, hertz);
    traits.units = units;
    traits.hertz = hertz;
    traits.group_threads = EW_MOST_GROUP_SIZE;
    return traits;
}
