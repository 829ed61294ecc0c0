/* Seconds and joules over repeated runs, and over the processes of a cluster. */
#ifndef EVOWATT_TOTALS_H
#define EVOWATT_TOTALS_H

#include "evowatt/meter.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The running statistics of a sample. Start from zero. One NAN among the values makes the mean NAN.
 */
typedef struct ew_statistics {
    size_t count;
    double mean, least, most;
    double squares; /* the sum of squared deviations from the mean */
    uint64_t reserved[3];
} ew_statistics;

EW_API void ew_statistics_add(ew_statistics *values, double value);
/* The sample's standard deviation; NAN for a single value. */
EW_API double ew_statistics_deviation(const ew_statistics *values);
/* Half the width of the mean's 95% interval, by Student's t; NAN for a single value. */
EW_API double ew_statistics_margin(const ew_statistics *values);
/* The same margin for the difference of two means, by Welch's test. */
EW_API double ew_statistics_difference_margin(const ew_statistics *first,
                                              const ew_statistics *second);

/* What is kept of each run; the members are those of ew_energy. */
typedef struct ew_repeat {
    double seconds, cpu_seconds, joules;
    ew_energy_estimate estimate;
    uint64_t reserved[2];
} ew_repeat;

/* Runs of one program. Start from zero, and free it. `joules` are measured. */
typedef struct ew_repeats {
    ew_statistics seconds, cpu_seconds, joules, estimated_joules;
    ew_energy mean;      /* has no total unless the same sensors made that of every run */
    uint64_t peak_bytes; /* the most memory that any run took */
    ew_repeat *runs;     /* seconds.count of them, in order */
    size_t capacity;
    uint64_t reserved[8];
} ew_repeats;

/* Adds a run, which is copied. `peak_bytes` is 0 if it is not known. */
EW_API ew_status ew_repeats_add(ew_repeats *repeats, const ew_energy *run, uint64_t peak_bytes,
                                ew_error *error);
EW_API void ew_repeats_free(ew_repeats *repeats);

#ifdef __cplusplus
}
#endif
#endif
