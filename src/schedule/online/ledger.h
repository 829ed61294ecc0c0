/* The cluster's power over time, as booked so far. Only a cluster with a cap keeps one. */
#ifndef EW_SCHEDULE_ONLINE_LEDGER_H
#define EW_SCHEDULE_ONLINE_LEDGER_H

#include "schedule/model/peak.h"
#include "schedule/model/problem.h"

typedef struct ew_busy_span {
    double start, end;
} ew_busy_span;

/* From each first task to the last before the server sleeps, in no order. */
typedef struct ew_server_spans {
    ew_busy_span *items;
    size_t count, capacity;
} ew_server_spans;

/* Start from zero, and free it. */
typedef struct ew_power_ledger {
    ew_power_change *steps; /* by rising time, each with the whole power from then on */
    size_t step_count, step_capacity;
    struct {
        ew_server_spans *servers;
        size_t count, capacity;
    } kinds[EW_MOST_SERVER_KINDS];
    ew_power_changes changes; /* of the entry that is being weighed */
} ew_power_ledger;

/* One task on some servers of a kind. */
typedef struct ew_ledger_entry {
    const ew_cluster *cluster;
    size_t kind;
    const uint32_t *servers; /* each once */
    size_t server_count;
    ew_busy_span span;
    double watts; /* of all its pairs, over what they draw when idle */
} ew_ledger_entry;

typedef struct ew_ledger_verdict {
    bool fits;
    double blocked_until; /* if not: the end of the last step that it would take over the cap */
    double joules;        /* that it adds */
} ew_ledger_verdict;

/* Without memory nothing fits, and `changes.out_of_memory` is set. */
ew_ledger_verdict ew_ledger_weigh(ew_power_ledger *ledger, const ew_ledger_entry *entry);
/* Forgets the steps that end before `now`. False without memory. */
bool ew_ledger_enter(ew_power_ledger *ledger, const ew_ledger_entry *entry, double now);
void ew_ledger_free(ew_power_ledger *ledger);

/* From when on nothing is booked. */
static inline double ew_ledger_end(const ew_power_ledger *ledger) {
    return ledger->step_count ? ledger->steps[ledger->step_count - 1].time : 0;
}

#endif
