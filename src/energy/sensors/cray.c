/* Cray's counters, in whole joules. The node's holds all the others. */
#include "energy/sensors/sensor.h"
#include "energy/sensors/sysfs.h"

static const struct counter {
    const char *file, *name;
    unsigned parts;
} counters[] = {{"energy", "whole node", EW_PART_ALL},
                {"cpu_energy", "CPU sockets", EW_PART_CPU},
                {"memory_energy", "memory", EW_PART_MEMORY},
                {"accel_energy", "accelerator", EW_PART_GPU},
                {"accel0_energy", "accelerator 0", EW_PART_GPU},
                {"accel1_energy", "accelerator 1", EW_PART_GPU},
                {"accel2_energy", "accelerator 2", EW_PART_GPU},
                {"accel3_energy", "accelerator 3", EW_PART_GPU},
                {0}};

/* The counters begin again when their controller restarts, which changes `startup`. */
static int read_counter(ew_sensor *sensor, uint64_t *count) {
    int cause = ew_sensor_read_file(sensor, count);
    uint64_t startup = sensor->epoch;
    ew_sysfs_number(sensor->folder, "startup", &startup);
    sensor->faults += startup != sensor->epoch;
    sensor->epoch = startup;
    return cause;
}

static void find(ew_sensors *sensors) {
    char folder[PATH_MAX];
    if (!ew_sysfs_has(ew_sysfs_path(folder, "cray/pm_counters"), "energy"))
        return;
    uint64_t hertz = 0;
    ew_sysfs_number(folder, "raw_scan_hz", &hertz);
    for (const struct counter *known = counters; known->file; known++) {
        bool node = known == counters;
        ew_sensor sensor = {.report = {.id = ew_sensors_text(sensors, "cray:%s", known->file),
                                       .name = known->name,
                                       .parts = known->parts,
                                       .counted = node,
                                       .note = node ? NULL : "inside the node",
                                       .tick_seconds = hertz ? 1 / (double)hertz : 0},
                            .read = read_counter,
                            .per_unit = 1,
                            .folder = folder,
                            .file = known->file};
        ew_sensors_add(sensors, &sensor);
    }
}

const ew_sensor_source ew_cray_source = {.find = find};
