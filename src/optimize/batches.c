/* Advances the islands in batches: all propose, and their points make one batch for any workers or
 * for the caller. Only this way passes the run's evaluations, and the user's scales. */
#include "base/error.h"
#include "optimize/optimizer.h"

static size_t width_of(const ew_optimizer *optimizer) {
    return (size_t)optimizer->space.objectives + optimizer->space.constraints;
}

/* Appends the user's form of the first points. */
static void gather(ew_optimizer *optimizer, ew_trials trials, size_t count) {
    size_t variables = optimizer->space.variables;
    double *points = ew_record_extend(&optimizer->points, count * variables * sizeof *points);
    for (size_t row = 0; points && row < count; row++) {
        memcpy(points + row * variables, trials.points + row * trials.stride,
               variables * sizeof *points);
        ew_variables_decode(&optimizer->variables, points + row * variables);
    }
}

/* No more than the budget is sure to reach. */
static void gather_previews(ew_optimizer *optimizer, const ew_island *island) {
    const ew_algorithm *algorithm = optimizer->search.plan.algorithm;
    uint64_t left = ew_island_left(island) - island->wanted;
    ew_trials trials;
    for (uint32_t index = 0; left > 0 && (trials = algorithm->preview(island->state, index)).count;
         index++) {
        size_t count = ew_min(trials.count, left);
        gather(optimizer, trials, trials.are_repeats ? 0 : count);
        left -= count;
    }
}

/* The gathered points are the islands' own, and then the previews. */
static bool issue(ew_optimizer *optimizer) {
    ew_evaluations *all = &optimizer->evaluations;
    size_t variables = optimizer->space.variables;
    bool is_noisy = optimizer->space.is_noisy;
    for (size_t i = 0; i < optimizer->active_count; i++)
        if (optimizer->search.plan.algorithm->preview && optimizer->active[i]->wanted && !is_noisy)
            gather_previews(optimizer, optimizer->active[i]);
    const double *point = (const double *)optimizer->points.bytes;
    size_t count = optimizer->points.size / (variables * sizeof *point);
    if (optimizer->points.failed || !ew_evaluations_begin(all, count))
        return false;
    for (size_t i = 0; i < optimizer->active_count; i++)
        for (size_t k = 0; k < optimizer->active[i]->wanted; k++, count--, point += variables)
            ew_evaluations_need(all, point, is_noisy || optimizer->active[i]->trials.are_repeats);
    for (; count > 0; count--, point += variables)
        ew_evaluations_announce(all, point);
    optimizer->asked_count = ew_evaluations_list(all, &optimizer->needed_count);
    optimizer->asked = (const double *)all->points.bytes;
    return !all->rows.failed && !all->points.failed;
}

static void close_batch(ew_optimizer *optimizer, const double *outputs) {
    if (optimizer->has_evaluations) {
        ew_evaluations_use(&optimizer->evaluations, (double *)optimizer->answers.bytes);
        outputs = (const double *)optimizer->answers.bytes;
    }
    ew_islands_accept(optimizer, outputs);
    optimizer->asked = NULL;
    optimizer->asked_count = 0;
}

ew_status ew_optimizer_propose(ew_optimizer *optimizer, uint64_t generation, ew_error *error) {
    ew_islands_propose(optimizer, generation);
    const ew_trials *first = &optimizer->active[0]->trials;
    bool in_place = optimizer->active_count == 1 && first->stride == optimizer->space.variables &&
                    !optimizer->needs_batches;
    size_t count = optimizer->points.size = optimizer->answers.size = 0;
    for (size_t i = 0; i < optimizer->active_count; i++) {
        const ew_island *island = optimizer->active[i];
        optimizer->counts[i] = count;
        count += island->wanted;
        if (!in_place && island->wanted)
            gather(optimizer, island->trials, island->wanted);
    }
    optimizer->asked = in_place ? first->points : (const double *)optimizer->points.bytes;
    optimizer->asked_count = optimizer->needed_count = count;
    size_t bytes = count * width_of(optimizer) * sizeof(double);
    if (optimizer->points.failed ||
        (optimizer->has_evaluations &&
         !(issue(optimizer) && ew_record_extend(&optimizer->answers, bytes)))) {
        optimizer->asked = NULL;
        optimizer->spoilt = optimizer->evolution.interrupted = true;
        return EW_FAIL_MEMORY(error);
    }
    if (optimizer->needed_count == 0)
        close_batch(optimizer, NULL);
    return EW_OK;
}

void ew_optimizer_accept(ew_optimizer *optimizer, const double *outputs, size_t count) {
    if (optimizer->has_evaluations)
        ew_evaluations_answer(&optimizer->evaluations, outputs, count, false);
    close_batch(optimizer, outputs);
}

static double *room_for_outputs(ew_optimizer *optimizer, size_t count) {
    optimizer->outputs.size = 0;
    return ew_record_extend(&optimizer->outputs, count * width_of(optimizer) * sizeof(double));
}

/* What a batch that was given up has paid for goes into the checkpoint, where the batch is still
 * open. Then it counts as it is, so that its points can be the best so far. */
static void give_up(ew_optimizer *optimizer, const double *outputs, size_t count) {
    if (optimizer->has_evaluations) {
        ew_error failure;
        ew_evaluations_answer(&optimizer->evaluations, outputs, count, true);
        ew_evolution_checkpoint(&optimizer->evolution, true, &failure);
    }
    close_batch(optimizer, outputs);
}

ew_status ew_optimizer_advance_in_batches(ew_optimizer *optimizer, uint64_t generation,
                                          ew_error *error) {
    while (!ew_all_have_reached(optimizer, generation)) {
        EW_TRY(ew_optimizer_propose(optimizer, generation, error));
        if (!optimizer->asked)
            continue;
        size_t count = optimizer->needed_count, all = optimizer->asked_count;
        double *outputs = room_for_outputs(optimizer, all);
        if (!outputs)
            return EW_FAIL_MEMORY(error);
        ew_status status =
            ew_score_first(&optimizer->scorer, optimizer->asked, &count, all, outputs, error);
        if (status == EW_INTERRUPTED)
            give_up(optimizer, outputs, all);
        EW_TRY(status);
        ew_optimizer_accept(optimizer, outputs, count);
    }
    return EW_OK;
}

void ew_optimizer_collect(ew_optimizer *optimizer) {
    size_t count = ew_command_under_way(optimizer->scorer.command);
    double *outputs = count ? room_for_outputs(optimizer, count) : NULL;
    if (!outputs)
        return;
    ew_command_cancel(optimizer->scorer.command, outputs);
    ew_evaluations_answer(&optimizer->evaluations, outputs, count, true);
}

bool ew_optimizer_evaluation(const ew_optimizer *optimizer, ew_evaluation *evaluation) {
    const ew_evaluations *all = &optimizer->evaluations;
    evaluation->number = 1 + (evaluation->cursor ? evaluation->number : all->archive.oldest);
    evaluation->x = ew_evaluations_next(all, &evaluation->cursor);
    evaluation->outputs = evaluation->x ? evaluation->x + optimizer->space.variables : NULL;
    return evaluation->x != NULL;
}
