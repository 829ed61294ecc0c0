/* The state of a search. An island is at generation g once it has made g times its population in
 * evaluations. Methods with generations of other sizes overshoot, and then wait for the rest. */
#ifndef EW_OPTIMIZE_OPTIMIZER_H
#define EW_OPTIMIZE_OPTIMIZER_H

#include "base/memory.h"
#include "evolve/numeric/points.h"
#include "optimize/scorer.h"

enum { EW_MILESTONES = 128 };

/* What rank 0 knows of an island that lives on a rank: its best members as of the last step, and
 * the migrants that await it. */
typedef struct ew_island_mirror {
    double *members, *migrants;
    uint32_t member_count, migrant_count;
} ew_island_mirror;

typedef struct ew_island {
    ew_island_plan plan;
    void *state;
    ew_island_mirror *mirror; /* NULL unless `state` may be out of date */
    uint64_t evaluations;
    uint32_t on_target;
    ew_trials trials; /* between a propose and its accept; else their count is 0 */
    uint32_t wanted;  /* of those, within the budget */
    char apart[EW_CACHE_LINE];
} ew_island;

/* What the stop rules and the history go by. Stored as it is. */
typedef struct ew_watch_state {
    uint64_t generation;
    uint64_t improved; /* the generation at which `record` last fell */
    ew_outcome record; /* its value is the best one, or minus a hypervolume */
    uint64_t history_step;
    uint32_t history_count;
    uint32_t ended; /* 0, or one more than an ew_stop */
    uint64_t has_corner;
    double corner[EW_MOST_OBJECTIVES];
    ew_milestone history[EW_MILESTONES];
} ew_watch_state;

struct ew_optimizer {
    ew_store store;
    ew_optimize_problem problem;
    ew_optimize_options options;
    ew_space space;
    const ew_algorithm *algorithm;
    ew_point_scorer scorer;
    ew_island *islands;
    ew_watch_state watch;

    /* Working memory. */
    double *members, *arrivals; /* of all islands, and for one */
    ew_sort_item *items, *spare;
    uint32_t *places, *sent;
    void **states;
    uint64_t *counts, *goals;
    ew_record points, outputs;
    const double *asked; /* the open round's points, or NULL */
    size_t asked_count;

    /* Of this process's part in the run. */
    double started, saved, reported;
    ew_milestone standing;
    bool out_of_time, interrupted;
    bool spoilt; /* a round was given up, so this state must not be saved */
};

/* Checks the problem and the options, copies what they point to, and makes the library's choices.
 */
ew_status ew_settle(ew_optimizer *optimizer, ew_error *error);

/* The most members that an island gives at once. */
static inline uint32_t ew_members_given(const ew_optimizer *optimizer) {
    const ew_optimize_options *options = &optimizer->options;
    return optimizer->space.objectives > 1 ? options->population : options->migrants;
}

/* Gives island `index` of the search its plan and a new state. Returns false without memory. */
bool ew_island_renew(const ew_optimizer *optimizer, uint32_t index, ew_island *island);
/* As the method's own calls, wherever the island lives. */
uint32_t ew_island_emigrate(const ew_optimizer *optimizer, const ew_island *island, uint32_t most,
                            double *members);
void ew_island_immigrate(const ew_optimizer *optimizer, ew_island *island, uint32_t count,
                         const double *members);

uint64_t ew_evaluations_made(const ew_optimizer *optimizer);
bool ew_all_have_reached(const ew_optimizer *optimizer, uint64_t generation);

/* Has every island that is short of `generation` propose, and sets `asked`. One must be. */
ew_status ew_open_round(ew_optimizer *optimizer, uint64_t generation, ew_error *error);
void ew_close_round(ew_optimizer *optimizer, const double *outputs);
/* Brings all islands to `generation` with the problem's function, by whichever way is fastest. */
ew_status ew_advance(ew_optimizer *optimizer, uint64_t generation, ew_error *error);

/* The next generation at which islands meet; a step may not pass it. */
uint64_t ew_next_meeting(const ew_optimizer *optimizer);
/* Records that all islands are at `generation`; migrates, and applies the stop rules. */
ew_status ew_reach(ew_optimizer *optimizer, uint64_t generation, ew_error *error);

/* Copies each island's best member, or with several objectives all, to `members`, the feasible
 * ones first. */
size_t ew_gather_members(ew_optimizer *optimizer);
/* How good the gathered members are. It fixes the watch's corner if that is still open. The value
 * is NaN without memory. */
ew_outcome ew_appraise(const ew_optimizer *optimizer, size_t count, ew_watch_state *watch);
ew_milestone ew_milestone_of(const ew_optimizer *optimizer, ew_outcome appraisal);
/* A tenth of their span behind the worst of `count` rows of objectives, `stride` apart. */
void ew_corner_behind(const double *values, size_t stride, size_t count, size_t objectives,
                      double *corner);

void ew_island_transfer(const ew_optimizer *optimizer, ew_island *island, ew_record *record);
ew_status ew_optimizer_load(ew_optimizer *optimizer, ew_error *error);
static inline uint64_t ew_generations_left(const ew_optimizer *optimizer) {
    uint64_t limit = optimizer->options.generations;
    return limit ? limit - ew_min(limit, optimizer->watch.generation) : UINT64_MAX;
}

/* The optimizer's ew_command_watcher. */
bool ew_report_progress(void *optimizer, double done, const char *warning);

#endif
