/* Assembles what a search has found. */
#include <stdlib.h>

#include "base/error.h"
#include "evolve/pareto/hypervolume.h"
#include "evolve/pareto/ranker.h"
#include "optimize/optimizer.h"

enum { FEW_COPIES = 4, POINTS_A_COPY = 4 };
static const double BUSY_ENOUGH = 0.75;

typedef struct owned_optimum {
    ew_optimum optimum;
    ew_store store;
} owned_optimum;

static ew_status refuse_empty(const ew_optimizer *optimizer, ew_error *error) {
    const char *failure = ew_command_last_failure(optimizer->scorer.command);
    unsigned long long evaluations = ew_evaluations_made(optimizer);
    if (optimizer->evolution.interrupted && optimizer->out_of_time)
        return EW_FAIL(error, EW_INTERRUPTED,
                       "time ran out before any point had a value; allow more --time, or check "
                       "that the command answers");
    if (optimizer->evolution.interrupted)
        return EW_FAIL(error, EW_INTERRUPTED, "interrupted before any point had a value");
    if (evaluations == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "no point has been evaluated yet");
    if (*failure)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "none of the %llu points had a finite value; at the last failure the "
                       "command %s",
                       evaluations, failure);
    return EW_FAIL(error, EW_BAD_INPUT,
                   "the function was NaN or infinite at all %llu points tried; mend it, narrow the "
                   "bounds, or give a starting point at which it has a value",
                   evaluations);
}

/* Copies the members that `chosen` names into the result. Returns the first one's row. */
static const double *keep(const ew_optimizer *optimizer, const ew_sort_item *chosen, size_t count,
                          owned_optimum *result) {
    size_t size = ew_member_size(&optimizer->space);
    double *rows;
    ew_solution *solutions;
    EW_TAKE(&result->store, rows, count * size);
    EW_TAKE(&result->store, solutions, count);
    for (size_t i = 0; i < count && !result->store.failed; i++) {
        double *row = rows + i * size;
        memcpy(row, optimizer->search.scratch.members + chosen[i].index * size, size * sizeof *row);
        ew_variables_decode(&optimizer->variables, row);
        solutions[i] = (ew_solution){
            .x = row, .f = row + optimizer->space.variables, .violation = row[size - 1]};
    }
    result->optimum.solutions = solutions;
    result->optimum.count = count;
    return rows;
}

static void keep_best(const ew_optimizer *optimizer, ew_outcome best, owned_optimum *result) {
    const ew_space *space = &optimizer->space;
    ew_sort_item chosen = {0};
    for (const double *values = optimizer->search.scratch.members + space->variables;
         ew_is_better(best, (ew_outcome){*values, values[space->objectives]});
         values += ew_member_size(space))
        chosen.index++;
    keep(optimizer, &chosen, 1, result);
    const ew_search *search = &optimizer->search;
    for (size_t i = search->plan.islands; search->plan.algorithm->noise && i-- > 0;) {
        ew_outcome own;
        ew_noise_report noise = search->plan.algorithm->noise(search->islands[i].state, &own);
        if (!ew_is_better(best, own))
            result->optimum.noise = noise;
    }
}

static void measure_front(const ew_optimizer *optimizer, const double *rows,
                          owned_optimum *result) {
    const ew_space *space = &optimizer->space;
    ew_optimum *optimum = &result->optimum;
    double *reference;
    if (!EW_TAKE(&result->store, reference, space->objectives) || result->store.failed)
        return;
    const double *values = rows + space->variables;
    size_t size = ew_member_size(space);
    ew_corner_behind(values, size, optimum->count, space->objectives, reference);
    if (optimizer->options.reference)
        memcpy(reference, optimizer->options.reference, space->objectives * sizeof *reference);
    ew_pareto_volume volume =
        ew_dominated_volume(values, size, optimum->count, space->objectives, reference, false);
    optimum->reference = reference;
    optimum->hypervolume = volume.value;
    optimum->hypervolume_is_exact = volume.exact;
}

static void keep_front(const ew_optimizer *optimizer, size_t gathered, owned_optimum *result) {
    const ew_space *space = &optimizer->space;
    size_t size = ew_member_size(space), feasible = 0, count = 0;
    ew_store scratch = {0};
    ew_ranker ranker;
    double *values;
    ew_ranker_take(&ranker, &scratch, gathered, space->objectives, EW_ISA_PLAIN);
    EW_TAKE(&scratch, values, gathered * space->objectives);
    result->store.failed |= scratch.failed;
    if (!scratch.failed) {
        for (; feasible < gathered &&
               optimizer->search.scratch.members[(feasible + 1) * size - 1] == 0;
             feasible++) {
            memcpy(values + feasible * space->objectives,
                   optimizer->search.scratch.members + feasible * size + space->variables,
                   space->objectives * sizeof *values);
            ranker.items[feasible].index = (uint32_t)feasible;
        }
        ew_find_fronts(&ranker, values, feasible);
        for (size_t i = 0; i < feasible; i++)
            if (ranker.fronts[ranker.items[i].index] == 0)
                ranker.items[count++] = ranker.items[i];
        measure_front(optimizer, keep(optimizer, ranker.items, count, result), result);
    }
    ew_arena_free(&scratch.arena);
}

/* A few points for each copy cover the stragglers. A handful of copies is not worth the further
 * evaluations that a large population needs. */
uint32_t ew_suggested_population(const ew_optimizer *optimizer) {
    const ew_command *command = optimizer->scorer.command;
    if (!command || command->workers < FEW_COPIES || ew_command_tally(command).busy > BUSY_ENOUGH)
        return 0;
    size_t population = ew_divide_up(POINTS_A_COPY * command->workers, optimizer->options.islands);
    return population > optimizer->options.population ? (uint32_t)population : 0;
}

static void describe_run(const ew_optimizer *optimizer, ew_milestone last, owned_optimum *result) {
    const ew_search *search = &optimizer->search;
    ew_optimum *optimum = &result->optimum;
    optimum->finished = search->ended;
    optimum->stop = search->ended                         ? (ew_stop)(search->ended - 1)
                    : optimizer->out_of_time              ? EW_STOP_TIME
                    : ew_generations_left(optimizer) == 0 ? EW_STOP_GENERATIONS
                                                          : EW_STOP_INTERRUPTED;
    optimum->evaluations = last.evaluations;
    optimum->generations = search->generation;
    optimum->command = ew_command_tally(optimizer->scorer.command);
    optimum->command.suggested_population = ew_suggested_population(optimizer);
    optimum->described =
        ew_store_described(&result->store, optimizer->variables.described, optimum->variables);
    ew_optimize_options *options = &optimum->options;
    *options = optimizer->options;
    options->starts = options->reference = NULL;
    options->mapping = options->checkpoint = NULL;
    options->progress = NULL;
    options->user = NULL;

    ew_milestone *history;
    if (!(optimum->history = EW_TAKE(&result->store, history, search->history_count + 1)))
        return;
    for (size_t i = 0; i <= search->history_count; i++) {
        ew_milestone next = i < search->history_count ? search->history[i] : last;
        size_t count = optimum->history_count;
        count -= count > 0 && history[count - 1].evaluations == next.evaluations;
        history[count] = next;
        optimum->history_count = count + 1;
    }
}

ew_status ew_optimizer_result(ew_optimizer *optimizer, ew_optimum **optimum, ew_error *error) {
    const ew_space *space = &optimizer->space;
    *optimum = NULL;
    if (optimizer->asked)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "points are waiting for their outputs; tell them first");
    ew_history_corner corner = optimizer->corner;
    size_t gathered = ew_gather_members(optimizer);
    ew_outcome best = ew_assess_members(optimizer, gathered, &corner);
    if (best.value == INFINITY)
        return refuse_empty(optimizer, error);
    owned_optimum *result = calloc(1, sizeof *result);
    if (!result)
        return EW_FAIL_MEMORY(error);
    result->optimum = (ew_optimum){.variables = space->variables,
                                   .objectives = space->objectives,
                                   .constraints = space->constraints,
                                   .feasible = best.violation == 0,
                                   .hypervolume = NAN};
    if (space->objectives > 1 && best.violation == 0)
        keep_front(optimizer, gathered, result);
    else
        keep_best(optimizer, best, result);
    describe_run(optimizer, ew_milestone_of(optimizer, best), result);
    if (result->store.failed) {
        ew_optimum_free(&result->optimum);
        return EW_FAIL_MEMORY(error);
    }
    *optimum = &result->optimum;
    return EW_OK;
}

ew_status ew_optimizer_explain(ew_optimizer *optimizer, ew_mapping_report **report,
                               ew_error *error) {
    *report = NULL;
    if (!optimizer->scorer.mapper)
        return EW_FAIL(error, EW_BAD_INPUT, "only a test problem or a source file has a mapping");
    return ew_mapper_explain(optimizer->scorer.mapper, report, error);
}

void ew_optimum_free(ew_optimum *optimum) {
    owned_optimum *owned = (owned_optimum *)optimum;
    if (owned)
        ew_arena_free(&owned->store.arena);
    free(owned);
}
