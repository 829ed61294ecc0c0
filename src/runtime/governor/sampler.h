/* What the worker set did between two instants. */
#ifndef EW_RUNTIME_GOVERNOR_SAMPLER_H
#define EW_RUNTIME_GOVERNOR_SAMPLER_H

#include "runtime/governor/worker_set.h"

/* A member's counts, as they stood when its present chunk began. */
typedef struct ew_sampler_counts {
    uint64_t evaluations;
    double busy_seconds, stamp;
} ew_sampler_counts;

typedef struct ew_sampler_reading {
    ew_sampler_counts members[EW_MOST_WORKERS];
    double cpu_item_seconds;
    ew_mark mark;
    /* Each sensor's joules, and when they were read. For a slow counter that is just after a tick,
     * or a short window would be off by a whole one. */
    double joules[EW_MOST_SENSORS], stamps[EW_MOST_SENSORS];
    uint64_t awaited; /* a bit for each counter that has yet to tick */
} ew_sampler_reading;

/* `working_seconds` is the master's time inside the runtime so far. */
void ew_sampler_count(const ew_worker_set *worker_set, double working_seconds,
                      ew_sampler_reading *reading);
void ew_sampler_read(const ew_worker_set *worker_set, ew_sampler_reading *reading);
/* Reads again those sensors that are awaited. */
void ew_sampler_poll(const ew_worker_set *worker_set, ew_sampler_reading *reading);

/* Whether the counts have grown enough for their rates to mean something. */
bool ew_sampler_is_enough(const ew_worker_set *worker_set, const ew_sampler_reading *from,
                          const ew_sampler_reading *to, int threads);

/* These two fill `seen`. The first returns false if nothing was evaluated, and the second, which
 * needs the first, if a sensor gave no figure. */
bool ew_sampler_rates(const ew_worker_set *worker_set, const ew_sampler_reading *from,
                      const ew_sampler_reading *to, ew_work_seen *seen);
bool ew_sampler_watts(const ew_worker_set *worker_set, const ew_sampler_reading *from,
                      const ew_sampler_reading *to, ew_work_seen *seen);

#endif
