#include "balance/balancer.h"

#include <stdlib.h>

#include "balance/fit.h"
#include "balance/numbers.h"
#include "base/error.h"
#include "base/memory.h"

static bool is_amount(double value) {
    return value >= 0 && isfinite(value);
}

static ew_status check_workers(const ew_balancer_worker *workers, int count, ew_error *error) {
    for (int i = 0; workers && i < count; i++) {
        const ew_balancer_worker *worker = &workers[i];
        if (!is_amount(worker->speed) || (worker->speed > 0) != (workers->speed > 0))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "worker %d has the speed %g; give a positive one for every worker, or 0 "
                           "for all",
                           i, worker->speed);
        if (!is_amount(worker->busy_watts) || !is_amount(worker->idle_watts) ||
            (worker->busy_watts > 0 && worker->busy_watts < worker->idle_watts))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "worker %d takes %g watts busy and %g idle; neither may be negative, "
                           "and the busy power includes the idle",
                           i, worker->busy_watts, worker->idle_watts);
    }
    return EW_OK;
}

static ew_status check_options(size_t items, int workers, const ew_balancer_options *options,
                               ew_error *error) {
    if (workers < 1 || workers > EW_BALANCER_MOST_WORKERS)
        return EW_FAIL(error, EW_BAD_INPUT, "a balancer takes 1 to %d workers, not %d",
                       EW_BALANCER_MOST_WORKERS, workers);
    if (!(options->energy_weight >= 0 && options->energy_weight <= 1))
        return EW_FAIL(error, EW_BAD_INPUT, "energy_weight must be from 0 to 1, not %g",
                       options->energy_weight);
    if (!is_amount(options->move_seconds))
        return EW_FAIL(error, EW_BAD_INPUT, "move_seconds must be 0 or more, not %g",
                       options->move_seconds);
    for (size_t item = 0; options->costs && item < items; item++)
        if (!is_amount(options->costs[item]))
            return EW_FAIL(error, EW_BAD_INPUT, "item %zu costs %g; a cost must be 0 or more", item,
                           options->costs[item]);
    return check_workers(options->workers, workers, error);
}

static bool allocate(ew_balancer *made, size_t items, const ew_balancer_options *options) {
    ew_arena *arena = &made->arena;
    size_t workers = made->workers;
    made->bounds = ew_arena_allocate(arena, workers, sizeof *made->bounds);
    made->trial_bounds = ew_arena_allocate(arena, workers, sizeof *made->trial_bounds);
    made->cuts = ew_arena_allocate(arena, workers + 1, sizeof *made->cuts);
    made->proposal = ew_arena_allocate(arena, workers + 1, sizeof *made->proposal);
    made->fastest = ew_arena_allocate(arena, workers + 1, sizeof *made->fastest);
    made->excluded = ew_arena_allocate(arena, workers, sizeof *made->excluded);
    made->biased_lines = ew_arena_allocate(arena, workers, sizeof *made->biased_lines);
    made->seconds = ew_arena_allocate(arena, workers, sizeof *made->seconds);
    return made->bounds && made->trial_bounds && made->cuts && made->proposal && made->fastest &&
           made->excluded && made->biased_lines && made->seconds &&
           ew_balance_axis_start(&made->axis, items, options, arena) &&
           ew_balance_model_start(&made->model, workers, arena) &&
           ew_energy_objective_start(&made->objective, workers, options->energy_weight, arena);
}

/* Turns the limits into whole blocks. The last block may be short, and is the last worker's. */
static ew_status set_bounds(ew_balancer *made, const ew_balancer_options *options,
                            ew_error *error) {
    const ew_balance_axis *axis = &made->axis;
    size_t least = options->least_items / axis->block + (options->least_items % axis->block != 0);
    size_t last_block = axis->items - ew_balance_axis_item(axis, ew_max(axis->blocks, 1) - 1);
    size_t needed = 0, room = 0;
    for (size_t worker = 0; worker < made->workers; worker++) {
        size_t most = options->workers ? options->workers[worker].most_items : 0;
        ew_block_bounds bounds = {least, most / axis->block};
        if (worker + 1 == made->workers) {
            bounds.least += least && (least - 1) * axis->block + last_block < options->least_items;
            bounds.most += most % axis->block >= last_block;
        }
        bounds.most = most == 0 || most >= axis->items ? axis->blocks : bounds.most;
        needed += ew_min(bounds.least, axis->blocks + 1);
        if (needed > axis->blocks || least > bounds.most || bounds.least > bounds.most)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "worker %zu cannot get %zu of the %zu items, in blocks of %zu and "
                           "within its most_items; lower least_items",
                           worker, options->least_items, axis->items, axis->block);
        room += bounds.most;
        made->bounds[worker] = bounds;
    }
    if (room < axis->blocks)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the workers hold only %zu of the %zu items, in blocks of %zu; raise "
                       "most_items",
                       room * axis->block, axis->items, axis->block);
    return EW_OK;
}

static void adopt_proposal(ew_balancer *balancer) {
    for (size_t worker = 0; worker < balancer->workers; worker++)
        if (balancer->proposal[worker] < balancer->proposal[worker + 1])
            balancer->excluded[worker].blocks =
                balancer->proposal[worker + 1] - balancer->proposal[worker];
    memcpy(balancer->cuts, balancer->proposal, (balancer->workers + 1) * sizeof *balancer->cuts);
    ew_balance_model_recut(&balancer->model, &balancer->axis, balancer->cuts);
}

/* The equal split, as far as the options allow it and know no better. */
static void split_first(ew_balancer *made, const ew_balancer_worker *workers) {
    double first_speed = workers ? workers->speed : 0;
    for (size_t worker = 0; worker < made->workers; worker++) {
        ew_balancer_worker known = workers ? workers[worker] : (ew_balancer_worker){0};
        double slowness = known.speed > 0 ? within(first_speed / known.speed, 1e-9, 1e9) : 1;
        made->model.lines[worker] = (ew_line){0, slowness};
        made->objective.powers[worker] = (ew_worker_power){known.busy_watts, known.idle_watts, 0};
        made->cuts[worker + 1] = (uint64_t)made->axis.blocks * (worker + 1) / made->workers;
    }
    ew_split_task task = {&made->axis, &made->model.curve, made->workers, made->model.lines,
                          made->bounds};
    ew_split_find(&task, 0, made->cuts, made->proposal);
    adopt_proposal(made);
}

ew_status ew_balancer_create(size_t items, int workers, const ew_balancer_options *options,
                             ew_balancer **balancer, ew_error *error) {
    ew_balancer_options chosen = options ? *options : (ew_balancer_options){0};
    *balancer = NULL;
    EW_TRY(check_options(items, workers, &chosen, error));
    ew_balancer *made = ew_allocate(1, sizeof *made);
    if (!made)
        return EW_FAIL_MEMORY(error);
    made->workers = (size_t)workers;
    made->move_seconds = chosen.move_seconds;
    ew_status status =
        allocate(made, items, &chosen) ? set_bounds(made, &chosen, error) : EW_FAIL_MEMORY(error);
    if (status != EW_OK) {
        ew_balancer_free(made);
        return status;
    }
    split_first(made, chosen.workers);
    *balancer = made;
    return EW_OK;
}

ew_balancer *ew_balancer_new(size_t items, int workers) {
    ew_balancer *balancer;
    ew_balancer_create(items, workers, NULL, &balancer, NULL);
    return balancer;
}

void ew_balancer_free(ew_balancer *balancer) {
    if (balancer)
        ew_arena_free(&balancer->arena);
    free(balancer);
}

static bool has_worker(const ew_balancer *balancer, int worker) {
    return balancer && worker >= 0 && (size_t)worker < balancer->workers;
}

void ew_balancer_range(const ew_balancer *balancer, int worker, size_t *begin, size_t *end) {
    bool known = has_worker(balancer, worker);
    *begin = known ? ew_balance_axis_item(&balancer->axis, balancer->cuts[worker]) : 0;
    *end = known ? ew_balance_axis_item(&balancer->axis, balancer->cuts[worker + 1]) : 0;
}

/* Sets `any` if some time says anything. */
static ew_status check_times(const ew_balancer *balancer, const double *seconds,
                             const double *joules, bool *any, ew_error *error) {
    if (!balancer || !seconds)
        return EW_FAIL(error, EW_BAD_INPUT, "an update needs a balancer and its workers' seconds");
    for (size_t worker = 0; worker < balancer->workers; worker++) {
        if (balancer->cuts[worker] == balancer->cuts[worker + 1])
            continue;
        if (!is_amount(seconds[worker]))
            return EW_FAIL(error, EW_BAD_INPUT, "worker %zu took %g seconds; give 0 or more",
                           worker, seconds[worker]);
        if (joules && !is_amount(joules[worker]) && !isnan(joules[worker]))
            return EW_FAIL(
                error, EW_BAD_INPUT,
                "worker %zu used %g joules; give 0 or more, or NaN if none were measured", worker,
                joules[worker]);
        *any |= seconds[worker] > 0;
    }
    return EW_OK;
}

ew_status ew_balancer_update_energy(ew_balancer *balancer, const double *seconds,
                                    const double *joules, ew_error *error) {
    bool any = false;
    EW_TRY(check_times(balancer, seconds, joules, &any, error));
    balancer->moved = 0;
    if (!any)
        return EW_OK;
    for (size_t worker = 0; joules && worker < balancer->workers; worker++)
        if (ew_balance_model_is_busy(&balancer->model, worker))
            ew_energy_objective_learn(&balancer->objective.powers[worker], seconds[worker],
                                      joules[worker]);
    ew_balance_model_observe(&balancer->model, seconds);
    ew_balance_fit_model(&balancer->model);
    if (ew_balancer_decide(balancer)) {
        balancer->moved =
            ew_split_moved(&balancer->axis, balancer->workers, balancer->cuts, balancer->proposal);
        adopt_proposal(balancer);
    }
    return EW_OK;
}

ew_status ew_balancer_update(ew_balancer *balancer, const double *seconds) {
    return ew_balancer_update_energy(balancer, seconds, NULL, NULL);
}

size_t ew_balancer_moved(const ew_balancer *balancer) {
    return balancer->moved;
}

double ew_balancer_expected_seconds(const ew_balancer *balancer, int worker) {
    if (!has_worker(balancer, worker) || !balancer->model.iterations)
        return 0;
    return balancer->model.scale * ew_balance_model_seconds(&balancer->model, (size_t)worker);
}
