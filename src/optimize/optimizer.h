/* The state of an optimisation. An island is at generation g once it has made g times its
 * population in evaluations. Algorithms with generations of other sizes overshoot, and then wait
 * for the rest. */
#ifndef EW_OPTIMIZE_OPTIMIZER_H
#define EW_OPTIMIZE_OPTIMIZER_H

#include "evolve/evolution.h"
#include "optimize/evaluations.h"
#include "optimize/scorer.h"
#include "optimize/variables.h"

enum { EW_MILESTONES = 128 };

/* Bounds the hypervolumes that the history and the stall rule go by. Stored as it is. */
typedef struct ew_history_corner {
    uint64_t is_set;
    double values[EW_MOST_OBJECTIVES];
} ew_history_corner;

struct ew_optimizer {
    ew_store store;
    ew_optimize_problem problem;
    ew_optimize_options options;
    uint64_t budget;     /* that the run began with; `evaluations` may since have been raised */
    bool is_of_format_1; /* the checkpoint that it resumes */
    ew_variables variables;
    ew_space space;
    ew_point_scorer scorer;
    ew_search search;
    ew_history_corner corner;
    ew_evolution evolution;

    bool has_evaluations;
    ew_evaluations evaluations;
    uint64_t finite_points; /* of a space that the search may exhaust; else 0 */
    bool needs_batches;     /* neither devices nor ranks can advance its islands */

    /* The islands that this process advances, and working memory for each. */
    ew_island **active;
    uint32_t active_count;
    void **states;
    uint64_t *counts, *goals;
    ew_record points, outputs, answers;
    const double *asked;              /* the points that wait for their outputs, or NULL */
    size_t asked_count, needed_count; /* the islands need only the first so many now */

    /* Of this process's part in the run. */
    double reported;
    ew_milestone standing;
    bool out_of_time, has_advised;
    bool spoilt; /* a batch was given up, so this state must not be saved */
};

/* settings.c. Checks the problem and the options, copies what they point to, and makes the
 * library's choices. */
ew_status ew_optimizer_settle(ew_optimizer *optimizer, ew_error *error);

/* optimizer.c. Settles the options and plans the islands, which get no states. */
ew_status ew_optimizer_plan(ew_optimizer *optimizer, ew_error *error);
/* Frees all but the scorer and the optimizer itself. */
void ew_optimizer_clear(ew_optimizer *optimizer);

/* islands.c */
uint64_t ew_island_goal(const ew_island *island, uint64_t generation);
/* Takes each active island all the way on one thread. */
ew_status ew_islands_advance(ew_optimizer *optimizer, uint64_t generation, ew_error *error);
uint64_t ew_evaluations_made(const ew_optimizer *optimizer);
bool ew_all_have_reached(const ew_optimizer *optimizer, uint64_t generation);
/* Has every island that is short of `generation` propose. In the outputs, its points begin at its
 * entry of `counts`. */
void ew_islands_propose(ew_optimizer *optimizer, uint64_t generation);
void ew_islands_accept(ew_optimizer *optimizer, const double *outputs);

/* batches.c. The first opens a batch for the islands that are short of `generation`, of which there
 * must be one. It sets `asked`, or closes the batch at once if all its points are known. The second
 * closes it, with the outputs of the first `count` that were asked for. */
ew_status ew_optimizer_propose(ew_optimizer *optimizer, uint64_t generation, ew_error *error);
void ew_optimizer_accept(ew_optimizer *optimizer, const double *outputs, size_t count);
ew_status ew_optimizer_advance_in_batches(ew_optimizer *optimizer, uint64_t generation,
                                          ew_error *error);
/* At a stop: keeps what a command has done ahead, and ends the rest. */
void ew_optimizer_collect(ew_optimizer *optimizer);

/* advance.c. Brings the active islands to `generation` with the problem's function, by the fastest
 * way. */
ew_status ew_optimizer_advance(ew_optimizer *optimizer, uint64_t generation, ew_error *error);
/* The same for a process that has all the islands, which a device may then keep across meetings. It
 * changes `generation` to where they are: at most `furthest`, and with only that meeting to hold.
 */
ew_status ew_optimizer_advance_all(ew_optimizer *optimizer, uint64_t *generation, uint64_t furthest,
                                   double seconds_left, ew_error *error);

/* rules.c. Records that all islands are at `generation`; migrates, and applies the stop rules. */
ew_status ew_optimizer_reach(ew_optimizer *optimizer, uint64_t generation, ew_error *error);
/* The first generation at which a stall or the budget could end the search. */
uint64_t ew_optimizer_earliest_end(const ew_optimizer *optimizer);
/* Records a meeting that a device has held, and that did not end the search. */
void ew_optimizer_record_meeting(ew_optimizer *optimizer, const ew_meeting *meeting);
/* Copies each island's best member, or with several objectives all, to the search's scratch, the
 * feasible ones first. */
size_t ew_gather_members(ew_optimizer *optimizer);
/* How good the gathered members are. It sets the corner if that is still open. The value is NaN
 * without memory. */
ew_outcome ew_assess_members(const ew_optimizer *optimizer, size_t count,
                             ew_history_corner *corner);
ew_milestone ew_milestone_of(const ew_optimizer *optimizer, ew_outcome quality);
/* A tenth of their span behind the worst of `count` rows of objectives, `stride` apart. */
void ew_corner_behind(const double *values, size_t stride, size_t count, size_t objectives,
                      double *corner);

/* checkpoint.c. Before a resumed run is planned, this learns the file's format and first budget. */
ew_status ew_optimizer_preview_checkpoint(ew_optimizer *optimizer, const char *path,
                                          ew_error *error);
extern const ew_checkpoint_format ew_optimize_checkpoint;

/* result.c. The population that would keep the copies of a command busier, or 0. */
uint32_t ew_suggested_population(const ew_optimizer *optimizer);

static inline uint64_t ew_island_left(const ew_island *island) {
    return island->plan.limit ? island->plan.limit - island->evaluations : UINT64_MAX;
}

static inline bool ew_is_exhausted(const ew_optimizer *optimizer) {
    return optimizer->finite_points && optimizer->evaluations.used >= optimizer->finite_points;
}

static inline uint64_t ew_generations_left(const ew_optimizer *optimizer) {
    uint64_t limit = optimizer->options.generations;
    return limit ? limit - ew_min(limit, optimizer->search.generation) : UINT64_MAX;
}

#endif
