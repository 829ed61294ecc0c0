/* A search over several ranks, for an ew_objective or a command. Islands live on the ranks, and
 * only their migrants travel. Where islands are too few, or the function is a command, the points
 * of each round are dealt out instead, for as long as that pays.
 *
 * The calls that take an ew_remote do nothing, or give false, for NULL. */
#ifndef EW_OPTIMIZE_SPREAD_REMOTE_H
#define EW_OPTIMIZE_SPREAD_REMOTE_H

#include "optimize/optimizer.h"

/* Sets scorer->remote, if the runtime leads other ranks. `optimizer` is NULL if points are only
 * evaluated. Close it even after a failure. */
ew_status ew_remote_open(ew_point_scorer *scorer, const ew_optimize_options *options,
                         ew_optimizer *optimizer, ew_error *error);
/* Brings the islands home if `status` is EW_OK, and returns the first failure. */
ew_status ew_remote_close(ew_point_scorer *scorer, ew_status status, ew_error *error);

bool ew_remote_takes_points(const ew_remote *remote);
ew_status ew_remote_score(ew_remote *remote, const double *points, size_t count, double *outputs,
                          ew_error *error);

bool ew_remote_takes_islands(const ew_remote *remote);
ew_status ew_remote_advance(ew_remote *remote, uint64_t generation, ew_error *error);
/* Brings the islands' states up to date, as for a checkpoint. */
ew_status ew_remote_fetch(ew_remote *remote, ew_error *error);

bool ew_remote_wants_stop(const ew_remote *remote);
/* The other ranks get this for ew_runtime_expect. */
void ew_remote_expect(ew_remote *remote, double seconds);
/* The least that a step should last, for rank 0's messages to take little of it. */
double ew_remote_step_seconds(const ew_remote *remote);

#endif
