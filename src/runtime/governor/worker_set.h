/* The workers that one planner plans for, each with its sensor and its clocks. */
#ifndef EW_RUNTIME_GOVERNOR_WORKER_SET_H
#define EW_RUNTIME_GOVERNOR_WORKER_SET_H

#include "energy/planner/planner.h"
#include "evowatt/planning.h"
#include "runtime/backends/cpu/pool.h"
#include "runtime/dispatcher.h"

_Static_assert((int)EW_MOST_WORKERS <= (int)EW_MOST_PLANNED, "the planner must fit all workers");

enum { EW_NO_INDEX = -1, EW_MACHINE_NAME = 8192 };

typedef struct ew_governed_worker {
    size_t worker;
    int sensor;           /* of its own; the CPU gets what the others leave of the total */
    double guessed_watts; /* of a busy device that no sensor sees */
    int clocks[EW_KNOBS];
    double set[EW_KNOBS]; /* what each clock is at */
} ew_governed_worker;

typedef struct ew_worker_set {
    ew_planning planning;
    ew_pool *pool;
    ew_dispatcher *dispatcher;
    bool blind; /* the sensors have failed, so only the estimate is left */
    bool clocks_moved;
    ew_error note;

    uint64_t available;
    size_t count;
    ew_governed_worker members[EW_MOST_WORKERS];
    bool cpu_measured;
    double tick_seconds; /* of the slowest sensor in use */
    char machine[EW_MACHINE_NAME];
} ew_worker_set;

/* A bit for the CPU, and for each device that has delivered and not failed. */
uint64_t ew_worker_set_available(const ew_worker_set *worker_set);

/* Takes up the workers that are available now, and makes a planner for them; NULL without memory.
 */
ew_planner *ew_worker_set_refresh(ew_worker_set *worker_set, ew_plan_account *account);

/* Returns false if a clock refused, after which the worker set must be refreshed. */
bool ew_worker_set_apply(ew_worker_set *worker_set, const ew_duty *duties);
/* Undoes all that was applied. */
void ew_worker_set_restore(ew_worker_set *worker_set);

#endif
