/* The state of an optimisation. An island is at generation g once it has made g times its
 * population in evaluations. Algorithms with generations of other sizes overshoot, and then wait
 * for the rest. */
#ifndef EW_OPTIMIZE_OPTIMIZER_H
#define EW_OPTIMIZE_OPTIMIZER_H

#include "evolve/evolution.h"
#include "optimize/scorer.h"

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
    ew_space space;
    ew_point_scorer scorer;
    ew_search search;
    ew_history_corner corner;
    ew_evolution evolution;

    /* The islands that this process advances, and working memory for each. */
    ew_island **active;
    uint32_t active_count;
    void **states;
    uint64_t *counts, *goals;
    ew_record points, outputs;
    const double *asked; /* the points that wait for their outputs, or NULL */
    size_t asked_count;

    /* Of this process's part in the run. */
    double reported;
    ew_milestone standing;
    bool out_of_time;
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
uint64_t ew_evaluations_made(const ew_optimizer *optimizer);
bool ew_all_have_reached(const ew_optimizer *optimizer, uint64_t generation);
/* Has every island that is short of `generation` propose, and sets `asked`. One must be. */
ew_status ew_optimizer_propose(ew_optimizer *optimizer, uint64_t generation, ew_error *error);
void ew_optimizer_accept(ew_optimizer *optimizer, const double *outputs);
/* Brings the active islands to `generation` with the problem's function, by the fastest way. */
ew_status ew_optimizer_advance(ew_optimizer *optimizer, uint64_t generation, ew_error *error);

/* rules.c. Records that all islands are at `generation`; migrates, and applies the stop rules. */
ew_status ew_optimizer_reach(ew_optimizer *optimizer, uint64_t generation, ew_error *error);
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

/* checkpoint.c */
extern const ew_checkpoint_format ew_optimize_checkpoint;

static inline uint64_t ew_generations_left(const ew_optimizer *optimizer) {
    uint64_t limit = optimizer->options.generations;
    return limit ? limit - ew_min(limit, optimizer->search.generation) : UINT64_MAX;
}

#endif
