/* What the crew did between two instants. */
#ifndef EW_RUNTIME_GOVERNOR_SAMPLER_H
#define EW_RUNTIME_GOVERNOR_SAMPLER_H

#include "runtime/governor/worker_set.h"

/* A member's counts, as they stood when its present chunk began. */
typedef struct ew_tally_mark {
    uint64_t evaluations;
    double busy_seconds, stamp;
} ew_tally_mark;

typedef struct ew_gauge {
    ew_tally_mark members[EW_MOST_WORKERS];
    double cpu_item_seconds;
    ew_mark mark;
    /* Each sensor's joules, and when they were read. For a slow counter that is just after a tick,
     * or a short window would be off by a whole one. */
    double joules[EW_MOST_SENSORS], stamps[EW_MOST_SENSORS];
    uint64_t awaited; /* a bit for each counter that has yet to tick */
} ew_gauge;

/* `working_seconds` is the master's time inside the runtime so far. */
void ew_gauge_count(const ew_crew *crew, double working_seconds, ew_gauge *gauge);
void ew_gauge_read(const ew_crew *crew, ew_gauge *gauge);
/* Reads again those sensors that are awaited. */
void ew_gauge_poll(const ew_crew *crew, ew_gauge *gauge);

/* Whether the counts have grown enough for their rates to mean something. */
bool ew_gauge_is_ripe(const ew_crew *crew, const ew_gauge *from, const ew_gauge *to, int threads);

/* These two fill `seen`. The first returns false if nothing was evaluated, and the second, which
 * needs the first, if a sensor gave no figure. */
bool ew_gauge_rates(const ew_crew *crew, const ew_gauge *from, const ew_gauge *to,
                    ew_work_seen *seen);
bool ew_gauge_watts(const ew_crew *crew, const ew_gauge *from, const ew_gauge *to,
                    ew_work_seen *seen);

#endif
