#include "energy/sensors/sensor.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/external/library.h"
#include "energy/sensors/nvml_api.h"
#include "energy/sensors/sysfs.h"

/* The widest first: a sensor is not counted if an earlier source covers any of its parts. */
static const ew_sensor_source *const sources[] = {&ew_cray_source,
                                                  &ew_jetson_source,
                                                  &ew_grace_module_source,
                                                  &ew_grace_source,
                                                  &ew_powercap_source,
                                                  &ew_powercap_mmio_source,
                                                  &ew_perf_source,
                                                  &ew_amd_energy_source,
                                                  &ew_nvml_source,
                                                  &ew_hwmon_gpu_source,
                                                  NULL};

static const char *keep(ew_sensors *sensors, const char *text) {
    char *kept = text ? ew_arena_format(&sensors->memory, "%s", text) : NULL;
    sensors->out_of_memory |= text && !kept;
    return kept;
}

const char *ew_sensors_text(ew_sensors *sensors, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    const char *kept = keep(sensors, ew_make_printable(line));
    return kept ? kept : "";
}

void ew_sensors_add_gap(ew_sensors *sensors, const char *id, unsigned parts, const char *reason) {
    if (sensors->gap_count < EW_MOST_SENSORS && !sensors->source->second_view &&
        parts & ~sensors->claimed)
        sensors->gaps[sensors->gap_count++] =
            (ew_sensor_gap){.id = id, .parts = parts, .reason = reason};
}

static const char *explain(ew_sensors *sensors, const ew_sensor *sensor, int cause) {
    if (!sensor->file)
        return "it gives no reading";
    const char *cure = sensor->report.parts & EW_PART_GPU || !sensor->range
                           ? "run as root, or have a udev rule let your group read it"
                           : "run as root, have a udev rule let your group read it, or set "
                             "kernel.perf_event_paranoid to 0";
    return ew_sensors_text(sensors, "cannot read %s/%s: %s; %s", sensor->folder, sensor->file,
                           strerror(cause), cure);
}

bool ew_sensors_add(ew_sensors *sensors, ew_sensor *sensor) {
    ew_sensor_report *report = &sensor->report;
    bool overlaps = report->parts & sensors->claimed;
    if (overlaps && sensors->source->second_view)
        return false;
    if (overlaps && report->counted) {
        report->counted = false;
        report->note = "it overlaps a sensor above";
    }
    int cause = sensor->read(sensor, &sensor->last);
    if (cause || sensors->count == EW_MOST_SENSORS) {
        if (report->counted)
            ew_sensors_add_gap(sensors, report->id, report->parts,
                               cause ? explain(sensors, sensor, cause) : "too many sensors");
        return false;
    }
    ew_sensor *added = &sensors->list[sensors->count++];
    *added = *sensor;
    added->folder = keep(sensors, sensor->folder);
    added->file = keep(sensors, sensor->file);
    added->second_file = keep(sensors, sensor->second_file);
    return true;
}

int ew_sensor_read_file(ew_sensor *sensor, uint64_t *count) {
    return ew_sysfs_number(sensor->folder, sensor->file, count);
}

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
