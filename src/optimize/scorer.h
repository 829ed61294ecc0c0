/* Evaluates points with whichever kind of function a problem has. */
#ifndef EW_OPTIMIZE_SCORER_H
#define EW_OPTIMIZE_SCORER_H

#include "optimize/mapping/mapper.h"
#include "optimize/objectives/command/command.h"

/* Scores a batch in the scorer's place, as other ranks do. */
typedef ew_status ew_score_delegate(void *context, const double *points, size_t count,
                                    double *outputs, ew_error *error);

typedef struct ew_point_scorer {
    const ew_optimize_problem *problem;
    ew_runtime *runtime;
    ew_mapper *mapper;           /* for an ew_objective */
    ew_command *command;         /* for a command */
    ew_score_delegate *delegate; /* or NULL */
    void *delegate_context;
    ew_command_watcher *watcher;
    void *context;
    double seconds_per_point; /* of a thread-safe function, as last measured */
} ew_point_scorer;

/* Checks the function and the counts, and fills in those that an ew_objective gives. */
ew_status ew_settle_function(ew_optimize_problem *problem, ew_error *error);
bool ew_has_function(const ew_optimize_problem *problem);

/* Set the problem, the runtime and the watcher first. Close it even when this fails. */
ew_status ew_point_scorer_open(ew_point_scorer *scorer, const ew_space *space,
                               const ew_optimize_options *options, ew_error *error);
void ew_point_scorer_close(ew_point_scorer *scorer);

/* On all workers, from the caller's thread. After EW_INTERRUPTED, outputs not made are NaN. */
ew_status ew_score_batch(ew_point_scorer *scorer, const double *points, size_t count,
                         double *outputs, ew_error *error);

/* The same, but a command returns once the first `*done` have their outputs, and works on at the
 * rest, with which the next call must begin. `*done` becomes how many have theirs. */
ew_status ew_score_first(ew_point_scorer *scorer, const double *points, size_t *done, size_t count,
                         double *outputs, ew_error *error);

/* Whether any thread may call ew_score_here, which returns false without memory. */
bool ew_scores_anywhere(const ew_point_scorer *scorer);
bool ew_score_here(const ew_point_scorer *scorer, const double *points, size_t stride, size_t count,
                   double *outputs, ew_workspace *workspace);

#endif
