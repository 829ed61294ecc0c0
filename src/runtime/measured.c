#include "runtime/measured.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/external/folders.h"
#include "base/hash.h"

enum { VERSION = 1 };
static const char KIND[] = "probe";

bool ew_measured_path(const ew_device_info *device, char path[PATH_MAX]) {
    uint64_t key = ew_hash(0, device->name, strlen(device->name) + 1);
    key = ew_hash(key, device->driver, strlen(device->driver) + 1);
    key = ew_hash(key, &device->traits.units, sizeof device->traits.units);
    /* A driver for the CPU derives its memory from what is free. */
    if (!device->is_cpu)
        key = ew_hash(key, &device->memory, sizeof device->memory);
    char name[32];
    snprintf(name, sizeof name, "%016" PRIx64 ".probe", key);
    return ew_cache_path(name, path);
}

ew_status ew_measured_save(const ew_device_info *device, ew_measured measured, ew_error *error) {
    char path[PATH_MAX];
    if (!ew_measured_path(device, path))
        return EW_FAIL(error, EW_SYSTEM_ERROR, "there is no cache folder; set EVOWATT_CACHE");
    ew_make_folders_of(path, S_IRWXU);
    ew_record record;
    ew_record_start(&record, KIND, VERSION);
    EW_RECORD_VALUE(&record, measured);
    ew_status status = ew_record_save(&record, path, error);
    ew_record_free(&record);
    return status;
}

/* The bounds keep the model's quotients finite. */
static void overwrite(ew_device_traits *traits, double *trait, double measured) {
    if (measured > 1e-12 && measured < 1e18) {
        *trait = measured;
        traits->probed = true;
    }
}

void ew_measured_apply(const char *path, ew_device_traits *traits) {
    ew_record record;
    ew_measured measured = {0};
    if (ew_record_load(&record, path, KIND, VERSION, NULL) == EW_OK)
        EW_RECORD_VALUE(&record, measured);
    ew_record_free(&record);
    overwrite(traits, &traits->hertz, measured.hertz);
    overwrite(traits, &traits->fma_rate, measured.fma_rate);
    overwrite(traits, &traits->cache_bytes, measured.cache_bytes);
    overwrite(traits, &traits->cache_rate, measured.cache_rate);
    overwrite(traits, &traits->memory_rate, measured.memory_rate);
    overwrite(traits, &traits->shared_latency, measured.shared_latency);
    overwrite(traits, &traits->cache_latency, measured.cache_latency);
    overwrite(traits, &traits->memory_latency, measured.memory_latency);
    overwrite(traits, &traits->launch_latency, measured.launch_latency);
}

ew_device_traits ew_measured_traits(const ew_device_info *device) {
    char path[PATH_MAX];
    ew_device_traits traits = device->traits;
    if (ew_measured_path(device, path))
        ew_measured_apply(path, &traits);
    return traits;
}
