/* How much work each worker should take. These are pure functions of the workers' state and the
 * time, so a simulation runs the very same policy. */
#ifndef EW_RUNTIME_POLICY_H
#define EW_RUNTIME_POLICY_H

#include "balance/line.h"
#include "runtime/device.h"
#include "runtime/throughput.h"

enum { EW_CPU = 0, EW_MOST_WORKERS = 1 + EW_MOST_DEVICES };

typedef struct ew_worker_state {
    ew_throughput_model throughput; /* of one thread, for the CPU */
    double threads;                 /* 1 for a device */
    bool able;                      /* it may be given items now */
    bool owed;                      /* the user named it, and it has delivered nothing yet */
    bool resting;    /* a plan leaves it out, for as long as another can do the work */
    uint32_t chunks; /* in flight */
    uint64_t items;  /* in those */
    double due;      /* when a device should have ended them all; else when it ended its last */
    double share;    /* of a fixed split */
    uint64_t taken;  /* since the runtime was made */
    /* A device's time with work, up to the start of its oldest chunk in flight; and that start. */
    double busy_seconds, busy_since;
} ew_worker_state;

/* A worker that was left out as slow is tried again after this many times the cost of a try. */
enum { EW_RETRY_PATIENCE = 50 };

/* Workers that share some items: a process's CPU and devices, or the ranks. The first is local. */
typedef struct ew_worker_group {
    const ew_worker_state *workers;
    size_t count;
    bool spare_cpu;
    ew_line *lines; /* scratch, one a worker */
} ew_worker_group;

/* The items that the worker would end together with the rest; 0 if even one would hold them up. */
double ew_fair_share(const ew_worker_group *group, size_t index, double ready, double now);

typedef struct ew_policy {
    ew_worker_state workers[EW_MOST_WORKERS];
    size_t count;
    bool fixed;      /* follow the shares */
    bool spare_cpu;  /* in this flow the CPU rests, as under a plan */
    bool long_items; /* a device takes its whole share at once, since it may run all side by side */
} ew_policy;

/* How many of the `ready` items an idle thread or a free slot of the worker should take now. */
uint64_t ew_policy_offer(const ew_policy *policy, size_t index, uint64_t ready, double now);

/* How long the others would need for `items` of this worker's; infinite if none is able. */
double ew_policy_seconds_without(const ew_policy *policy, size_t worker, uint64_t items,
                                 double now);

#endif
