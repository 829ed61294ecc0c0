/* The mappings to the CPU's threads. */
#ifndef EW_OPTIMIZE_MAPPING_THREADS_H
#define EW_OPTIMIZE_MAPPING_THREADS_H

#include "optimize/algorithms/swarm/swarm.h"
#include "optimize/objectives/objective.h"

/* An island that is to run so many generations, or until it meets its target. */
typedef struct ew_mapping_epoch {
    ew_swarm *swarm;
    uint32_t generations;
} ew_mapping_epoch;

typedef struct ew_point_batch {
    const double *coordinates;
    size_t stride, count;
    double *outputs;
} ew_point_batch;

/* On this thread. Sets the evaluations, and credits no worker. False without memory. */
bool ew_run_island(const ew_objective *objective, ew_swarm *swarm, uint32_t generations,
                   ew_workspace *workspace, uint64_t *evaluations);

/* These credit the CPU. The first gives each island a thread; the second shares each generation's
 * trials among all threads. */
ew_status ew_run_islands_whole(ew_runtime *runtime, const ew_objective *objective,
                               const ew_mapping_epoch *epochs, size_t count, ew_error *error);
ew_status ew_run_islands_sliced(ew_runtime *runtime, const ew_objective *objective,
                                const ew_mapping_epoch *epochs, size_t count, ew_error *error);
ew_status ew_run_points(ew_runtime *runtime, const ew_objective *objective, ew_point_batch points,
                        ew_error *error);

#endif
