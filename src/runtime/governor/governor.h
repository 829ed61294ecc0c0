/* The thread that runs the planner beside a search. It watches the workers and the meter, and moves
 * threads, rests and clocks while the work goes on, so a search needs to know nothing of it. */
#ifndef EW_RUNTIME_GOVERNOR_GOVERNOR_H
#define EW_RUNTIME_GOVERNOR_GOVERNOR_H

#include "evowatt/planning.h"
#include "runtime/backends/cpu/pool.h"
#include "runtime/dispatcher.h"

typedef struct ew_governor ew_governor;

ew_status ew_governor_start(const ew_planning *planning, ew_pool *pool, ew_dispatcher *dispatcher,
                            ew_governor **governor, ew_error *error);
/* Puts all workers back to work, remembers the model, and frees the governor. `report` may be NULL.
 */
void ew_governor_stop(ew_governor *governor, ew_plan_report *report);

/* These do nothing for a NULL governor. Between entering and leaving, the workers have work; the
 * rest of the time is the master's alone. */
void ew_governor_enter(ew_governor *governor);
void ew_governor_leave(ew_governor *governor, bool from_flow);
/* How long the search, or else only its present flow, is expected to go on. Any thread may call. */
void ew_governor_expect(ew_governor *governor, double seconds, bool whole_search);

#endif
