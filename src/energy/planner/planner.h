/* Plans a running search: which workers take part, with how many threads and at which clocks. It
 * has no clock, thread or sensor of its own, so a simulation runs the very same code. The caller
 * asks for an order, carries it out for a window of time, and reports what it saw.
 *
 * Worker 0 is the master, which also does the serial work. The split is no knob: the cost is a
 * ratio of sums over the workers, so it is best for each either to rest or to end with the others.
 */
#ifndef EW_ENERGY_PLANNER_PLANNER_H
#define EW_ENERGY_PLANNER_PLANNER_H

#include "evowatt/plan.h"

enum { EW_MASTER = 0 };

typedef struct ew_levels {
    const double *values; /* rising; the last is the default */
    size_t count;
} ew_levels;

typedef struct ew_planned_worker {
    ew_levels levels[EW_KNOBS]; /* none for a knob that it lacks */
    bool may_work, may_rest;    /* only the master may be unable to work */
    /* Else its watts are an estimate: its clocks stay, and if any other's may move, its watts count
     * for nothing. */
    bool measured;
    /* A trial cannot be cut short, so the first ones keep away from its slowest settings. */
    bool uninterruptible;
} ew_planned_worker;

/* What a worker did in a window. */
typedef struct ew_work_seen {
    double rate; /* evaluations a second */
    double busy; /* the share of the window in which it had work */
    double watts;
} ew_work_seen;

typedef struct ew_order {
    ew_duty duties[EW_MOST_PLANNED];
    double most_seconds; /* after which a trial is to be cut short; else infinite */
    bool calibrating;    /* a trial, or a window of the plan that trials are compared with */
} ew_order;

typedef struct ew_planner ew_planner;

/* Copies what it needs. `account` must outlive it, and may go on from an earlier planner's. NULL
 * without memory. */
ew_planner *ew_planner_new(const ew_planned_worker *workers, size_t count, double energy_weight,
                           ew_plan_account *account);
void ew_planner_free(ew_planner *planner);
/* Keeps plans within this share over the fastest one's time. Call it before the first order. */
void ew_planner_limit(ew_planner *planner, double max_slowdown);
/* Whether the work has changed by so much that the trials may no longer hold. */
bool ew_planner_has_drifted(const ew_planner *planner);

/* `run_seconds` is the best guess at the whole run's length, of which calibration gets a share.
 * `window_seconds` is what one trial would take. */
void ew_planner_order(ew_planner *planner, double run_seconds, double window_seconds,
                      ew_order *order);
/* `seconds` is all the time since the order. Some worker's rate must be above 0. */
void ew_planner_observe(ew_planner *planner, const ew_work_seen *seen, double seconds);
/* The order gave no usable window. A trial is not repeated. */
void ew_planner_give_up(ew_planner *planner, double seconds);

/* The plan in force between trials, with each worker's predicted share. False before any window. */
bool ew_planner_duties(const ew_planner *planner, ew_duty *duties);

/* The machine's model, kept in the cache under a name that tells machines apart. Neither can fail:
 * a miss only costs calibration. Recall comes before the first order. */
void ew_planner_recall(ew_planner *planner, const char *machine);
void ew_planner_remember(const ew_planner *planner, const char *machine);

#endif
