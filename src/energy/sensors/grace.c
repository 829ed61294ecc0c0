/* NVIDIA Grace's power meters, each of which a label names. They give watts, averaged over 50 ms.
 */
#include <string.h>

#include "energy/sensors/sensor.h"
#include "energy/sensors/sysfs.h"

typedef struct meter_kind {
    const char *label, *id, *name;
    unsigned parts;
    const char *note;
} meter_kind;

static const meter_kind modules[] = {{"Module Power Socket ", "module",
                                      "Grace, its memory and its GPU",
                                      EW_PART_CPU | EW_PART_MEMORY | EW_PART_GPU, NULL},
                                     {0}};

static const meter_kind sockets[] = {
    {"Grace Power Socket ", "socket", "Grace and its memory", EW_PART_CPU | EW_PART_MEMORY, NULL},
    {"CPU Power Socket ", "cpu", "CPU rail", EW_PART_CPU, "inside the socket"},
    {"SysIO Power Socket ", "sysio", "I/O rail", EW_PART_CPU, "inside the socket"},
    {0}};

static void add_meter(ew_sensors *sensors, const char *folder, const meter_kind *kinds) {
    char label[64];
    ew_sysfs_text(folder, "device/power1_oem_info", label, sizeof label);
    for (const meter_kind *kind = kinds; kind->label; kind++) {
        size_t length = strlen(kind->label);
        if (strncmp(label, kind->label, length) != 0)
            continue;
        ew_sensor sensor = {
            .report = {.id = ew_sensors_text(sensors, "grace:%s-%s", kind->id, label + length),
                       .name = kind->name,
                       .parts = kind->parts,
                       .sampled = true,
                       .counted = !kind->note,
                       .note = kind->note,
                       .tick_seconds = 0.05},
            .read = ew_sensor_read_file,
            .per_unit = 1e6,
            .folder = folder,
            .file = "device/power1_average"};
        ew_sensors_add(sensors, &sensor);
    }
}

static void add_module(const char *folder, void *sensors) {
    add_meter(sensors, folder, modules);
}

static void add_socket(const char *folder, void *sensors) {
    add_meter(sensors, folder, sockets);
}

static void find_modules(ew_sensors *sensors) {
    ew_sysfs_each("class/hwmon", "hwmon", add_module, sensors);
}

static void find_sockets(ew_sensors *sensors) {
    ew_sysfs_each("class/hwmon", "hwmon", add_socket, sensors);
}

const ew_sensor_source ew_grace_module_source = {.find = find_modules};
const ew_sensor_source ew_grace_source = {.find = find_sockets};
