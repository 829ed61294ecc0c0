/* What a search sends between ranks, and rank 0's state. */
#ifndef EW_OPTIMIZE_SPREAD_CARGO_H
#define EW_OPTIMIZE_SPREAD_CARGO_H

#include "optimize/spread/remote.h"
#include "runtime/backends/mpi/residence.h"

typedef enum ew_remote_task { EW_TASK_POINTS, EW_TASK_ADVANCE, EW_TASK_FETCH } ew_remote_task;

/* Begins each lot. */
typedef struct ew_remote_terms {
    uint64_t generation;
    uint64_t migrants; /* that each island is to offer */
    double seconds_left;
} ew_remote_terms;

/* Follows the outputs of a lot of points. */
typedef struct ew_points_note {
    ew_command_report tally; /* during this lot; zero at home, where the leader's command counts */
    uint32_t cut_short;
    uint32_t unproven; /* that rank's command has never answered */
    char warning[256];
} ew_points_note;

/* How an island comes to the rank that is to advance it. */
typedef enum ew_coming { EW_ALREADY_THERE, EW_NEWBORN, EW_WITH_STATE } ew_coming;

struct ew_remote {
    ew_world *world;
    ew_point_scorer *scorer;
    ew_optimizer *optimizer;
    ew_record briefing;
    ew_remote_terms terms;
    bool deals_points;

    /* Of points. */
    const double *points;
    double *outputs;
    size_t count, scored;
    ew_record doubtful; /* the numbers of points that only an unproven command has failed on */
    ew_points_note notes;
    bool warned;
    double point_seconds;
    int losses; /* rounds in a row that rank 0 alone would have done sooner */

    /* Of islands. */
    ew_residence residence;
    ew_store mirrors;
    uint64_t last_step; /* its generations */
    bool stale;
};

extern const ew_trade ew_optimize_trade;

/* Each of these writes or reads. The first leaves out an ew_objective. */
void ew_transfer_problem(ew_record *record, ew_arena *arena, ew_optimize_problem *problem,
                         ew_optimize_options *options);
void ew_transfer_migrants(ew_record *record, const ew_optimizer *optimizer, uint32_t *count,
                          double *migrants);
/* Of all but the first `whole` members, only the values and the violation. */
void ew_transfer_members(ew_record *record, const ew_optimizer *optimizer, uint64_t whole,
                         uint32_t *count, double *members);

#endif
