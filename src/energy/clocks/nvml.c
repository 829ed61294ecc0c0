/* An NVIDIA GPU's locked clocks and power limit. NVML cannot read a lock, so restoring one resets
 * it. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "energy/clocks/state.h"

enum { STEP_MILLIWATTS = 5000 };

static ew_status check(unsigned result, const char *action, const char *gpu, ew_error *error) {
    if (result == EW_NVML_SUCCESS)
        return EW_OK;
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot %s of %s: %s", action, gpu,
                   ew_nvml_explain(result));
}

static unsigned read_limit(const ew_nvml *nvml, ew_nvml_device gpu) {
    unsigned milliwatts;
    return EW_NVML_CALL(nvml, nvmlDeviceGetPowerManagementLimit, gpu, &milliwatts) ? 0 : milliwatts;
}

/* Every setting needs the same privilege, and setting the limit in force changes nothing. */
static ew_status probe(const ew_clocks *clocks, const ew_clock *clock, ew_error *error) {
    const ew_nvml *nvml = &clocks->nvml;
    unsigned limit = read_limit(nvml, clock->gpu->handle);
    if (!limit || EW_NVML_CALL(nvml, nvmlDeviceSetPowerManagementLimit, clock->gpu->handle,
                               limit) != EW_NVML_ERROR_NO_PERMISSION)
        return EW_OK;
    return check(EW_NVML_ERROR_NO_PERMISSION, "change the settings", clock->gpu->id, error);
}

static ew_status apply(const void *context, ew_error *error) {
    const ew_clock_request *request = context;
    const ew_nvml *nvml = &request->clocks->nvml;
    const ew_clock *clock = request->clock;
    double level = request->level;
    ew_nvml_device gpu = clock->gpu->handle;
    unsigned megahertz = (unsigned)level, milliwatts = (unsigned)round(level * 1000);
    if (clock->kind == EW_CLOCK_GPU_CORE)
        return check(EW_NVML_CALL(nvml, nvmlDeviceSetGpuLockedClocks, gpu, megahertz, megahertz),
                     "lock the core clock", clock->gpu->id, error);
    /* Hopper has only a deferred lock, which waits for a reset and so cannot serve one run. */
    if (clock->kind == EW_CLOCK_GPU_MEMORY)
        return check(EW_NVML_CALL(nvml, nvmlDeviceSetMemoryLockedClocks, gpu, megahertz, megahertz),
                     "lock the memory clock", clock->gpu->id, error);
    return check(EW_NVML_CALL(nvml, nvmlDeviceSetPowerManagementLimit, gpu, milliwatts),
                 "set the power limit", clock->gpu->id, error);
}

static double observe(const ew_clocks *clocks, const ew_clock *clock) {
    const ew_nvml *nvml = &clocks->nvml;
    if (clock->kind == EW_CLOCK_POWER_LIMIT) {
        unsigned limit = read_limit(nvml, clock->gpu->handle);
        return limit ? limit / 1000.0 : NAN;
    }
    unsigned type = clock->kind == EW_CLOCK_GPU_CORE ? EW_NVML_CLOCK_GRAPHICS : EW_NVML_CLOCK_MEM;
    unsigned megahertz;
    return EW_NVML_CALL(nvml, nvmlDeviceGetClockInfo, clock->gpu->handle, type, &megahertz)
               ? NAN
               : (double)megahertz;
}

static ew_status set(ew_clocks *clocks, const ew_clock *clock, double level, double *accepted,
                     ew_error *error) {
    ew_saved saved = {.kind = EW_SAVED_CORE_LOCK + (clock->kind - EW_CLOCK_GPU_CORE)};
    memcpy(saved.text, clock->gpu->uuid, sizeof saved.text);
    if (clock->kind == EW_CLOCK_POWER_LIMIT &&
        !(saved.high = read_limit(&clocks->nvml, clock->gpu->handle)))
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot read the power limit of %s", clock->gpu->id);
    ew_status status = ew_journal_change(&clocks->journal, &saved, apply,
                                         &(ew_clock_request){clocks, clock, level}, error);
    *accepted = observe(clocks, clock);
    return status;
}

ew_status ew_nvml_restore(const ew_nvml *nvml, const ew_saved *saved, ew_error *error) {
    const char *uuid = saved->text;
    ew_nvml_device gpu;
    EW_TRY(check(nvml->started ? EW_NVML_CALL(nvml, nvmlDeviceGetHandleByUUID, uuid, &gpu)
                               : EW_NVML_ERROR_DRIVER_NOT_LOADED,
                 "restore the settings", uuid, error));
    if (saved->kind == EW_SAVED_CORE_LOCK)
        return check(EW_NVML_CALL(nvml, nvmlDeviceResetGpuLockedClocks, gpu),
                     "unlock the core clock", uuid, error);
    if (saved->kind == EW_SAVED_MEMORY_LOCK)
        return check(EW_NVML_CALL(nvml, nvmlDeviceResetMemoryLockedClocks, gpu),
                     "unlock the memory clock", uuid, error);
    EW_TRY(check(EW_NVML_CALL(nvml, nvmlDeviceSetPowerManagementLimit, gpu, saved->high),
                 "restore the power limit", uuid, error));
    if (read_limit(nvml, gpu) == saved->high)
        return EW_OK;
    return EW_FAIL(error, EW_SYSTEM_ERROR, "%s ignored its old power limit", uuid);
}

/* The core's levels are those that go with the fastest memory. */
static void list_clocks(const ew_nvml *nvml, ew_clock *clock) {
    unsigned levels[EW_MOST_CLOCK_LEVELS], count = EW_MOST_CLOCK_LEVELS, fastest = 0;
    ew_nvml_device gpu = clock->gpu->handle;
    if (EW_NVML_CALL(nvml, nvmlDeviceGetSupportedMemoryClocks, gpu, &count, levels))
        return;
    if (clock->kind == EW_CLOCK_GPU_CORE) {
        for (unsigned i = 0; i < count; i++)
            fastest = levels[i] > fastest ? levels[i] : fastest;
        count = EW_MOST_CLOCK_LEVELS;
        if (EW_NVML_CALL(nvml, nvmlDeviceGetSupportedGraphicsClocks, gpu, fastest, &count, levels))
            return;
    }
    for (unsigned i = 0; i < count; i++)
        ew_clock_add_level(clock, levels[i]);
}

static void list_limits(const ew_nvml *nvml, ew_clock *clock) {
    ew_nvml_device gpu = clock->gpu->handle;
    unsigned least, most, limit = read_limit(nvml, gpu);
    if (!limit ||
        EW_NVML_CALL(nvml, nvmlDeviceGetPowerManagementLimitConstraints, gpu, &least, &most))
        return;
    ew_clock_add_level(clock, limit / 1000.0);
    for (unsigned level = least ? least : STEP_MILLIWATTS; level < limit; level += STEP_MILLIWATTS)
        ew_clock_add_level(clock, level / 1000.0);
}

void ew_nvml_clocks_find(ew_clocks *clocks) {
    static const ew_clock_driver driver = {.probe = probe, .set = set, .observe = observe};
    const ew_nvml *nvml = &clocks->nvml;
    for (const ew_nvml_gpu *gpu = nvml->gpus; gpu < nvml->gpus + nvml->count; gpu++) {
        for (ew_clock_kind kind = EW_CLOCK_GPU_CORE;
             gpu->visible && *gpu->uuid && kind < EW_CLOCK_KINDS; kind++) {
            ew_clock *clock = &clocks->list[clocks->count];
            *clock = (ew_clock){.driver = &driver,
                                .kind = kind,
                                .device = gpu->id,
                                .pci_address = gpu->pci_address,
                                .gpu = gpu};
            (kind == EW_CLOCK_POWER_LIMIT ? list_limits : list_clocks)(nvml, clock);
            if (gpu->shared)
                ew_error_format(&clock->refusal, "%s may serve others: %s", gpu->id, gpu->shared);
            clocks->count += clock->level_count > 0;
        }
    }
}
