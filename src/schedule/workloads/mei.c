/* The workload of Mei et al.: tasks of 175 to 206 W that last from 18 minutes to 7 hours. */
#include <math.h>

#include "evowatt/schedule.h"
#include "kernels/random.h"

static double uniform(ew_random *random, double low, double high) {
    return low + (high - low) * (ew_random_next(random) + 0.5) / 4294967296.0;
}

/* Keeps a saved workload short and readable. */
static double rounded(double value) {
    return round(value * 1e4) / 1e4;
}

ew_cluster_task ew_workload_task(uint64_t seed, size_t index, size_t count, bool online) {
    ew_random random = ew_random_stream(seed, 0, 0, (uint32_t)index);
    double watts = uniform(&random, 175, 206);
    double p0 = watts * uniform(&random, 0.20, 0.41);
    double gamma = watts * uniform(&random, 0.10, 0.20);
    double delta = uniform(&random, 0.07, 0.91);
    double seconds = 60.0 * (10 + ew_random_below(&random, 41));
    double scaled = seconds * uniform(&random, 1.66, 7.61);
    double fixed = seconds * uniform(&random, 0.1, 0.95);
    double use = online ? uniform(&random, 0.15, 0.85) : uniform(&random, 0.25, 0.75);
    double arrival = online && index >= count / 5 ? rounded(uniform(&random, 0, 1440 * 60)) : 0;
    return (ew_cluster_task){.arrival_s = arrival,
                             .deadline_s = rounded(arrival + (scaled + fixed) / use),
                             .pairs = 1,
                             .mei = {rounded(p0), rounded(gamma), rounded(watts - p0 - gamma),
                                     rounded(scaled), rounded(delta), rounded(fixed)}};
}
