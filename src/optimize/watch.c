/* What happens where the islands meet: the history, the stop rules and migration. Meetings are at
 * fixed generations, so how a run is cut into steps changes nothing. */
#include "base/error.h"
#include "evolve/pareto/hypervolume.h"
#include "optimize/migration.h"
#include "optimize/optimizer.h"

enum { RULE_INTERVAL = 10 };

static uint64_t stall_interval(const ew_optimizer *optimizer) {
    uint32_t stall = optimizer->options.stall;
    return stall < RULE_INTERVAL ? stall : ew_max(RULE_INTERVAL, stall / 10);
}

static uint64_t target_interval(const ew_optimizer *optimizer) {
    return !isnan(optimizer->options.target) && optimizer->options.islands > 1 ? RULE_INTERVAL : 0;
}

static uint64_t migration_interval(const ew_optimizer *optimizer) {
    return optimizer->options.islands > 1 ? optimizer->options.migration_interval : 0;
}

static bool is_due(const ew_optimizer *optimizer, uint64_t interval) {
    return interval && optimizer->watch.generation % interval == 0;
}

uint64_t ew_next_meeting(const ew_optimizer *optimizer) {
    const uint64_t intervals[] = {optimizer->watch.history_step, stall_interval(optimizer),
                                  target_interval(optimizer), migration_interval(optimizer)};
    uint64_t next = UINT64_MAX;
    for (size_t i = 0; i < sizeof intervals / sizeof *intervals; i++)
        if (intervals[i])
            next = ew_min(next, ew_round_up(optimizer->watch.generation + 1, intervals[i]));
    return next;
}

size_t ew_gather_members(ew_optimizer *optimizer) {
    size_t size = ew_member_size(&optimizer->space), count = 0;
    uint32_t most = optimizer->space.objectives > 1 ? optimizer->options.population : 1;
    for (size_t i = 0; i < optimizer->options.islands; i++)
        if (optimizer->islands[i].evaluations > 0)
            count += ew_island_emigrate(optimizer, &optimizer->islands[i], most,
                                        optimizer->members + count * size);
    for (size_t i = 0, feasible = 0; i < count; i++) {
        double *member = optimizer->members + i * size,
               *place = optimizer->members + feasible * size;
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

ew_outcome ew_appraise(const ew_optimizer *optimizer, size_t count, ew_watch_state *watch) {
    const ew_space *space = &optimizer->space;
    const double *values = optimizer->members + space->variables;
    size_t size = ew_member_size(space), feasible = 0;
    ew_outcome best = EW_FAILED;
    for (size_t i = 0; i < count; i++) {
        ew_outcome outcome = {values[i * size], values[i * size + space->objectives]};
        best = ew_is_better(outcome, best) ? outcome : best;
        feasible += outcome.violation == 0;
    }
    if (space->objectives == 1 || feasible == 0)
        return best;
    if (!watch->has_corner)
        ew_corner_behind(values, size, feasible, space->objectives, watch->corner);
    watch->has_corner = true;
    best.value =
        -ew_dominated_volume(values, size, feasible, space->objectives, watch->corner, true).value;
    return best;
}

ew_milestone ew_milestone_of(const ew_optimizer *optimizer, ew_outcome appraisal) {
    double value = optimizer->space.objectives > 1 ? -appraisal.value : appraisal.value;
    return (ew_milestone){ew_evaluations_made(optimizer), appraisal.violation == 0 ? value : NAN};
}

/* When the list is full, every other entry goes and the step doubles. */
static void extend_history(ew_watch_state *watch, ew_milestone milestone) {
    watch->history[watch->history_count++] = milestone;
    if (watch->history_count < EW_MILESTONES)
        return;
    watch->history_count /= 2;
    watch->history_step *= 2;
    for (size_t i = 0; i < watch->history_count; i++)
        watch->history[i] = watch->history[2 * i + 1];
}

static ew_status take_stock(ew_optimizer *optimizer, ew_error *error) {
    ew_watch_state *watch = &optimizer->watch;
    ew_outcome appraisal = ew_appraise(optimizer, ew_gather_members(optimizer), watch);
    if (isnan(appraisal.value))
        return EW_FAIL_MEMORY(error);
    if (ew_is_better(appraisal, watch->record)) {
        watch->record = appraisal;
        watch->improved = watch->generation;
    }
    optimizer->standing = ew_milestone_of(optimizer, appraisal);
    if (is_due(optimizer, watch->history_step))
        extend_history(watch, optimizer->standing);
    const ew_algorithm *method = optimizer->algorithm;
    uint64_t idle = watch->generation - watch->improved;
    if (is_due(optimizer, stall_interval(optimizer)) && idle >= optimizer->options.stall &&
        (!method->patience ||
         idle * optimizer->options.population >= method->patience(&optimizer->space)))
        watch->ended = EW_STOP_STALL + 1;
    return EW_OK;
}

/* An island on target stops at once, and the others at the next check. */
static bool check_end(ew_optimizer *optimizer) {
    bool on_target = false, all_done = true;
    uint64_t most = 0;
    for (size_t i = 0; i < optimizer->options.islands; i++) {
        const ew_island *island = &optimizer->islands[i];
        on_target |= island->on_target;
        all_done &= island->on_target ||
                    (island->plan.budget && island->evaluations >= island->plan.budget);
        most = ew_max(most, island->evaluations);
    }
    if (!all_done && !(on_target && is_due(optimizer, target_interval(optimizer))))
        return false;
    optimizer->watch.ended = 1 + (on_target ? EW_STOP_TARGET : EW_STOP_EVALUATIONS);
    optimizer->watch.generation = ew_divide_up(most, optimizer->options.population);
    return true;
}

static bool any_on_target(const ew_optimizer *optimizer) {
    for (size_t i = 0; i < optimizer->options.islands; i++)
        if (optimizer->islands[i].on_target)
            return true;
    return false;
}

ew_status ew_reach(ew_optimizer *optimizer, uint64_t generation, ew_error *error) {
    optimizer->watch.generation = generation;
    if (check_end(optimizer))
        return EW_OK;
    if (is_due(optimizer, optimizer->watch.history_step) ||
        is_due(optimizer, stall_interval(optimizer)))
        EW_TRY(take_stock(optimizer, error));
    /* A migrant on target would stop a swarm that had not itself found it. */
    if (!optimizer->watch.ended && is_due(optimizer, migration_interval(optimizer)) &&
        !any_on_target(optimizer))
        ew_migrate(optimizer);
    return EW_OK;
}
