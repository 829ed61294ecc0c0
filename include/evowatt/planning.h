/* Lets a search choose its own workers, threads and clocks. A plan changes a search's time and
 * energy, never its result. */
#ifndef EVOWATT_PLANNING_H
#define EVOWATT_PLANNING_H

#include "evowatt/clocks.h"
#include "evowatt/meter.h"
#include "evowatt/plan.h"
#include "evowatt/runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ew_planning {
    double energy_weight; /* from 0, for the least time, to 1, for the least energy */
    ew_meter *meter;      /* started */
    ew_clocks *clocks;    /* acquired; or NULL, and no clock changes */
    EW_RESERVED(8);
} ew_planning;

/* From now on, a thread plans whatever search runs here: it picks the workers, the CPU's threads
 * and the clocks. With a fixed split it only predicts. The meter and the clocks are borrowed until
 * ew_runtime_end_plan or ew_runtime_free, and nobody else may use the clocks meanwhile. */
EW_API ew_status ew_runtime_plan(ew_runtime *runtime, const ew_planning *planning, ew_error *error);

typedef struct ew_plan_report {
    bool planned; /* false if the work ended before anything was measured */
    ew_plan_account account;
    ew_duty duties[EW_MOST_PLANNED]; /* of the last plan, for each worker */
    ew_error note;                   /* empty, or why a clock or a sensor went unused */
    EW_RESERVED(4);
} ew_plan_report;

/* Puts all workers back to work, restores the clocks, and keeps the machine's model in the cache
 * for the next run. `report` may be NULL. */
EW_API void ew_runtime_end_plan(ew_runtime *runtime, ew_plan_report *report);

#ifdef __cplusplus
}
#endif
#endif
