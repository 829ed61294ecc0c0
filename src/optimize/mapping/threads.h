/* The mappings to the CPU's threads. */
#ifndef EW_OPTIMIZE_MAPPING_THREADS_H
#define EW_OPTIMIZE_MAPPING_THREADS_H

#include "optimize/objectives/objective.h"
#include "optimize/algorithms/swarm/swarm.h"

/* An island that is to run so many generations, or until it meets its target. */
typedef struct ew_stint {
    ew_swarm *swarm;
    uint32_t generations;
} ew_stint;

typedef struct ew_points {
    const double *coordinates;
    size_t stride, count;
    double *outputs;
} ew_points;

/* On this thread. Sets the evaluations, and credits no worker. False without memory. */
bool ew_run_island(const ew_objective *objective, ew_swarm *swarm, uint32_t generations,
                   ew_workspace *workspace, uint64_t *evaluations);

/* These credit the CPU. The first gives each island a thread; the second shares each generation's
 * trials among all threads. */
ew_status ew_run_islands_whole(ew_runtime *runtime, const ew_objective *objective,
                               const ew_stint *stints, size_t count, ew_error *error);
ew_status ew_run_islands_sliced(ew_runtime *runtime, const ew_objective *objective,
                                const ew_stint *stints, size_t count, ew_error *error);
ew_status ew_run_points(ew_runtime *runtime, const ew_objective *objective, ew_points points,
                        ew_error *error);

#endif
