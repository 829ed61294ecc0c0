/* Asks each source for its sensors. */
#include <unistd.h>

#include "base/error.h"
#include "energy/sensors/nvml_api.h"
#include "energy/sensors/sensor.h"

/* The widest first: a sensor is not counted if an earlier source covers any of its parts. */
static const ew_sensor_source *const sources[] = {
    &ew_cray_source,       &ew_acpi_source,     &ew_jetson_source,        &ew_grace_module_source,
    &ew_grace_source,      &ew_powercap_source, &ew_powercap_mmio_source, &ew_perf_source,
    &ew_amd_energy_source, &ew_nvml_source,     &ew_hwmon_gpu_source,     NULL};

/* A card covers only itself, so it claims no other GPU. */
static unsigned claims_from(const ew_sensors *sensors, size_t first) {
    unsigned parts = 0;
    for (size_t i = first; i < sensors->count; i++) {
        const ew_sensor_report *report = &sensors->list[i].report;
        if (report->counted)
            parts |= report->parts & ~(report->pci_address ? EW_PART_GPU : 0U);
    }
    return parts;
}

static void ask_source(ew_sensors *sensors, const ew_sensor_source *source) {
    size_t first = sensors->count, earlier_gaps = sensors->gap_count, kept = 0;
    sensors->source = source;
    source->find(sensors);
    unsigned claims = claims_from(sensors, first);
    for (size_t i = 0; i < sensors->gap_count; i++)
        if (i >= earlier_gaps || sensors->gaps[i].parts & ~claims)
            sensors->gaps[kept++] = sensors->gaps[i];
    sensors->gap_count = kept;
    sensors->claimed |= claims;
}

ew_status ew_sensors_open(ew_sensors *sensors, bool load_drivers, ew_error *error) {
    for (const ew_sensor_source *const *source = sources; *source; source++)
        if (load_drivers || !(*source)->loads_driver)
            ask_source(sensors, *source);
    return sensors->out_of_memory ? EW_FAIL_MEMORY(error) : EW_OK;
}

void ew_sensors_close(ew_sensors *sensors, bool in_fork) {
    for (size_t i = 0; i < sensors->count; i++)
        if (sensors->list[i].descriptor)
            close(sensors->list[i].descriptor);
    if (sensors->nvml && !in_fork)
        ew_nvml_close(sensors->nvml);
    ew_arena_free(&sensors->memory);
}
