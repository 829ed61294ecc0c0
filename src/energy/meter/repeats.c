#include <math.h>
#include <stdlib.h>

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

ew_status ew_repeats_add(ew_repeats *repeats, const ew_energy *run, uint64_t peak_bytes,
                         ew_error *error) {
    ew_energy *mean = &repeats->mean;
    if (!EW_RESERVE(repeats->runs, repeats->capacity, repeats->seconds.count + 1))
        return EW_FAIL_MEMORY(error);
    repeats->runs[repeats->seconds.count] =
        (ew_repeat){run->seconds, run->cpu_seconds, run->joules, run->estimate, {0}};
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

void ew_repeats_free(ew_repeats *repeats) {
    free(repeats->runs);
    *repeats = (ew_repeats){0};
}
