/* Chooses among three ways to advance the islands, which make the same calls on each: the mapper
 * runs a swarm's whole generations, a job takes one island all the way, or all go in batches. */
#include "base/error.h"
#include "optimize/optimizer.h"
#include "runtime/flow.h"

/* Operations of a generation below which sharing it costs more than it saves. */
static const double LEAST_SHARED_COST = 2e5;

/* The mapper leaves out a last generation that the budget cuts short. */
static ew_status advance_swarms(ew_optimizer *optimizer, uint64_t generation, ew_stretch *stretch,
                                ew_error *error) {
    const ew_optimize_options *options = &optimizer->options;
    for (size_t i = 0; i < optimizer->active_count; i++) {
        optimizer->states[i] = optimizer->active[i]->state;
        optimizer->counts[i] = optimizer->active[i]->evaluations;
        optimizer->goals[i] = ew_island_goal(optimizer->active[i], generation);
    }
    EW_TRY(ew_mapper_advance(optimizer->scorer.mapper, optimizer->states, optimizer->active_count,
                             optimizer->counts, optimizer->goals, options->target, stretch, error));
    for (size_t i = 0; i < optimizer->active_count; i++) {
        ew_island *island = optimizer->active[i];
        bool advanced = optimizer->counts[i] > island->evaluations;
        island->evaluations = optimizer->counts[i];
        if (isnan(options->target) || !advanced ||
            !optimizer->search.plan.algorithm->emigrate(island->state, 1,
                                                        optimizer->search.scratch.arrivals))
            continue;
        ew_outcome best = ew_member_outcome(&optimizer->space, optimizer->search.scratch.arrivals);
        island->on_target = best.violation == 0 && best.value <= options->target;
    }
    if (stretch && stretch->generation) {
        size_t count;
        const ew_meeting *meetings = ew_stretch_meetings(stretch, &count);
        for (size_t i = 0; i < count; i++)
            ew_optimizer_record_meeting(optimizer, &meetings[i]);
        generation = stretch->generation;
    }
    return ew_optimizer_advance_in_batches(optimizer, generation, error);
}

static bool whole_islands_suit(const ew_optimizer *optimizer) {
    const ew_objective *objective = optimizer->problem.objective;
    ew_runtime *runtime = optimizer->scorer.runtime;
    if (!ew_scores_anywhere(&optimizer->scorer) || (objective && ew_runtime_has_devices(runtime)))
        return false;
    size_t islands = optimizer->active_count;
    bool even = 10 * islands >= 9 * ew_round_up(islands, ew_runtime_width(runtime));
    return even || (objective &&
                    ew_objective_describe(objective).operations * optimizer->options.population <
                        LEAST_SHARED_COST);
}

static ew_status advance(ew_optimizer *optimizer, uint64_t generation, ew_stretch *stretch,
                         ew_error *error) {
    if (optimizer->scorer.delegate || optimizer->needs_batches)
        return ew_optimizer_advance_in_batches(optimizer, generation, error);
    if (optimizer->scorer.mapper && ew_mapper_takes(optimizer->search.plan.algorithm))
        return advance_swarms(optimizer, generation, stretch, error);
    if (!whole_islands_suit(optimizer))
        return ew_optimizer_advance_in_batches(optimizer, generation, error);
    return ew_islands_advance(optimizer, generation, error);
}

ew_status ew_optimizer_advance(ew_optimizer *optimizer, uint64_t generation, ew_error *error) {
    return advance(optimizer, generation, NULL, error);
}

ew_status ew_optimizer_advance_all(ew_optimizer *optimizer, uint64_t *generation, uint64_t furthest,
                                   double seconds_left, ew_error *error) {
    ew_stretch stretch = {.search = &optimizer->search,
                          .furthest = ew_min(furthest, ew_optimizer_earliest_end(optimizer)),
                          .seconds_left = seconds_left};
    ew_status status = advance(optimizer, *generation, &stretch, error);
    *generation = stretch.generation ? stretch.generation : *generation;
    ew_record_free(&stretch.meetings);
    return status;
}
