/* What an island does, whichever way it is advanced. */
#include "optimize/optimizer.h"

typedef struct step {
    ew_optimizer *optimizer;
    uint64_t generation;
    const double *outputs; /* of a batch that is closing */
} step;

uint64_t ew_island_goal(const ew_island *island, uint64_t generation) {
    uint64_t goal = generation * island->plan.population;
    return island->on_target ? 0 : island->plan.limit ? ew_min(goal, island->plan.limit) : goal;
}

uint64_t ew_evaluations_made(const ew_optimizer *optimizer) {
    uint64_t total = 0;
    for (size_t i = 0; i < optimizer->options.islands; i++)
        total += optimizer->search.islands[i].evaluations;
    return total;
}

bool ew_all_have_reached(const ew_optimizer *optimizer, uint64_t generation) {
    for (size_t i = 0; i < optimizer->active_count && !ew_is_exhausted(optimizer); i++)
        if (optimizer->active[i]->evaluations < ew_island_goal(optimizer->active[i], generation))
            return false;
    return true;
}

/* Returns whether the island was short of the generation, and so has proposed. */
static bool propose(const step *work, ew_island *island) {
    if (island->evaluations >= ew_island_goal(island, work->generation))
        return false;
    island->trials = work->optimizer->search.plan.algorithm->propose(island->state);
    island->wanted = (uint32_t)ew_min(island->trials.count, ew_island_left(island));
    return true;
}

/* Returns the violation. NULL outputs fail. */
static double read_outputs(const ew_space *space, const double *outputs, double *values) {
    bool failed = !outputs;
    double violation = 0;
    for (size_t i = 0; !failed && i < space->objectives; i++)
        failed = !isfinite(outputs[i]);
    for (size_t i = 0; !failed && i < space->constraints; i++) {
        double excess = outputs[space->objectives + i];
        excess =
            i + space->equalities < space->constraints ? excess : fabs(excess) - space->tolerance;
        failed = isnan(excess);
        violation += excess > 0 ? excess : 0;
    }
    for (size_t i = 0; i < space->objectives; i++)
        values[i] = failed ? INFINITY : outputs[i];
    return failed ? INFINITY : violation;
}

/* One draw of a noisy function may be low by luck, so there the average must be. */
static bool is_on_target(const ew_optimizer *optimizer, const ew_island *island, bool has_hit) {
    const ew_algorithm *algorithm = optimizer->search.plan.algorithm;
    ew_outcome best;
    if (!has_hit || !algorithm->noise)
        return has_hit;
    if (algorithm->noise(island->state, &best).repeats == 0)
        return !optimizer->space.is_noisy;
    return best.violation == 0 && best.value <= optimizer->options.target;
}

static void accept(const ew_optimizer *optimizer, ew_island *island, const double *outputs) {
    const ew_space *space = &optimizer->space;
    const ew_trials *trials = &island->trials;
    size_t width = (size_t)space->objectives + space->constraints;
    bool has_hit = false;
    for (size_t i = 0; i < trials->count; i++) {
        double *values = trials->values + i * space->objectives;
        const double *own = i < island->wanted ? outputs + i * width : NULL;
        trials->violations[i] = read_outputs(space, own, values);
        has_hit |= trials->violations[i] == 0 && *values <= optimizer->options.target;
        if (own && trials->constraints)
            memcpy(trials->constraints + i * space->constraints, own + space->objectives,
                   space->constraints * sizeof *own);
    }
    optimizer->search.plan.algorithm->accept(island->state);
    island->on_target |= is_on_target(optimizer, island, has_hit);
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

void ew_islands_propose(ew_optimizer *optimizer, uint64_t generation) {
    for_each_island(&(step){optimizer, generation, NULL}, &(ew_job_kind){.run = propose_job});
}

void ew_islands_accept(ew_optimizer *optimizer, const double *outputs) {
    for_each_island(&(step){optimizer, 0, outputs}, &(ew_job_kind){.run = accept_job});
}

ew_status ew_islands_advance(ew_optimizer *optimizer, uint64_t generation, ew_error *error) {
    static const ew_job_kind advance_job = {.run = advance_island};
    return ew_runtime_run(optimizer->scorer.runtime, &advance_job,
                          &(step){optimizer, generation, NULL}, optimizer->active_count, error);
}
