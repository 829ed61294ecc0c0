/* Measures the islands where they meet, and applies the rules of a budget and a target. */
#include "base/error.h"
#include "evolve/pareto/hypervolume.h"
#include "optimize/optimizer.h"

size_t ew_gather_members(ew_optimizer *optimizer) {
    size_t size = ew_member_size(&optimizer->space), count = 0;
    uint32_t most = optimizer->space.objectives > 1 ? optimizer->options.population : 1;
    for (size_t i = 0; i < optimizer->options.islands; i++)
        if (optimizer->search.islands[i].evaluations > 0)
            count += ew_island_emigrate(&optimizer->search, &optimizer->search.islands[i], most,
                                        optimizer->search.scratch.members + count * size);
    for (size_t i = 0, feasible = 0; i < count; i++) {
        double *member = optimizer->search.scratch.members + i * size,
               *place = optimizer->search.scratch.members + feasible * size;
        if (member[size - 1] > 0)
            continue;
        for (size_t k = 0; place != member && k < size; k++) {
            double held = place[k];
            place[k] = member[k];
            member[k] = held;
        }
        feasible++;
    }
    return count;
}

void ew_corner_behind(const double *values, size_t stride, size_t count, size_t objectives,
                      double *corner) {
    for (size_t axis = 0; axis < objectives; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            low = fmin(low, values[i * stride + axis]);
            high = fmax(high, values[i * stride + axis]);
        }
        corner[axis] = high + (high > low ? high / 10 - low / 10 : fmax(1, fabs(high)) / 10);
    }
}

ew_outcome ew_assess_members(const ew_optimizer *optimizer, size_t count,
                             ew_history_corner *corner) {
    const ew_space *space = &optimizer->space;
    const double *values = optimizer->search.scratch.members + space->variables;
    size_t size = ew_member_size(space), feasible = 0;
    ew_outcome best = EW_FAILED;
    for (size_t i = 0; i < count; i++) {
        ew_outcome outcome = {values[i * size], values[i * size + space->objectives]};
        best = ew_is_better(outcome, best) ? outcome : best;
        feasible += outcome.violation == 0;
    }
    if (space->objectives == 1 || feasible == 0)
        return best;
    if (!corner->is_set)
        ew_corner_behind(values, size, feasible, space->objectives, corner->values);
    corner->is_set = true;
    best.value =
        -ew_dominated_volume(values, size, feasible, space->objectives, corner->values, true).value;
    return best;
}

ew_milestone ew_milestone_of(const ew_optimizer *optimizer, ew_outcome quality) {
    double value = optimizer->space.objectives > 1 ? -quality.value : quality.value;
    return (ew_milestone){ew_evaluations_made(optimizer), quality.violation == 0 ? value : NAN};
}

/* An island on target stops at once, and the others at the next check. */
static bool check_end(ew_search *search, bool is_exhausted) {
    bool on_target = false, all_done = true;
    uint64_t most = 0;
    for (size_t i = 0; i < search->plan.islands; i++) {
        const ew_island *island = &search->islands[i];
        on_target |= island->on_target;
        all_done &=
            island->on_target || (island->plan.limit && island->evaluations >= island->plan.limit);
        most = ew_max(most, island->evaluations);
    }
    if (!all_done && !is_exhausted &&
        !(on_target && ew_search_is_due(search, search->plan.target_interval)))
        return false;
    search->ended = 1 + (on_target      ? EW_STOP_TARGET
                         : is_exhausted ? EW_STOP_EXHAUSTED
                                        : EW_STOP_EVALUATIONS);
    search->generation = ew_divide_up(most, search->plan.population);
    return true;
}

static bool any_on_target(const ew_search *search) {
    for (size_t i = 0; i < search->plan.islands; i++)
        if (search->islands[i].on_target)
            return true;
    return false;
}

static bool is_assessed(const ew_search *search) {
    return ew_search_is_due(search, search->history_step) ||
           ew_search_is_due(search, search->plan.stall_interval);
}

/* The last island has the least budget, which a resumed run's limit may only exceed. */
uint64_t ew_optimizer_earliest_end(const ew_optimizer *optimizer) {
    const ew_search *search = &optimizer->search;
    const ew_search_plan *plan = &search->plan;
    uint64_t budget = search->islands[plan->islands - 1].plan.budget;
    uint64_t end = budget ? budget / plan->population : UINT64_MAX;
    if (plan->stall_interval)
        end = ew_min(end, ew_round_up(search->improved + plan->stall, plan->stall_interval));
    return end;
}

void ew_optimizer_record_meeting(ew_optimizer *optimizer, const ew_meeting *meeting) {
    ew_search *search = &optimizer->search;
    search->generation = meeting->generation;
    if (!is_assessed(search))
        return;
    optimizer->standing = ew_milestone_of(optimizer, meeting->best);
    optimizer->standing.evaluations = meeting->evaluations;
    ew_search_assess(search, meeting->best, optimizer->standing);
}

ew_status ew_optimizer_reach(ew_optimizer *optimizer, uint64_t generation, ew_error *error) {
    ew_search *search = &optimizer->search;
    search->generation = generation;
    if (check_end(search, ew_is_exhausted(optimizer)))
        return EW_OK;
    if (is_assessed(search)) {
        ew_outcome quality =
            ew_assess_members(optimizer, ew_gather_members(optimizer), &optimizer->corner);
        if (isnan(quality.value))
            return EW_FAIL_MEMORY(error);
        optimizer->standing = ew_milestone_of(optimizer, quality);
        ew_search_assess(search, quality, optimizer->standing);
    }
    /* A migrant on target would stop a swarm that had not itself found it. */
    if (!search->ended && ew_search_is_due(search, search->plan.migration_interval) &&
        !any_on_target(search))
        ew_search_migrate(search);
    return EW_OK;
}
