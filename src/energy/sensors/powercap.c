/* RAPL through /sys/class/powercap, which lists every zone as VIEW:PARENT or VIEW:PARENT:CHILD. */
#include <stdio.h>
#include <string.h>

#include "energy/sensors/sensor.h"
#include "energy/sensors/sysfs.h"

static const struct domain {
    const char *zone, *event, *name;
    unsigned parts;
    const char *note; /* why it is not counted */
} domains[] = {
    {"package", "pkg", "CPU socket", EW_PART_CPU, NULL},
    {"dram", "ram", "memory", EW_PART_MEMORY, NULL},
    {"core", "cores", "CPU cores", EW_PART_CPU, "inside the socket"},
    {"uncore", "gpu", "integrated GPU", EW_PART_CPU, "inside the socket"},
    {"psys", "psys", "platform", EW_PART_ALL, "holds the socket, and whatever the board adds"},
    {0}};

bool ew_rapl_describe(const char *domain, ew_sensor_report *report) {
    for (const struct domain *known = domains; known->zone; known++) {
        if (strncmp(domain, known->zone, strlen(known->zone)) == 0 ||
            strcmp(domain, known->event) == 0) {
            *report = (ew_sensor_report){.name = known->name,
                                         .parts = known->parts,
                                         .counted = !known->note,
                                         .note = known->note,
                                         .tick_seconds = 0.001};
            return true;
        }
    }
    return false;
}

/* The kernel numbers AMD 2, and Hygon, whose cores are AMD's, 9. */
ew_cpu_vendor ew_read_cpu_vendor(void) {
    char text[32];
    unsigned number;
    ew_sysfs_text(ew_sysfs_root(), "devices/system/cpu/modalias", text, sizeof text);
    if (sscanf(text, "cpu:type:x86,ven%4x", &number) != 1)
        return EW_VENDOR_UNKNOWN;
    return number == 2 || number == 9 ? EW_VENDOR_AMD : EW_VENDOR_OTHER;
}

/* Some kernels show an AMD socket's one counter as a zone for each die. */
static bool mirrors_first_die(const ew_sensors *sensors, ew_sensor *zone) {
    const char *id = zone->report.id, *die = strstr(id, "-die-");
    for (size_t i = 0; die && !strchr(die, '/') && i < sensors->count; i++) {
        const ew_sensor *first = &sensors->list[i];
        if (strncmp(first->report.id, id, (size_t)(die - id) + strlen("-die-")) != 0)
            continue;
        ew_cpu_vendor maker = ew_read_cpu_vendor();
        uint64_t count;
        return maker == EW_VENDOR_UNKNOWN ? zone->read(zone, &count) == 0 && count == first->last
                                          : maker == EW_VENDOR_AMD;
    }
    return false;
}

/* Children's names repeat on every socket, so the id holds the parent's too. */
static const char *make_id(ew_sensors *sensors, const char *folder, const char *name) {
    const char *entry = strrchr(folder, '/'), *colon = strrchr(entry, ':');
    char parent[PATH_MAX], parent_name[64];
    if (colon == strchr(entry, ':'))
        return ew_sensors_text(sensors, "powercap:%s", name);
    snprintf(parent, sizeof parent, "%.*s", (int)(colon - folder), folder);
    ew_sysfs_text(parent, "name", parent_name, sizeof parent_name);
    return ew_sensors_text(sensors, "powercap:%s/%s", parent_name, name);
}

static void add_zone(const char *folder, void *context) {
    ew_sensors *sensors = context;
    char name[64];
    ew_sensor zone = {
        .read = ew_sensor_read_file, .per_unit = 1e6, .folder = folder, .file = "energy_uj"};
    ew_sysfs_text(folder, "name", name, sizeof name);
    /* AMD's core zone is one core's. */
    if (!ew_rapl_describe(name, &zone.report) ||
        (strcmp(name, "core") == 0 && ew_read_cpu_vendor() == EW_VENDOR_AMD))
        return;
    zone.report.id = make_id(sensors, folder, name);
    ew_sysfs_number(folder, "max_energy_range_uj", &zone.range);
    if (mirrors_first_die(sensors, &zone)) {
        zone.report.counted = false;
        zone.report.note = "the same counter as the socket's first die";
    }
    ew_sensors_add(sensors, &zone);
}

static void find(ew_sensors *sensors) {
    size_t before = sensors->count + sensors->gap_count;
    ew_sysfs_each("class/powercap", "intel-rapl:", add_zone, sensors);
    if (sensors->count + sensors->gap_count == before)
        ew_sensors_add_gap(sensors, "powercap", EW_PART_CPU,
                           "no RAPL zone is in /sys/class/powercap; on Intel or AMD, try 'sudo "
                           "modprobe intel_rapl_msr'. Virtual machines and containers mostly hide "
                           "it, so measure on the host");
}

static void find_mmio(ew_sensors *sensors) {
    ew_sysfs_each("class/powercap", "intel-rapl-mmio:", add_zone, sensors);
}

const ew_sensor_source ew_powercap_source = {.find = find};
const ew_sensor_source ew_powercap_mmio_source = {.find = find_mmio, .second_view = true};
