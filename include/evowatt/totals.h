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
    EW_RESERVED(3);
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
typedef struct ew_run_figures {
    double seconds, cpu_seconds, joules;
    ew_energy_estimate estimate;
    EW_RESERVED(2);
} ew_run_figures;

/* Runs of one program. Start from zero, and free it. `joules` are measured. */
typedef struct ew_runs {
    ew_statistics seconds, cpu_seconds, joules, estimated_joules;
    ew_energy mean;       /* has no total unless the same sensors made that of every run */
    uint64_t peak_bytes;  /* the most memory that any run took */
    ew_run_figures *runs; /* seconds.count of them, in order */
    size_t capacity;
    EW_RESERVED(8);
} ew_runs;

/* Adds a run, which is copied. `peak_bytes` is 0 if it is not known. */
EW_API ew_status ew_runs_add(ew_runs *repeats, const ew_energy *run, uint64_t peak_bytes,
                             ew_error *error);
EW_API void ew_runs_free(ew_runs *repeats);

/* One process of a job. Start from zero. All pointers are borrowed. */
typedef struct ew_process_energy {
    size_t node;             /* any number that only the processes of one node share */
    const ew_energy *energy; /* NULL if it reported none */
    /* Those of its meter; only `pci_address`, `parts` and `counted` are read. */
    const ew_sensor_report *sensors;
    size_t sensor_count;
    EW_RESERVED(4);
} ew_process_energy;

/* Adds up processes that ran side by side. A sensor sees its whole node, so the first process of
 * each node gives the measured joules, and the others add only the cards that it cannot see.
 * Estimates are of separate threads, and all add up; see ew_meter_allot. The seconds are the
 * longest, and the total has no `members` or `sensors`. Its joules are NAN if a counter was
 * invalid.
 */
EW_API void ew_energy_sum(const ew_process_energy *processes, size_t count, ew_energy *total);

#ifdef __cplusplus
}
#endif
#endif
