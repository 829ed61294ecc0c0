/* What the difference between two marks amounts to. */
#include <math.h>

#include "energy/meter/state.h"

/* Cloud Carbon Footprint's watts for a thread that is allotted, and more for one that is busy. */
static const double ALLOTTED_WATTS = 0.74, BUSY_WATTS = 2.76;
/* The estimate over the truth, at its extremes on 78 published RAPL readings of four CPUs. Its
 * median error on those was 37%. */
static const double LEAST_RATIO = 0.39, GREATEST_RATIO = 1.39;

ew_energy_estimate ew_estimate_energy(int allotted_threads, double seconds, double cpu_seconds) {
    double joules = ALLOTTED_WATTS * allotted_threads * seconds + BUSY_WATTS * cpu_seconds;
    return (ew_energy_estimate){joules, joules / GREATEST_RATIO, joules / LEAST_RATIO};
}

const char *ew_part_name(unsigned part) {
    return part == EW_PART_CPU      ? "cpu"
           : part == EW_PART_MEMORY ? "memory"
           : part == EW_PART_GPU    ? "gpu"
                                    : "board";
}

static ew_reading read_between(const ew_meter *meter, size_t sensor, const ew_mark *from,
                               const ew_mark *to) {
    double seconds = to->seconds - from->seconds,
           joules = to->joules[sensor] - from->joules[sensor];
    if (!(joules >= 0) || from->faults[sensor] != to->faults[sensor])
        return (ew_reading){EW_READING_INVALID, NAN, NAN};
    if (joules == 0 || seconds < meter->sensors.list[sensor].report.tick_seconds)
        return (ew_reading){EW_READING_BELOW_RESOLUTION, NAN, NAN};
    return (ew_reading){EW_READING_MEASURED, joules, joules - meter->idle_watts[sensor] * seconds};
}

static void add_up(const ew_sensors *sensors, ew_energy *energy) {
    bool valid = true;
    for (size_t i = 0; i < sensors->count; i++) {
        const ew_sensor_report *sensor = &sensors->list[i].report;
        const ew_reading *reading = &energy->sensors[i];
        if (sensor->counted && reading->state == EW_READING_MEASURED) {
            energy->joules += reading->joules;
            energy->above_idle += reading->above_idle;
            energy->members |= (uint64_t)1 << i;
            energy->covers |= sensor->parts;
        } else if (sensor->counted) {
            energy->lacks |= sensor->parts;
            valid &= reading->state != EW_READING_INVALID;
        }
    }
    /* The memory alone would pass for a figure of the work, and is none. */
    if (!valid || !(energy->covers & ~(unsigned)EW_PART_MEMORY)) {
        energy->joules = energy->above_idle = NAN;
        energy->members = energy->covers = 0;
    }
    for (size_t i = 0; i < sensors->gap_count; i++)
        energy->lacks |= sensors->gaps[i].parts;
    energy->lacks |= EW_PART_ALL & ~energy->covers;
}

void ew_meter_between(const ew_meter *meter, const ew_mark *from, const ew_mark *to,
                      ew_energy *energy) {
    *energy = (ew_energy){.seconds = to->seconds - from->seconds,
                          .cpu_seconds = to->cpu_seconds - from->cpu_seconds,
                          .estimate = {NAN, NAN, NAN}};
    for (size_t i = 0; i < EW_MOST_SENSORS; i++)
        energy->sensors[i] = i < meter->sensors.count ? read_between(meter, i, from, to)
                                                      : (ew_reading){EW_READING_INVALID, NAN, NAN};
    add_up(&meter->sensors, energy);
    if (!(energy->covers & EW_PART_CPU) && energy->seconds > 0)
        energy->estimate =
            ew_estimate_energy(meter->allotted_threads, energy->seconds, energy->cpu_seconds);
}
