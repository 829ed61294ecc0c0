/* The power meter that a server's firmware offers through ACPI. It sees the whole node. */
#include <string.h>

#include "energy/sensors/sensor.h"
#include "energy/sensors/sysfs.h"

/* Some firmware averages over minutes, which says nothing of one run. */
enum { USUAL_MILLISECONDS = 1000, MOST_MILLISECONDS = 2000 };

/* A meter that would spoil the total leaves it to the sensors of the parts. */
static const char *find_objection(const ew_sensors *sensors, ew_sensor *sensor,
                                  uint64_t milliseconds) {
    uint64_t microwatts = 0;
    if (sensor->read(sensor, &microwatts) != 0 || microwatts == 0 ||
        !ew_sensor_is_possible(sensor, microwatts))
        return "the firmware gives no reading";
    if (milliseconds > MOST_MILLISECONDS)
        return "it averages over too long a time; lower power1_average_interval";
    for (size_t i = 0; i < sensors->count; i++)
        if (sensors->list[i].report.counted)
            return "it may overlap a sensor above";
    return NULL;
}

static void add_meter(const char *folder, void *context) {
    ew_sensors *sensors = context;
    char label[64];
    ew_sysfs_text(folder, "device/power1_oem_info", label, sizeof label);
    /* Grace has such a meter for each part of a socket. */
    if (!(ew_sysfs_says(folder, "name", "power_meter") ||
          ew_sysfs_says(folder, "device/name", "power_meter")) ||
        strstr(label, " Socket "))
        return;
    bool in_device = ew_sysfs_has(folder, "device/power1_average");
    uint64_t milliseconds = USUAL_MILLISECONDS;
    ew_sysfs_number(folder,
                    in_device ? "device/power1_average_interval" : "power1_average_interval",
                    &milliseconds);
    ew_sensor sensor = {
        .report = {.id = ew_sensors_text(sensors, "acpi:%s", strrchr(folder, '/') + 1),
                   .name = "whole node",
                   .parts = EW_PART_ALL,
                   .sampled = true,
                   .tick_seconds = (double)milliseconds / 1000},
        .read = ew_sensor_read_file,
        .per_unit = 1e6,
        .folder = folder,
        .file = in_device ? "device/power1_average" : "power1_average"};
    sensor.report.note = find_objection(sensors, &sensor, milliseconds);
    sensor.report.counted = !sensor.report.note;
    ew_sensors_add(sensors, &sensor);
}

static void find(ew_sensors *sensors) {
    ew_sysfs_each("class/hwmon", "hwmon", add_meter, sensors);
}

const ew_sensor_source ew_acpi_source = {.find = find};
