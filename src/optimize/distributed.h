/* An optimisation over several ranks, for an ew_objective or a command. Islands live on the ranks.
 * Where they are too few, or the function is a command, each batch's points are the tasks instead,
 * for as long as that pays. */
#ifndef EW_OPTIMIZE_DISTRIBUTED_H
#define EW_OPTIMIZE_DISTRIBUTED_H

#include "optimize/optimizer.h"

extern const ew_service ew_optimize_service;

/* Writes or reads what a rank needs of a problem, except an ew_objective. */
void ew_optimize_transfer_problem(ew_record *record, ew_arena *arena, ew_optimize_problem *problem,
                                  ew_optimize_options *options);

/* Follows the outputs of a command's chunk. */
typedef struct ew_command_news {
    ew_command_report tally; /* during this chunk; zero on rank 0, whose command counts itself */
    uint32_t cut_short;
    uint32_t unproven; /* that rank's command has never answered */
    char warning[256];
} ew_command_news;

/* Rank 0's state. Start from zero. */
typedef struct ew_optimize_ranks {
    ew_world *world; /* NULL unless other ranks take part */
    ew_point_scorer *scorer;
    ew_optimizer *optimizer;
    ew_record problem;
    ew_remote_islands islands;

    const double *points;
    double *outputs;
    size_t count, scored;
    ew_record doubtful; /* the numbers of points that only an unproven command has failed on */
    ew_command_news news;
    bool warned;
    int losses; /* batches in a row that rank 0 alone would have done sooner */
} ew_optimize_ranks;

/* If the runtime coordinates other ranks, this sets the scorer's delegate or the evolution's remote
 * islands. `optimizer` is NULL if points are only evaluated. Close it even after a failure. */
ew_status ew_optimize_ranks_open(ew_optimize_ranks *ranks, ew_point_scorer *scorer,
                                 const ew_optimize_options *options, ew_optimizer *optimizer,
                                 ew_error *error);

/* Brings the islands back if `status` is EW_OK, and returns the first failure. */
ew_status ew_optimize_ranks_close(ew_optimize_ranks *ranks, ew_status status, ew_error *error);

#endif
