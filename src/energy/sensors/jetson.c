/* A Jetson's rails, as volts times amperes. The input rail is the total; a module that has none is
 * the sum of its rails. */
#include <stdio.h>
#include <string.h>

#include "energy/sensors/sensor.h"
#include "energy/sensors/sysfs.h"

enum { CHANNELS = 3 }; /* later ones are shunts and sums */

static int read_rail(ew_sensor *sensor, uint64_t *microwatts) {
    uint64_t millivolts = 0, milliamperes = 0;
    int cause = ew_sysfs_number(sensor->folder, sensor->second_file, &millivolts);
    cause = cause ? cause : ew_sysfs_number(sensor->folder, sensor->file, &milliamperes);
    if (!cause)
        *microwatts = millivolts * milliamperes;
    return cause;
}

static void add_rail(ew_sensors *sensors, ew_sensor *rail, const char *label) {
    bool input = !strcmp(label, "VDD_IN") || !strcmp(label, "POM_5V_IN") || !strcmp(label, "VIN");
    bool inner = !strcmp(label, "VDDQ_VDD2_1V8AO");
    unsigned parts = (strstr(label, "CPU") ? EW_PART_CPU : 0) |
                     (strstr(label, "GPU") ? EW_PART_GPU : 0) |
                     (strstr(label, "DDR") || strstr(label, "VIN_SYS") ? EW_PART_MEMORY : 0);
    parts |= !parts || strstr(label, "SYS") ? EW_PART_BOARD : 0;
    rail->report = (ew_sensor_report){.id = ew_sensors_text(sensors, "jetson:%s", label),
                                      .name = input ? "whole module" : "power rail",
                                      .parts = input ? EW_PART_ALL : parts,
                                      .sampled = true,
                                      .counted = !inner,
                                      .note = inner ? "inside VIN_SYS_5V0" : NULL};
    ew_sensors_add(sensors, rail);
}

static void add_chip(const char *folder, void *sensors) {
    char label[48], volts[32], amperes[32];
    ew_sensor rail = {.read = read_rail,
                      .per_unit = 1e6,
                      .folder = folder,
                      .file = amperes,
                      .second_file = volts};
    if (!ew_sysfs_says(folder, "name", "ina3221"))
        return;
    for (int channel = 1; channel <= CHANNELS; channel++) {
        snprintf(volts, sizeof volts, "in%d_label", channel);
        if (ew_sysfs_text(folder, volts, label, sizeof label) != 0 || !strcmp(label, "NC"))
            continue;
        snprintf(volts, sizeof volts, "in%d_input", channel);
        snprintf(amperes, sizeof amperes, "curr%d_input", channel);
        add_rail(sensors, &rail, label);
    }
}

/* Thor measures its input with a chip of its own. */
static void add_input(const char *folder, void *sensors) {
    ew_sensor rail = {
        .read = ew_sensor_read_file, .per_unit = 1e6, .folder = folder, .file = "power1_input"};
    if (ew_sysfs_says(folder, "name", "ina238"))
        add_rail(sensors, &rail, "VIN");
}

static void find(ew_sensors *sensors) {
    size_t first = sensors->count;
    ew_sysfs_each("class/hwmon", "hwmon", add_chip, sensors);
    /* Other boards use these chips for anything, but label no rail as a CPU's. */
    bool jetson = false;
    for (size_t i = first; i < sensors->count; i++)
        jetson |= sensors->list[i].report.parts & EW_PART_CPU;
    if (!jetson) {
        sensors->count = first;
        return;
    }
    ew_sysfs_each("class/hwmon", "hwmon", add_input, sensors);
    size_t input = first;
    while (input < sensors->count && sensors->list[input].report.parts != EW_PART_ALL)
        input++;
    bool has_input = input < sensors->count;
    for (size_t i = first; has_input && i < sensors->count; i++) {
        sensors->list[i].report.counted = i == input;
        sensors->list[i].report.note = i == input ? NULL : "inside the module's input";
    }
}

const ew_sensor_source ew_jetson_source = {.find = find};
