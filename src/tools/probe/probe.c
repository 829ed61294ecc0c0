#include "tools/probe/probe.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "runtime/device_list.h"

/* The model's cache is the last, which is known only if main memory was reached. */
ew_measured ew_probe_for_model(const ew_probe *probe) {
    ew_probe_cache last = {0};
    if (probe->memory_latency_ns > 0 && probe->cache_count)
        last = probe->caches[probe->cache_count - 1];
    return (ew_measured){.hertz = probe->hertz,
                         .fma_rate = probe->rates.double_fma_per_second,
                         .cache_bytes = (double)last.bytes,
                         .cache_rate = last.bytes_per_second,
                         .memory_rate = probe->rates.memory_bytes_per_second,
                         .shared_latency = 1e-9 * probe->shared.latency_ns,
                         .cache_latency = 1e-9 * last.latency_ns,
                         .memory_latency = 1e-9 * probe->memory_latency_ns,
                         .launch_latency = 1e-9 * probe->launch_ns};
}

/* `info` is NULL for the CPU. */
static ew_status probe_one(const ew_probe_options *options, const ew_device_info *info,
                           ew_probe *probe) {
    snprintf(probe->id, sizeof probe->id, "%s", info ? info->id : "cpu");
    if (options->starting)
        options->starting(probe->id, options->context);
    double started = ew_clock_seconds();
    ew_status status = info ? ew_probe_device(options, info, probe, &probe->failure)
                            : ew_probe_cpu(options, probe, &probe->failure);
    probe->seconds = ew_clock_seconds() - started;
    if (status == EW_OK && info && options->save)
        probe->saved = ew_measured_save(info, ew_probe_for_model(probe), &probe->unsaved) == EW_OK;
    return status;
}

static ew_status check_options(const ew_probe_options *options, ew_error *error) {
    if (options->mebibytes > EW_PROBE_MOST_MEBIBYTES)
        return EW_FAIL(error, EW_BAD_INPUT, "--largest is in MiB, and takes at most %d; it has %u",
                       EW_PROBE_MOST_MEBIBYTES, options->mebibytes);
    return options->threads < 0 ? EW_FAIL(error, EW_BAD_INPUT, "--threads must not be negative")
                                : EW_OK;
}

ew_status ew_probe_run(const ew_probe_options *options, ew_probe **probes, size_t *count,
                       ew_error *error) {
    *probes = NULL;
    *count = 0;
    static const ew_probe_options defaults;
    options = options ? options : &defaults;
    ew_device_list list;
    EW_TRY(check_options(options, error));
    EW_TRY(ew_device_list_read(&(ew_runtime_options){.devices = options->devices}, &list, error));
    if (list.automatic)
        list.count = ew_devices_for_auto(list.devices);
    size_t cpus = list.automatic || list.cpu, total = cpus + list.count;
    ew_probe *made = ew_allocate(total, sizeof *made);
    if (!made)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < total; i++) {
        if (probe_one(options, i < cpus ? NULL : &list.devices[i - cpus], &made[i]) != EW_BAD_INPUT)
            continue;
        ew_error_format(error, "%s", made[i].failure.message);
        free(made);
        return EW_BAD_INPUT;
    }
    *probes = made;
    *count = total;
    return EW_OK;
}

void ew_probe_free(ew_probe *probes) {
    free(probes);
}
