/* AMD's and Intel's GPUs, and AMD's sockets under the amd_energy driver. */
#include <stdio.h>
#include <string.h>

#include "energy/sensors/cards.h"
#include "energy/sensors/sensor.h"
#include "energy/sensors/sysfs.h"

static int read_unless_asleep(ew_sensor *sensor, uint64_t *count) {
    if (!ew_chip_is_asleep(sensor->folder))
        return ew_sensor_read_file(sensor, count);
    *count = 0;
    return 0;
}

static void add_amd_card(ew_sensors *sensors, const ew_amd_card *card) {
    char chips[PATH_MAX], folder[PATH_MAX];
    bool counted = card->visible || card->apu;
    ew_sensor sensor = {.report = {.id = ew_sensors_text(sensors, "%s", card->id),
                                   .name = card->apu ? "AMD APU" : "AMD GPU",
                                   .pci_address = ew_sensors_text(sensors, "%s", card->pci_address),
                                   .parts = EW_PART_GPU | (card->apu ? EW_PART_CPU : 0),
                                   .sampled = true,
                                   .counted = counted,
                                   .note = counted ? NULL : "this process may not use the card"},
                        .read = read_unless_asleep,
                        .per_unit = 1e6,
                        .folder =
                            ew_sysfs_join(folder, ew_sysfs_path(chips, "class/hwmon"), card->chip),
                        .file = "power1_average"};
    uint64_t count;
    if (!ew_sysfs_has(folder, sensor.file) || sensor.read(&sensor, &count) != 0)
        sensor.file = "power1_input";
    ew_sensors_add(sensors, &sensor);
}

/* Chips named i915_gtN are parts of the card, as is xe's second counter if it has a first. */
static void add_intel_card(const char *folder, void *context) {
    ew_sensors *sensors = context;
    char driver[32], address[EW_PCI_ADDRESS];
    ew_sysfs_text(folder, "name", driver, sizeof driver);
    if (strcmp(driver, "xe") != 0 && strcmp(driver, "i915") != 0)
        return;
    ew_chip_pci_address(folder, address);
    ew_sensor sensor = {
        .report = {.id = ew_sensors_text(sensors, "%s:%s", driver, strrchr(folder, '/') + 1),
                   .name = "Intel GPU",
                   .pci_address = ew_sensors_text(sensors, "%s", address),
                   .parts = EW_PART_GPU,
                   .counted = true},
        .read = ew_sensor_read_file,
        .per_unit = 1e6,
        .folder = folder,
        .file = ew_sysfs_has(folder, "energy1_input") ? "energy1_input" : "energy2_input"};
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
    ew_amd_cards cards;
    ew_amd_cards_find(&cards);
    for (size_t i = 0; i < cards.count; i++)
        add_amd_card(sensors, &cards.list[i]);
    ew_sysfs_each("class/hwmon", "hwmon", add_intel_card, sensors);
}

static void find_sockets(ew_sensors *sensors) {
    ew_sysfs_each("class/hwmon", "hwmon", add_sockets, sensors);
}

const ew_sensor_source ew_hwmon_gpu_source = {.find = find_gpus};
const ew_sensor_source ew_amd_energy_source = {.find = find_sockets};
