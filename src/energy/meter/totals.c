#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/limits.h"
#include "evowatt/totals.h"

void ew_statistics_add(ew_statistics *values, double value) {
    double step = value - values->mean;
    values->least = values->count ? fmin(values->least, value) : value;
    values->most = values->count ? fmax(values->most, value) : value;
    values->mean += step / (double)++values->count;
    values->squares += step * (value - values->mean);
}

double ew_statistics_deviation(const ew_statistics *values) {
    return values->count > 1 ? sqrt(values->squares / (double)(values->count - 1)) : NAN;
}

/* The 97.5% point of Student's t. Beyond the table, the series in 1 / freedom is within 0.05%. */
static double student(double freedom) {
    static const double few[] = {12.7062, 4.3027, 3.1824, 2.7764, 2.5706};
    if (!(freedom >= 6))
        return few[(size_t)fmax(freedom, 1) - 1];
    return 1.959964 + (2.372272 + (2.822499 + 2.555850 / freedom) / freedom) / freedom;
}

static double variance_of_mean(const ew_statistics *values) {
    return pow(ew_statistics_deviation(values), 2) / (double)values->count;
}

double ew_statistics_margin(const ew_statistics *values) {
    return student((double)values->count - 1) * sqrt(variance_of_mean(values));
}

double ew_statistics_difference_margin(const ew_statistics *first, const ew_statistics *second) {
    double one = variance_of_mean(first), other = variance_of_mean(second);
    double freedom = pow(one + other, 2) / (one * one / ((double)first->count - 1) +
                                            other * other / ((double)second->count - 1));
    return student(freedom + 1e-9) * sqrt(one + other);
}

static void average_sensors(ew_energy *mean, const ew_energy *run, double count) {
    for (size_t i = 0; i < EW_MOST_SENSORS; i++) {
        ew_reading *sensor = &mean->sensors[i];
        const ew_reading *next = &run->sensors[i];
        sensor->joules += (next->joules - sensor->joules) / count;
        sensor->above_idle += (next->above_idle - sensor->above_idle) / count;
        sensor->state = next->state > sensor->state ? next->state : sensor->state;
    }
}

ew_status ew_runs_add(ew_runs *repeats, const ew_energy *run, uint64_t peak_bytes,
                      ew_error *error) {
    ew_energy *mean = &repeats->mean;
    if (!EW_RESERVE(repeats->runs, repeats->capacity, repeats->seconds.count + 1))
        return EW_FAIL_MEMORY(error);
    repeats->runs[repeats->seconds.count] =
        (ew_run_figures){run->seconds, run->cpu_seconds, run->joules, run->estimate, {0}};
    if (peak_bytes > repeats->peak_bytes)
        repeats->peak_bytes = peak_bytes;
    if (!repeats->seconds.count)
        *mean = *run;
    ew_statistics_add(&repeats->seconds, run->seconds);
    ew_statistics_add(&repeats->cpu_seconds, run->cpu_seconds);
    ew_statistics_add(&repeats->joules, run->members == mean->members ? run->joules : NAN);
    ew_statistics_add(&repeats->estimated_joules, run->estimate.joules);
    double count = (double)repeats->seconds.count;
    average_sensors(mean, run, count);
    mean->seconds = repeats->seconds.mean;
    mean->cpu_seconds = repeats->cpu_seconds.mean;
    mean->joules = repeats->joules.mean;
    mean->above_idle += (run->above_idle - mean->above_idle) / count;
    if (isnan(mean->joules)) {
        mean->above_idle = NAN;
        mean->members = mean->covers = 0;
        mean->lacks = EW_PART_ALL;
    }
    if (!(mean->covers & EW_PART_CPU))
        mean->estimate = ew_estimate_energy(ew_allowed_threads(), mean->seconds, mean->cpu_seconds);
    return EW_OK;
}

void ew_runs_free(ew_runs *repeats) {
    free(repeats->runs);
    *repeats = (ew_runs){0};
}

/* NAN stands for no figure, so it adds nothing. */
static void add(double *sum, double part) {
    *sum = isnan(*sum) ? part : isnan(part) ? *sum : *sum + part;
}

/* Whether one of the processes before `own` on its node counts the card. */
static bool seen_before(const ew_process_energy *first, const ew_process_energy *own,
                        const char *address) {
    for (const ew_process_energy *other = first; other < own; other++)
        for (size_t i = 0; other->node == own->node && other->energy && i < other->sensor_count;
             i++)
            if (other->sensors[i].counted && other->sensors[i].pci_address &&
                strcmp(other->sensors[i].pci_address, address) == 0)
                return true;
    return false;
}

/* Slurm may show each process other cards. Returns false if a counter that counts is invalid. */
static bool add_sensors(const ew_process_energy *first, const ew_process_energy *own,
                        ew_energy *total) {
    bool valid = true;
    if (own == first) {
        add(&total->joules, own->energy->joules);
        add(&total->above_idle, own->energy->above_idle);
        total->covers |= own->energy->covers;
        total->lacks |= own->energy->lacks;
    }
    for (size_t i = 0; i < own->sensor_count; i++) {
        const ew_sensor_report *sensor = &own->sensors[i];
        const ew_reading *reading = &own->energy->sensors[i];
        if (!sensor->counted || (own != first && (!sensor->pci_address ||
                                                  seen_before(first, own, sensor->pci_address))))
            continue;
        valid &= reading->state != EW_READING_INVALID;
        if (own != first && reading->state == EW_READING_MEASURED) {
            add(&total->joules, reading->joules);
            add(&total->above_idle, reading->above_idle);
            total->covers |= sensor->parts;
        }
    }
    return valid;
}

void ew_energy_sum(const ew_process_energy *processes, size_t count, ew_energy *total) {
    bool valid = true;
    *total = (ew_energy){.joules = NAN, .above_idle = NAN, .estimate = {NAN, NAN, NAN}};
    for (size_t i = 0; i < EW_MOST_SENSORS; i++)
        total->sensors[i] = (ew_reading){EW_READING_INVALID, NAN, NAN};
    for (const ew_process_energy *own = processes; own < processes + count; own++) {
        const ew_process_energy *first = processes;
        while (first->node != own->node)
            first++;
        if (!own->energy) {
            total->lacks |= own == first ? EW_PART_ALL : 0;
            continue;
        }
        valid &= add_sensors(first, own, total);
        total->seconds = fmax(total->seconds, own->energy->seconds);
        total->cpu_seconds += own->energy->cpu_seconds;
        add(&total->estimate.joules, own->energy->estimate.joules);
        add(&total->estimate.low, own->energy->estimate.low);
        add(&total->estimate.high, own->energy->estimate.high);
    }
    if (!valid)
        total->joules = total->above_idle = NAN;
}
