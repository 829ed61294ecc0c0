/* RAPL through perf_event, which may be allowed where powercap is not. The kernel folds the wraps.
 */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "energy/sensors/sensor.h"
#include "energy/sensors/sysfs.h"

static const char UNIT[] = "bus/event_source/devices/power";
/* The kernel's scale for every event. Its .scale file says the same, with a decimal point that
 * strtod would misread in some of a host program's locales. */
static const double COUNTS_PER_JOULE = 0x1p32;

static int read_count(ew_sensor *sensor, uint64_t *count) {
    return read(sensor->descriptor, count, sizeof *count) == sizeof *count ? 0 : EIO;
}

static void add_counter(ew_sensors *sensors, const struct perf_event_attr *event,
                        const char *domain, unsigned cpu) {
    ew_sensor counter = {.read = read_count, .per_unit = COUNTS_PER_JOULE};
    if (!ew_rapl_describe(domain, &counter.report) || counter.report.parts & sensors->claimed)
        return;
    counter.report.id = ew_sensors_text(sensors, "perf:%s@%u", domain, cpu);
    counter.descriptor =
        (int)syscall(SYS_perf_event_open, event, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (counter.descriptor >= 0 && !ew_sensors_add(sensors, &counter))
        close(counter.descriptor);
}

/* `seen` has a bit for each socket so far. */
static bool is_first_of_socket(unsigned cpu, uint64_t *seen) {
    char name[96];
    uint64_t socket, before = *seen;
    snprintf(name, sizeof name, "devices/system/cpu/cpu%u/topology/physical_package_id", cpu);
    if (ew_sysfs_number(ew_sysfs_root(), name, &socket) != 0 || socket >= 64)
        return true;
    *seen |= (uint64_t)1 << socket;
    return *seen != before;
}

static void add_event(const char *path, void *context) {
    const char *domain = strrchr(path, '-') + 1;
    char unit[PATH_MAX], name[64], text[256];
    uint64_t type;
    unsigned code;
    snprintf(name, sizeof name, "events%s", strrchr(path, '/'));
    ew_sysfs_text(ew_sysfs_path(unit, UNIT), name, text, sizeof text);
    if (sscanf(text, "event=%x", &code) != 1 || ew_sysfs_number(unit, "type", &type) != 0)
        return;
    struct perf_event_attr event = {.type = (uint32_t)type, .size = sizeof event, .config = code};
    /* The mask has a CPU for each die or socket. Only Intel's dies have counters of their own. */
    ew_sysfs_text(unit, "cpumask", text, sizeof text);
    bool each_die = ew_read_cpu_vendor() == EW_VENDOR_OTHER;
    uint64_t seen = 0;
    const char *cpus = text;
    for (unsigned cpu, last; ew_sysfs_next_cpus(&cpus, &cpu, &last);)
        for (; cpu <= last; cpu++)
            if (each_die || is_first_of_socket(cpu, &seen))
                add_counter(context, &event, domain, cpu);
}

static void find(ew_sensors *sensors) {
    ew_sysfs_each("bus/event_source/devices/power/events", "energy-", add_event, sensors);
}

const ew_sensor_source ew_perf_source = {.find = find, .second_view = true};
