/* Runs one search's evaluations, or its islands' whole generations, on the runtime's workers, in
 * whichever way turns out fastest. One thread uses it, and not from inside a job. */
#ifndef EW_OPTIMIZE_MAPPING_MAPPER_H
#define EW_OPTIMIZE_MAPPING_MAPPER_H

#include "evowatt/mapping.h"
#include "evowatt/objective.h"
#include "optimize/algorithms/algorithms.h"
#include "optimize/mapping/stretch.h"

typedef struct ew_mapper ew_mapper;

/* `forced` is NULL, a mapping's name, or "all" to time every feasible one at any cost. */
ew_status ew_mapper_new(ew_runtime *runtime, ew_objective *objective, const ew_space *space,
                        const char *forced, ew_mapper **mapper, ew_error *error);
void ew_mapper_free(ew_mapper *mapper);

/* Waits a moment for the devices that the user named, and returns whether they are ready. Without
 * this, the first step waits. */
bool ew_mapper_await(ew_mapper *mapper);

/* `stride` counts doubles from one point to the next. Outputs are as ew_objective_evaluate's. */
ew_status ew_mapper_evaluate(ew_mapper *mapper, const double *points, size_t stride, size_t count,
                             double *outputs, ew_error *error);

/* Whether ew_mapper_advance can run this method's islands. */
bool ew_mapper_takes(const ew_algorithm *method);

/* Runs whole generations of each island, and adds them to its evaluations, until those reach its
 * goal or a feasible trial is at or below the target, which may be NaN. It leaves out a generation
 * that would pass the island's budget. All islands have one method and one population.
 * With a `stretch`, which may be NULL, it may instead leave the islands at the stretch's end,
 * before or after their goals. */
ew_status ew_mapper_advance(ew_mapper *mapper, void *const *islands, uint32_t count,
                            uint64_t *evaluations, const uint64_t *goals, double target,
                            ew_stretch *stretch, ew_error *error);

/* It times a sequential run, for a moment. */
ew_status ew_mapper_explain(ew_mapper *mapper, ew_mapping_report **report, ew_error *error);

#endif
