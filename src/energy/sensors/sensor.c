#include "energy/sensors/sensor.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/external/library.h"
#include "energy/sensors/sysfs.h"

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
