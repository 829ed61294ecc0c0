/* Runs long, independent computations side by side. Each has a team: a runtime of its own, with a
 * part of the CPU's threads. Its serial steps then overlap with the work of the others. */
#ifndef EW_RUNTIME_TEAMS_H
#define EW_RUNTIME_TEAMS_H

#include "runtime/job.h"

typedef struct ew_team_batch {
    /* Is called on a team's thread. It should return soon after *cancelled is set. */
    ew_status (*run)(void *context, size_t index, ew_runtime *team, const atomic_bool *cancelled,
                     ew_error *error);
    /* Is called on the caller's thread, many times a second and at the end. False cancels. */
    bool (*watch)(void *context);
    void *context;
    size_t count;
    size_t most_teams; /* that fit in memory */
} ew_team_batch;

/* The computations start in order. After a cancellation some are not done, which is no error. */
ew_status ew_teams_run(ew_runtime *runtime, const ew_team_batch *batch, ew_error *error);

/* Adds a team's evaluations to the report of the CPU. Any thread may call it. */
void ew_runtime_add_evaluations(ew_runtime *runtime, uint64_t count);

#endif
