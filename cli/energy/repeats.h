/* The mean and spread of repeated runs. Both structures start from zero. */
#ifndef EW_CLI_ENERGY_REPEATS_H
#define EW_CLI_ENERGY_REPEATS_H

#include "cli/document.h"
#include "evowatt/meter.h"

/* One NAN among the values makes the mean NAN. */
typedef struct spread {
    size_t count;
    double mean, squares, least, most;
} spread;

void spread_add(spread *values, double value);
/* These two are NAN for a single value. The margin is half the mean's 95% interval, by Student. */
double spread_deviation(const spread *values);
double spread_margin(const spread *values);
/* The same for the difference of two means, by Welch. */
double difference_margin(const spread *first, const spread *second);
/* {"mean", "deviation", "margin", "least", "most"}, or null if the mean is NAN. */
json_t *spread_json(const spread *values);

typedef struct repeats {
    spread seconds, cpu_seconds, joules, estimated_joules;
    ew_energy mean; /* has no total unless the same sensors made that of every run */
} repeats;

void repeats_add(repeats *runs, const ew_energy *run);
/* {"count", "seconds", "cpu_seconds", "joules", "estimated_joules"} */
json_t *repeats_json(const repeats *runs);

#endif
