/* AMD's and Intel's GPUs, and AMD's sockets under the amd_energy driver. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "energy/sensors/sensor.h"
#include "energy/sensors/sysfs.h"

/* Where the device link leads to no PCI function, the address is that of no device. */
static const char *pci_address(ew_sensors *sensors, const char *folder) {
    char link[PATH_MAX], device[PATH_MAX];
    unsigned domain = 0, bus = 0, slot = 0;
    if (realpath(ew_sysfs_join(link, folder, "device"), device))
        sscanf(strrchr(device, '/'), "/%x:%x:%x", &domain, &bus, &slot);
    return ew_sensors_text(sensors, "%04x:%02x:%02x", domain, bus, slot);
}

/* Reading the power would wake a sleeping card, and keep it awake. */
static int read_unless_asleep(ew_sensor *sensor, uint64_t *count) {
    if (!ew_sysfs_says(sensor->folder, "device/power/runtime_status", "suspended"))
        return ew_sensor_read_file(sensor, count);
    *count = 0;
    return 0;
}

static void describe_amd_gpu(ew_sensor *sensor) {
    /* Only an APU has the north bridge's voltage, and its power holds the CPU's. */
    bool apu = ew_sysfs_says(sensor->folder, "in1_label", "vddnb");
    sensor->report.name = apu ? "AMD APU" : "AMD GPU";
    sensor->report.parts |= apu ? EW_PART_CPU : 0;
    sensor->report.sampled = true;
    sensor->read = read_unless_asleep;
    sensor->file = "power1_average";
    uint64_t count;
    if (!ew_sysfs_has(sensor->folder, sensor->file) || sensor->read(sensor, &count) != 0)
        sensor->file = "power1_input";
}

/* Chips named i915_gtN are parts of the card, as is xe's second counter if it has a first. */
static void add_gpu(const char *folder, void *context) {
    ew_sensors *sensors = context;
    char driver[32];
    ew_sysfs_text(folder, "name", driver, sizeof driver);
    ew_sensor sensor = {.report = {.name = "Intel GPU", .parts = EW_PART_GPU, .counted = true},
                        .read = ew_sensor_read_file,
                        .per_unit = 1e6,
                        .folder = folder,
                        .file = "energy1_input"};
    if (strcmp(driver, "amdgpu") == 0)
        describe_amd_gpu(&sensor);
    else if (strcmp(driver, "xe") != 0 && strcmp(driver, "i915") != 0)
        return;
    else if (!ew_sysfs_has(folder, sensor.file))
        sensor.file = "energy2_input";
    sensor.report.id = ew_sensors_text(sensors, "%s:%s", driver, strrchr(folder, '/') + 1);
    sensor.report.pci_address = pci_address(sensors, folder);
    ew_sensors_add(sensors, &sensor);
}

/* The channels are Ecore000 and on, which are inside Esocket0 and on. */
static void add_sockets(const char *folder, void *context) {
    if (!ew_sysfs_says(folder, "name", "amd_energy"))
        return;
    char file[32], label[32];
    for (int channel = 1;; channel++) {
        snprintf(file, sizeof file, "energy%d_label", channel);
        if (ew_sysfs_text(folder, file, label, sizeof label) != 0)
            return;
        if (strncmp(label, "Esocket", strlen("Esocket")) != 0)
            continue;
        snprintf(file, sizeof file, "energy%d_input", channel);
        ew_sensor sensor = {
            .read = ew_sensor_read_file, .per_unit = 1e6, .folder = folder, .file = file};
        ew_rapl_describe("package", &sensor.report);
        sensor.report.id = ew_sensors_text(context, "amd_energy:%s", label);
        ew_sensors_add(context, &sensor);
    }
}

static void find_gpus(ew_sensors *sensors) {
    ew_sysfs_each("class/hwmon", "hwmon", add_gpu, sensors);
}

static void find_sockets(ew_sensors *sensors) {
    ew_sysfs_each("class/hwmon", "hwmon", add_sockets, sensors);
}

const ew_sensor_source ew_hwmon_gpu_source = {.find = find_gpus};
const ew_sensor_source ew_amd_energy_source = {.find = find_sockets};
