/* A double of libnvidia-ml.so.1 that keeps all its state in files, so that it outlives a process as
 * a driver's does. $EW_NVML_DOUBLE holds `count`, `init` (a result), and a folder for each GPU:
 *   uuid, name, slice      texts; the last is the UUID of a MIG slice
 *   millijoules, milliwatts   a reading is unsupported without its file
 *   core, memory           a lock in MHz, or 0;  limit, in mW
 *   mig                    1 if MIG is on
 *   bus                    its PCI bus, if not the usual
 *   ignores                if it exists, locks are accepted and have no effect
 *   handle_fails, set_fails, core_fails, reset_fails   a result for those calls */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "energy/sensors/nvml_api.h"
#include "energy/sensors/sysfs.h"

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `result` is a type. */
#define DECLARE(result, name, ...) EW_API result name(__VA_ARGS__);
EW_NVML_FUNCTIONS(DECLARE)

enum { INVALID_ARGUMENT = 2, INSUFFICIENT_SIZE = 7, TOP_CORE = 1500, TOP_MEMORY = 2000 };

/* Only their addresses matter. */
static struct nvmlDevice_st { char unused; } gpus[EW_NVML_MOST_GPUS], slices[EW_NVML_MOST_GPUS];

static const char *root(void) {
    const char *folder = getenv("EW_NVML_DOUBLE");
    return folder ? folder : "";
}

static const char *folder_of(ew_nvml_device gpu, char folder[PATH_MAX]) {
    snprintf(folder, PATH_MAX, "%s/%d", root(), (int)(gpu - gpus));
    return folder;
}

static unsigned number_in(const char *folder, const char *file) {
    uint64_t number = 0;
    ew_sysfs_number(folder, file, &number);
    return (unsigned)number;
}

static unsigned number_of(ew_nvml_device gpu, const char *file) {
    char folder[PATH_MAX];
    return number_in(folder_of(gpu, folder), file);
}

static unsigned read_text(ew_nvml_device gpu, const char *file, char *text, unsigned size) {
    char folder[PATH_MAX];
    return ew_sysfs_text(folder_of(gpu, folder), file, text, size) ? EW_NVML_ERROR_NOT_SUPPORTED
                                                                   : 0;
}

static unsigned store(ew_nvml_device gpu, const char *file, unsigned value, const char *fault) {
    char folder[PATH_MAX], text[16];
    snprintf(text, sizeof text, "%u", value);
    unsigned result = number_of(gpu, "set_fails") | number_of(gpu, fault);
    return result ? result : (unsigned)ew_sysfs_write(folder_of(gpu, folder), file, text);
}

static unsigned give_levels(unsigned top, unsigned step, unsigned *count, unsigned *levels) {
    unsigned room = *count;
    *count = top / step;
    for (unsigned i = 0; room >= *count && i < *count; i++)
        levels[i] = top - i * step;
    return room < *count ? INSUFFICIENT_SIZE : 0;
}

unsigned nvmlInit_v2(void) {
    return number_in(root(), "init");
}

unsigned nvmlShutdown(void) {
    return 0;
}

unsigned nvmlDeviceGetCount_v2(unsigned *count) {
    *count = number_in(root(), "count");
    return 0;
}

unsigned nvmlDeviceGetHandleByIndex_v2(unsigned index, ew_nvml_device *gpu) {
    *gpu = &gpus[index];
    return number_of(*gpu, "handle_fails");
}

unsigned nvmlDeviceGetHandleByUUID(const char *uuid, ew_nvml_device *gpu) {
    char folder[PATH_MAX];
    for (unsigned i = 0; i < number_in(root(), "count"); i++) {
        bool slice = ew_sysfs_says(folder_of(&gpus[i], folder), "slice", uuid);
        *gpu = slice ? &slices[i] : &gpus[i];
        if (slice || ew_sysfs_says(folder, "uuid", uuid))
            return 0;
    }
    return EW_NVML_ERROR_NOT_FOUND;
}

unsigned nvmlDeviceGetDeviceHandleFromMigDeviceHandle(ew_nvml_device slice, ew_nvml_device *gpu) {
    for (size_t i = 0; i < EW_NVML_MOST_GPUS; i++) {
        *gpu = &gpus[i];
        if (slice == &slices[i])
            return 0;
    }
    return INVALID_ARGUMENT;
}

unsigned nvmlDeviceGetMigMode(ew_nvml_device gpu, unsigned *mode, unsigned *pending) {
    *mode = *pending = number_of(gpu, "mig");
    return 0;
}

unsigned nvmlDeviceGetUUID(ew_nvml_device gpu, char *text, unsigned size) {
    return read_text(gpu, "uuid", text, size);
}

unsigned nvmlDeviceGetName(ew_nvml_device gpu, char *text, unsigned size) {
    return read_text(gpu, "name", text, size);
}

unsigned nvmlDeviceGetPciInfo_v3(ew_nvml_device gpu, ew_nvml_pci_pointer pci) {
    unsigned bus = number_of(gpu, "bus");
    *(ew_nvml_pci *)pci = (ew_nvml_pci){.bus = bus ? bus : 0x3b + (unsigned)(gpu - gpus)};
    return 0;
}

unsigned nvmlDeviceGetTotalEnergyConsumption(ew_nvml_device gpu, unsigned long long *millijoules) {
    char folder[PATH_MAX];
    uint64_t count = 0;
    int cause = ew_sysfs_number(folder_of(gpu, folder), "millijoules", &count);
    *millijoules = count;
    return cause ? EW_NVML_ERROR_NOT_SUPPORTED : 0;
}

unsigned nvmlDeviceGetPowerUsage(ew_nvml_device gpu, unsigned *milliwatts) {
    *milliwatts = number_of(gpu, "milliwatts");
    return *milliwatts ? 0 : EW_NVML_ERROR_NOT_SUPPORTED;
}

unsigned nvmlDeviceGetClockInfo(ew_nvml_device gpu, unsigned type, unsigned *megahertz) {
    char folder[PATH_MAX];
    bool core = type == EW_NVML_CLOCK_GRAPHICS;
    *megahertz = number_of(gpu, core ? "core" : "memory");
    if (!*megahertz || ew_sysfs_has(folder_of(gpu, folder), "ignores"))
        *megahertz = core ? TOP_CORE : TOP_MEMORY;
    return 0;
}

unsigned nvmlDeviceGetSupportedMemoryClocks(ew_nvml_device gpu, unsigned *count, unsigned *levels) {
    (void)gpu;
    return give_levels(TOP_MEMORY, 1000, count, levels);
}

unsigned nvmlDeviceGetSupportedGraphicsClocks(ew_nvml_device gpu, unsigned memory, unsigned *count,
                                              unsigned *levels) {
    (void)gpu;
    return give_levels(memory == TOP_MEMORY ? TOP_CORE : 300, 150, count, levels);
}

unsigned nvmlDeviceSetGpuLockedClocks(ew_nvml_device gpu, unsigned least, unsigned most) {
    return least != most ? INVALID_ARGUMENT : store(gpu, "core", most, "core_fails");
}

unsigned nvmlDeviceResetGpuLockedClocks(ew_nvml_device gpu) {
    return store(gpu, "core", 0, "reset_fails");
}

unsigned nvmlDeviceSetMemoryLockedClocks(ew_nvml_device gpu, unsigned least, unsigned most) {
    return least != most ? INVALID_ARGUMENT : store(gpu, "memory", most, "set_fails");
}

unsigned nvmlDeviceResetMemoryLockedClocks(ew_nvml_device gpu) {
    return store(gpu, "memory", 0, "set_fails");
}

unsigned nvmlDeviceGetPowerManagementLimit(ew_nvml_device gpu, unsigned *milliwatts) {
    *milliwatts = number_of(gpu, "limit");
    return 0;
}

unsigned nvmlDeviceGetPowerManagementLimitConstraints(ew_nvml_device gpu, unsigned *least,
                                                      unsigned *most) {
    (void)gpu;
    *least = 100000;
    *most = 300000;
    return 0;
}

unsigned nvmlDeviceSetPowerManagementLimit(ew_nvml_device gpu, unsigned milliwatts) {
    return store(gpu, "limit", milliwatts, "set_fails");
}
