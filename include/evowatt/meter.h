/* Measures the time and energy of a program or of its named regions, for each device. A sensor sees
 * its whole socket or card, and so other programs too. A figure that is not known is NAN, never 0.
 *
 *     ew_meter_new(NULL, &meter, &error);
 *     ew_meter_start(meter, &error);
 *     ew_meter_begin(meter, "solve", &error);
 *     solve();
 *     ew_meter_end(meter, &solving, &error);
 *     ew_meter_stop(meter, &all);
 *     ew_meter_free(meter);
 */
#ifndef EVOWATT_METER_H
#define EVOWATT_METER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "evowatt/status.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { EW_MOST_SENSORS = 64 };

/* Parts of a machine, as bits. */
enum {
    EW_PART_CPU = 1,
    EW_PART_MEMORY = 2,
    EW_PART_GPU = 4,
    EW_PART_BOARD = 8, /* all the rest */
    EW_PART_ALL = 15
};

/* "cpu", "memory", "gpu" or "board", for one bit. */
EW_API const char *ew_part_name(unsigned part);

typedef struct ew_sensor_report {
    const char *id;          /* such as "powercap:package-0" or "nvml:1" */
    const char *name;        /* for people */
    const char *pci_address; /* of a card, as "0000:3b:00"; else NULL */
    unsigned parts;
    bool sampled;        /* it gives watts, which the meter integrates */
    bool counted;        /* it belongs to the total; others overlap those that do */
    const char *note;    /* NULL, or why it is not counted, or what else to know */
    double tick_seconds; /* how often it changes; a window should span many ticks */
    EW_RESERVED(4);
} ew_sensor_report;

/* A sensor that gives nothing here. */
typedef struct ew_sensor_gap {
    const char *id;
    unsigned parts;
    const char *reason; /* the cause, and what to do about it */
    EW_RESERVED(4);
} ew_sensor_gap;

typedef enum ew_reading_state {
    EW_READING_MEASURED,
    EW_READING_BELOW_RESOLUTION, /* the window is shorter than a tick, or the counter stood still */
    EW_READING_INVALID           /* it was reset, or its reading failed or was impossible */
} ew_reading_state;

typedef struct ew_reading {
    ew_reading_state state;
    double joules, above_idle;
} ew_reading;

/* The CPU's joules, estimated from time alone. The estimate ignores clocks and GPUs. */
typedef struct ew_energy_estimate {
    double joules, low, high;
} ew_energy_estimate;

EW_API ew_energy_estimate ew_estimate_energy(int allotted_threads, double seconds,
                                             double cpu_seconds);

typedef struct ew_energy {
    double seconds;
    double cpu_seconds; /* of this process and its descendants */
    /* Measured: the sum of the counted sensors that have a figure. NAN if one is invalid, or if
     * only the memory has a figure. Compare two totals only if their `members` are equal. */
    double joules;
    double above_idle;           /* NAN before ew_meter_measure_idle; noise can make it negative */
    uint64_t members;            /* a bit for each sensor in the total */
    unsigned covers, lacks;      /* parts; one that is in both is covered only partly */
    ew_energy_estimate estimate; /* NAN where the total covers the CPU */
    ew_reading sensors[EW_MOST_SENSORS];
    EW_RESERVED(8);
} ew_energy;

/* All zero is the default. */
typedef struct ew_meter_options {
    /* Seconds between samples. By default 0.1: less at first, and more where reading is costly. */
    double interval;
    size_t trace_points; /* the most that are kept, evenly spaced; by default 256 */
    bool no_drivers;     /* leave NVML unloaded */
    /* Called after each sample, on the meter's own thread. It must not stop or free the meter. */
    void (*on_sample)(void *user);
    void *user;
    EW_RESERVED(8);
} ew_meter_options;

/* Any thread may use it, but regions nest, so they belong to one at a time. The child of a fork may
 * only free its parent's meter, and make its own: other calls there fail or give NAN. */
typedef struct ew_meter ew_meter;

/* Finds the sensors. A machine with none is no failure. `options` may be NULL. */
EW_API ew_status ew_meter_new(const ew_meter_options *options, ew_meter **meter, ew_error *error);
EW_API void ew_meter_free(ew_meter *meter);

/* The estimate charges for the idle power of this many threads, by default all that the process may
 * use. Processes that share processors divide them, so that their estimates add up. Call it on a
 * stopped meter. */
EW_API void ew_meter_allot(ew_meter *meter, int threads);

/* These do not change, and their strings live as long as the meter. */
EW_API size_t ew_meter_sensor_count(const ew_meter *meter);
EW_API ew_sensor_report ew_meter_sensor(const ew_meter *meter, size_t sensor);
EW_API size_t ew_meter_gap_count(const ew_meter *meter);
EW_API ew_sensor_gap ew_meter_gap(const ew_meter *meter, size_t gap);
/* The longest tick among the sensors of the total. */
EW_API double ew_meter_tick_seconds(const ew_meter *meter);

/* Sleeps that long on a stopped meter, and takes what each sensor saw as its idle power. */
EW_API ew_status ew_meter_measure_idle(ew_meter *meter, double seconds, ew_error *error);
EW_API double ew_meter_idle_watts(const ew_meter *meter, size_t sensor);

/* Starts from zero, and forgets the last trace and regions. A thread samples until the stop. */
EW_API ew_status ew_meter_start(ew_meter *meter, ew_error *error);
/* Ends any open regions, and gives the energy since the start. `energy` may be NULL. */
EW_API void ew_meter_stop(ew_meter *meter, ew_energy *energy);

/* The counts at an instant, for windows that need not nest. All zero is the start. */
typedef struct ew_mark {
    double seconds, cpu_seconds;
    double joules[EW_MOST_SENSORS];   /* NAN for a counter that could not be read just then */
    uint32_t faults[EW_MOST_SENSORS]; /* steps that were lost, as to a reset */
} ew_mark;

/* Reads every sensor: microseconds for most, up to milliseconds for NVML. A stopped meter gives
 * the mark of its stop. */
EW_API void ew_meter_mark(ew_meter *meter, ew_mark *mark);
/* The mark of the last sample. It reads no sensor, and so suits `on_sample`. */
EW_API void ew_meter_latest(ew_meter *meter, ew_mark *mark);
/* Gives the energy between two marks. */
EW_API void ew_meter_between(const ew_meter *meter, const ew_mark *from, const ew_mark *to,
                             ew_energy *energy);

/* Regions nest. Those with the same name in the same parent add up. */
EW_API ew_status ew_meter_begin(ew_meter *meter, const char *name, ew_error *error);
/* Ends the innermost region, and gives the energy of this visit. `energy` may be NULL. */
EW_API ew_status ew_meter_end(ew_meter *meter, ew_energy *energy, ew_error *error);

typedef struct ew_region {
    const char *name; /* lives until the next start */
    ptrdiff_t parent; /* an earlier region, or -1 */
    uint64_t visits;  /* that have ended */
    ew_energy energy; /* of those, with the regions inside */
    EW_RESERVED(4);
} ew_region;

EW_API size_t ew_meter_region_count(ew_meter *meter);
EW_API void ew_meter_region(ew_meter *meter, size_t index, ew_region *region);

/* The trace cuts the time from start to stop into steps. Read it once the meter has stopped. */
EW_API size_t ew_meter_trace_count(const ew_meter *meter);
/* Gives the step's energy, and returns the second at which it ends. */
EW_API double ew_meter_trace_step(const ew_meter *meter, size_t step, ew_energy *energy);

#ifdef __cplusplus
}
#endif
#endif
