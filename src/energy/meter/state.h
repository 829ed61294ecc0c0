/* What the meter's files share. */
#ifndef EW_ENERGY_METER_STATE_H
#define EW_ENERGY_METER_STATE_H

#include <pthread.h>
#include <unistd.h>

#include "base/timeline.h"
#include "energy/sensors/sensor.h"

typedef struct ew_region_state {
    char *name;
    ptrdiff_t parent;
    uint64_t visits;
    ew_mark entered, sum;
} ew_region_state;

struct ew_meter {
    /* These do not change. */
    ew_meter_options options;
    pid_t owner;
    int allotted_threads;
    ew_sensors sensors; /* but for their counts */

    double idle_watts[EW_MOST_SENSORS]; /* changes only while stopped */

    pthread_mutex_t lock;
    pthread_cond_t stopping;
    pthread_t sampler;
    bool running;
    double started, cpu_at_start;
    ew_mark latest;
    ew_timeline trace; /* a row: seconds, CPU seconds, each sensor's joules, each sensor's faults */
    ew_region_state *regions;
    size_t region_count, region_capacity;
    ptrdiff_t innermost; /* -1 outside all regions */
};

/* Fails in the child of a fork, where a thread that was left behind may hold the lock for good. */
ew_status ew_meter_lock(ew_meter *meter, ew_error *error);

/* These need the lock. The first brings `latest` up to now. */
void ew_meter_update(ew_meter *meter, bool with_running_children);
void ew_regions_end_all(ew_meter *meter);
void ew_regions_forget(ew_meter *meter);

/* Of this process and its descendants. Those that still run cost a walk through /proc. */
double ew_family_cpu_seconds(bool with_running);

#endif
