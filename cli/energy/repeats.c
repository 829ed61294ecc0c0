#include "cli/energy/repeats.h"

#include <math.h>

#include "base/limits.h"
#include "cli/energy/output.h"

void spread_add(spread *values, double value) {
    double step = value - values->mean;
    values->least = values->count ? fmin(values->least, value) : value;
    values->most = values->count ? fmax(values->most, value) : value;
    values->mean += step / (double)++values->count;
    values->squares += step * (value - values->mean);
}

double spread_deviation(const spread *values) {
    return values->count > 1 ? sqrt(values->squares / (double)(values->count - 1)) : NAN;
}

/* The 97.5% point of Student's t. Beyond the table, the series in 1 / freedom is within 0.05%. */
static double student(double freedom) {
    static const double few[] = {12.7062, 4.3027, 3.1824, 2.7764, 2.5706};
    if (!(freedom >= 6))
        return few[(size_t)fmax(freedom, 1) - 1];
    return 1.959964 + (2.372272 + (2.822499 + 2.555850 / freedom) / freedom) / freedom;
}

static double variance_of_mean(const spread *values) {
    return pow(spread_deviation(values), 2) / (double)values->count;
}

double spread_margin(const spread *values) {
    return student((double)values->count - 1) * sqrt(variance_of_mean(values));
}

double difference_margin(const spread *first, const spread *second) {
    double one = variance_of_mean(first), other = variance_of_mean(second);
    double freedom = pow(one + other, 2) / (one * one / ((double)first->count - 1) +
                                            other * other / ((double)second->count - 1));
    return student(freedom + 1e-9) * sqrt(one + other);
}

json_t *spread_json(const spread *values) {
    if (isnan(values->mean))
        return json_null();
    return json_pack("{sf so so sf sf}", "mean", values->mean, "deviation",
                     json_figure(spread_deviation(values)), "margin",
                     json_figure(spread_margin(values)), "least", values->least, "most",
                     values->most);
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

void repeats_add(repeats *runs, const ew_energy *run) {
    ew_energy *mean = &runs->mean;
    if (!runs->seconds.count)
        *mean = *run;
    spread_add(&runs->seconds, run->seconds);
    spread_add(&runs->cpu_seconds, run->cpu_seconds);
    spread_add(&runs->joules, run->members == mean->members ? run->joules : NAN);
    spread_add(&runs->estimated_joules, run->estimate.joules);
    double count = (double)runs->seconds.count;
    average_sensors(mean, run, count);
    mean->seconds = runs->seconds.mean;
    mean->cpu_seconds = runs->cpu_seconds.mean;
    mean->joules = runs->joules.mean;
    mean->above_idle += (run->above_idle - mean->above_idle) / count;
    if (isnan(mean->joules)) {
        mean->above_idle = NAN;
        mean->members = mean->covers = 0;
        mean->lacks = EW_PART_ALL;
    }
    if (!(mean->covers & EW_PART_CPU))
        mean->estimate = ew_estimate_energy(ew_allowed_threads(), mean->seconds, mean->cpu_seconds);
}

json_t *repeats_json(const repeats *runs) {
    return json_pack("{sI so so so so}", "count", (json_int_t)runs->seconds.count, "seconds",
                     spread_json(&runs->seconds), "cpu_seconds", spread_json(&runs->cpu_seconds),
                     "joules", spread_json(&runs->joules), "estimated_joules",
                     spread_json(&runs->estimated_joules));
}
