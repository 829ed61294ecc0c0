/* The machine's sensors. Each source finds its own, and says which of them overlap each other;
 * sources.c sees to overlaps between sources. */
#ifndef EW_ENERGY_SENSORS_SENSOR_H
#define EW_ENERGY_SENSORS_SENSOR_H

#include "base/arena.h"
#include "evowatt/meter.h"

typedef struct ew_sensor ew_sensor;
typedef struct ew_sensors ew_sensors;

struct ew_sensor {
    ew_sensor_report report;
    int (*read)(ew_sensor *sensor, uint64_t *count); /* 0, or an errno value */
    double per_unit;                                 /* counts in a joule, or in a watt */
    uint64_t range;                                  /* where the counter wraps; 0 if it must not */

    /* For `read`. */
    const char *folder, *file, *second_file;
    const void *driver;
    void *device;
    int descriptor; /* closed with the sensor, unless 0 */
    uint64_t epoch;

    /* Since the start. */
    uint64_t last;
    double counts, read_at, polled_at;
    uint32_t faults;
    bool unknown; /* no possible reading has come yet */
};

typedef struct ew_sensor_source {
    void (*find)(ew_sensors *sensors);
    bool loads_driver;
    bool second_view; /* of counters that an earlier source shows: it only fills that one's gaps */
} ew_sensor_source;

extern const ew_sensor_source ew_cray_source, ew_acpi_source, ew_jetson_source,
    ew_grace_module_source, ew_grace_source, ew_powercap_source, ew_powercap_mmio_source,
    ew_perf_source, ew_amd_energy_source, ew_nvml_source, ew_hwmon_gpu_source;

struct ew_sensors {
    ew_sensor list[EW_MOST_SENSORS];
    ew_sensor_gap gaps[EW_MOST_SENSORS];
    size_t count, gap_count;
    struct ew_nvml *nvml;
    ew_arena memory;

    /* While finding. */
    const ew_sensor_source *source;
    unsigned claimed; /* parts that earlier sources cover */
    bool out_of_memory;
};

/* Takes a zeroed set. Close it after a failure too. */
ew_status ew_sensors_open(ew_sensors *sensors, bool load_drivers, ew_error *error);
/* A fork's child must leave the parent's driver alone. */
void ew_sensors_close(ew_sensors *sensors, bool in_fork);

/* ---- For sources ---- */

/* Formats one line of ASCII that lives as long as the set. */
const char *ew_sensors_text(ew_sensors *sensors, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Reads the sensor once, and adds a copy or else a gap. Returns whether it added the copy. */
bool ew_sensors_add(ew_sensors *sensors, ew_sensor *sensor);
void ew_sensors_add_gap(ew_sensors *sensors, const char *id, unsigned parts, const char *reason);
/* The `read` of a sensor that is the number in one file. */
int ew_sensor_read_file(ew_sensor *sensor, uint64_t *count);

/* What a RAPL domain measures, under the name that either view gives it; false for an unknown. */
bool ew_rapl_describe(const char *domain, ew_sensor_report *report);

typedef enum ew_cpu_vendor { EW_VENDOR_UNKNOWN, EW_VENDOR_AMD, EW_VENDOR_OTHER } ew_cpu_vendor;
ew_cpu_vendor ew_read_cpu_vendor(void);

/* False for a value that no such sensor can show, such as a firmware's code for "no reading". */
bool ew_sensor_is_possible(const ew_sensor *sensor, uint64_t count);

/* ---- For the meter ---- */

void ew_sensor_start(ew_sensor *sensor, double now);
/* Returns the joules since the start, or NAN if they are not known just now. */
double ew_sensor_poll(ew_sensor *sensor, double now);
/* Polls this far apart miss no wrap. */
double ew_sensor_safe_seconds(const ew_sensor *sensor);

#endif
