/* Advances the islands. There are three ways, which make the same calls on each island: the mapper
 * runs a swarm's whole generations; a job takes one island all the way on one thread; or in batches
 * all islands propose, and their points make one batch for any workers or for the caller. */
#include <stdlib.h>

#include "base/error.h"
#include "optimize/optimizer.h"
#include "runtime/flow.h"

/* Operations of a generation below which sharing it costs more than it saves. */
static const double LEAST_SHARED_COST = 2e5;

typedef struct step {
    ew_optimizer *optimizer;
    uint64_t generation;
    const double *outputs; /* of a batch that is closing */
} step;

static uint64_t goal_of(const ew_island *island, uint64_t generation) {
    uint64_t goal = generation * island->plan.population;
    return island->on_target ? 0 : island->plan.budget ? ew_min(goal, island->plan.budget) : goal;
}

uint64_t ew_evaluations_made(const ew_optimizer *optimizer) {
    uint64_t total = 0;
    for (size_t i = 0; i < optimizer->options.islands; i++)
        total += optimizer->search.islands[i].evaluations;
    return total;
}

bool ew_all_have_reached(const ew_optimizer *optimizer, uint64_t generation) {
    for (size_t i = 0; i < optimizer->active_count; i++)
        if (optimizer->active[i]->evaluations < goal_of(optimizer->active[i], generation))
            return false;
    return true;
}

/* Returns whether the island was short of the generation, and so has proposed. */
static bool propose(const step *work, ew_island *island) {
    if (island->evaluations >= goal_of(island, work->generation))
        return false;
    island->trials = work->optimizer->search.plan.algorithm->propose(island->state);
    uint64_t left = island->plan.budget ? island->plan.budget - island->evaluations : UINT64_MAX;
    island->wanted = (uint32_t)ew_min(island->trials.count, left);
    return true;
}

/* Returns the violation. NULL outputs fail. */
static double read_outputs(const ew_space *space, const double *outputs, double *values) {
    bool failed = !outputs;
    double violation = 0;
    for (size_t i = 0; !failed && i < space->objectives; i++)
        failed = !isfinite(outputs[i]);
    for (size_t i = space->objectives; !failed && i < space->objectives + space->constraints; i++) {
        failed = isnan(outputs[i]);
        violation += outputs[i] > 0 ? outputs[i] : 0;
    }
    for (size_t i = 0; i < space->objectives; i++)
        values[i] = failed ? INFINITY : outputs[i];
    return failed ? INFINITY : violation;
}

static void accept(const ew_optimizer *optimizer, ew_island *island, const double *outputs) {
    const ew_space *space = &optimizer->space;
    const ew_trials *trials = &island->trials;
    size_t width = (size_t)space->objectives + space->constraints;
    for (size_t i = 0; i < trials->count; i++) {
        double *values = trials->values + i * space->objectives;
        trials->violations[i] =
            read_outputs(space, i < island->wanted ? outputs + i * width : NULL, values);
        island->on_target |= trials->violations[i] == 0 && *values <= optimizer->options.target;
    }
    optimizer->search.plan.algorithm->accept(island->state);
    island->evaluations += island->wanted;
    island->trials.count = island->wanted = 0;
}

static bool advance_island(void *context, size_t index, ew_workspace *workspace) {
    const step *work = context;
    const ew_optimizer *optimizer = work->optimizer;
    ew_island *island = optimizer->active[index];
    size_t width = (size_t)optimizer->space.objectives + optimizer->space.constraints;
    ew_record room = {0};
    bool fed = true;
    while (fed && propose(work, island)) {
        room.size = 0;
        double *outputs = ew_record_extend(&room, island->wanted * width * sizeof *outputs);
        fed = outputs && ew_score_here(&optimizer->scorer, island->trials.points,
                                       island->trials.stride, island->wanted, outputs, workspace);
        if (fed)
            accept(optimizer, island, outputs);
    }
    ew_record_free(&room);
    return fed;
}

static bool propose_job(void *context, size_t index, ew_workspace *workspace) {
    (void)workspace;
    const step *work = context;
    propose(work, work->optimizer->active[index]);
    return true;
}

/* `counts` holds where each island's points begin in the batch. */
static bool accept_job(void *context, size_t index, ew_workspace *workspace) {
    (void)workspace;
    const step *work = context;
    const ew_optimizer *optimizer = work->optimizer;
    size_t width = (size_t)optimizer->space.objectives + optimizer->space.constraints;
    if (optimizer->active[index]->wanted)
        accept(optimizer, optimizer->active[index],
               work->outputs + optimizer->counts[index] * width);
    return true;
}

static void for_each_island(step *work, const ew_job_kind *kind) {
    const ew_optimizer *optimizer = work->optimizer;
    if (optimizer->scorer.runtime)
        ew_runtime_run(optimizer->scorer.runtime, kind, work, optimizer->active_count, NULL);
    for (size_t i = 0; !optimizer->scorer.runtime && i < optimizer->active_count; i++)
        kind->run(work, i, NULL);
}

ew_status ew_optimizer_propose(ew_optimizer *optimizer, uint64_t generation, ew_error *error) {
    for_each_island(&(step){optimizer, generation, NULL}, &(ew_job_kind){.run = propose_job});
    size_t variables = optimizer->space.variables, count = 0;
    bool in_place =
        optimizer->active_count == 1 && optimizer->active[0]->trials.stride == variables;
    optimizer->points.size = 0;
    for (size_t i = 0; i < optimizer->active_count; i++) {
        const ew_island *island = optimizer->active[i];
        optimizer->counts[i] = count;
        count += island->wanted;
        for (size_t row = 0; !in_place && row < island->wanted; row++)
            EW_RECORD_ARRAY(&optimizer->points, island->trials.points + row * island->trials.stride,
                            variables);
    }
    if (optimizer->points.failed) {
        optimizer->spoilt = optimizer->evolution.interrupted = true;
        return EW_FAIL_MEMORY(error);
    }
    const void *points =
        in_place ? (void *)optimizer->active[0]->trials.points : optimizer->points.bytes;
    optimizer->asked = points;
    optimizer->asked_count = count;
    return EW_OK;
}

void ew_optimizer_accept(ew_optimizer *optimizer, const double *outputs) {
    for_each_island(&(step){optimizer, 0, outputs}, &(ew_job_kind){.run = accept_job});
    optimizer->asked = NULL;
    optimizer->asked_count = 0;
}

/* A batch that was given up still counts, so that its points can be the best so far. */
static ew_status advance_in_batches(ew_optimizer *optimizer, uint64_t generation, ew_error *error) {
    size_t width = (size_t)optimizer->space.objectives + optimizer->space.constraints;
    while (!ew_all_have_reached(optimizer, generation)) {
        EW_TRY(ew_optimizer_propose(optimizer, generation, error));
        optimizer->outputs.size = 0;
        double *outputs =
            ew_record_extend(&optimizer->outputs, optimizer->asked_count * width * sizeof *outputs);
        if (!outputs)
            return EW_FAIL_MEMORY(error);
        ew_status status = ew_score_batch(&optimizer->scorer, optimizer->asked,
                                          optimizer->asked_count, outputs, error);
        if (status == EW_OK || status == EW_INTERRUPTED)
            ew_optimizer_accept(optimizer, outputs);
        EW_TRY(status);
    }
    return EW_OK;
}

/* The mapper leaves out a last generation that the budget cuts short. */
static ew_status advance_swarms(ew_optimizer *optimizer, uint64_t generation, ew_error *error) {
    const ew_optimize_options *options = &optimizer->options;
    for (size_t i = 0; i < optimizer->active_count; i++) {
        optimizer->states[i] = optimizer->active[i]->state;
        optimizer->counts[i] = optimizer->active[i]->evaluations;
        optimizer->goals[i] = goal_of(optimizer->active[i], generation);
    }
    EW_TRY(ew_mapper_advance(optimizer->scorer.mapper, optimizer->states, optimizer->active_count,
                             optimizer->counts, optimizer->goals, options->target, error));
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
    return advance_in_batches(optimizer, generation, error);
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

ew_status ew_optimizer_advance(ew_optimizer *optimizer, uint64_t generation, ew_error *error) {
    static const ew_job_kind advance_job = {.run = advance_island};
    if (optimizer->scorer.delegate)
        return advance_in_batches(optimizer, generation, error);
    if (optimizer->scorer.mapper && ew_mapper_takes(optimizer->search.plan.algorithm))
        return advance_swarms(optimizer, generation, error);
    if (!whole_islands_suit(optimizer))
        return advance_in_batches(optimizer, generation, error);
    return ew_runtime_run(optimizer->scorer.runtime, &advance_job,
                          &(step){optimizer, generation, NULL}, optimizer->active_count, error);
}
