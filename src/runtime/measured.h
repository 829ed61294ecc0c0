/* What `probe` measured of a device, kept in the user's cache for the analytic model. */
#ifndef EW_RUNTIME_MEASURED_H
#define EW_RUNTIME_MEASURED_H

#include <limits.h>

#include "runtime/device.h"

/* As in ew_device_traits, but 0 is unknown. */
typedef struct ew_measured {
    double hertz, fma_rate;
    double cache_bytes, cache_rate, memory_rate;
    double shared_latency, cache_latency, memory_latency, launch_latency;
} ew_measured;

/* One file serves all devices of the same name, driver, units and memory. */
bool ew_measured_path(const ew_device_info *device, char path[PATH_MAX]);
ew_status ew_measured_save(const ew_device_info *device, ew_measured measured, ew_error *error);

/* Writes the file's known figures over the traits. A missing or damaged file changes nothing. */
void ew_measured_apply(const char *path, ew_device_traits *traits);
/* The device's traits, with what has been saved for it. */
ew_device_traits ew_measured_traits(const ew_device_info *device);

#endif
