/* ew_select: sets a study up, takes its splits through search and validation in waves that fit
 * in memory, and assembles the result. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "select/order.h"
#include "select/repeats.h"
#include "select/settings.h"
#include "select/study.h"

enum {
    MOST_FRONT_POINTS = 128,
    SPARE_BYTES = 56 << 20,
    /* A feature's name, and its share of ranking one split. */
    FEATURE_OVERHEAD_BYTES = 80
};

typedef struct owned_selection {
    ew_selection selection;
    ew_arena arena;
} owned_selection;

static bool copy_keep(ew_study *study) {
    ew_select_options *options = &study->options;
    study->keep = ew_allocate(options->keep_count, sizeof *study->keep);
    if (!study->keep)
        return false;
    for (size_t i = 0; i < options->keep_count; i++)
        study->keep[i] = options->keep[i];
    qsort(study->keep, options->keep_count, sizeof *study->keep, ew_compare_features);
    size_t distinct = 0;
    for (size_t i = 0; i < options->keep_count; i++)
        if (distinct == 0 || study->keep[i] != study->keep[distinct - 1])
            study->keep[distinct++] = study->keep[i];
    options->keep = study->keep;
    options->keep_count = distinct;
    return true;
}

static ew_search_plan plan_search(const ew_study *study, const ew_subset_space *space) {
    const ew_select_options *options = &study->options;
    bool clustering = options->fitness.kind == EW_FITNESS_KMEANS;
    /* No loss of interest reaches 2, and a front has a point for each size at the most. */
    ew_point reference = {2, (float)options->max_features + 1};
    return (ew_search_plan){.islands = options->islands,
                            .population = options->population,
                            .budget = options->evaluations ? options->evaluations : UINT64_MAX,
                            .stall = options->stall,
                            .reference = clustering ? (ew_point){1, 1} : reference,
                            .front_size = MOST_FRONT_POINTS,
                            .genome_size = ew_subset_bytes(space)};
}

static ew_status plan_memory(ew_study *study, const ew_subset_space *space, ew_error *error) {
    const ew_select_options *options = &study->options;
    const ew_table *table = study->problem.table;
    size_t table_bytes = table->rows * table->features * sizeof(float);
    size_t split = ew_split_bytes(&study->problem, options);
    size_t budget = table_bytes / 8 * 7 + SPARE_BYTES,
           overhead = table->features * FEATURE_OVERHEAD_BYTES;
    study->wave = ew_max(1, ew_min(study->count, (budget - ew_min(budget, overhead)) / split));
    size_t search = ew_subset_islands_bytes(space, options->islands, options->population) +
                    MOST_FRONT_POINTS * ew_subset_bytes(space);
    double needed = (double)(table_bytes + overhead + study->wave * split) +
                    (double)search * (double)study->count;
    if (needed > SPARE_BYTES && needed > (double)ew_allowed_memory())
        return EW_FAIL(
            error, EW_NO_MEMORY,
            "this search needs about %.0f MB of memory and may use %zu MB; use a smaller "
            "table, --population, --islands, --folds or --max-features",
            needed / (1 << 20), ew_allowed_memory() >> 20);
    return EW_OK;
}

static ew_status create_searches(ew_study *study, ew_error *error) {
    const ew_select_options *options = &study->options;
    ew_subset_space space = {.kept = (uint32_t)options->keep_count,
                             .max_size = options->max_features,
                             .ranked = options->fitness.kind != EW_FITNESS_KMEANS};
    study->count = 1 + (size_t)options->folds;
    EW_TRY(plan_memory(study, &space, error));
    study->splits = ew_allocate(study->count, sizeof *study->splits);
    study->searches = ew_allocate(study->count, sizeof *study->searches);
    if (!study->splits || !study->searches)
        return EW_FAIL_MEMORY(error);
    ew_search_plan plan = plan_search(study, &space);
    for (size_t i = 0; i < study->count; i++) {
        ew_split *split = &study->splits[i];
        split->task = (ew_subset_task){.space = space, .seed = options->seed};
        split->islands = ew_subset_islands_new(&split->task, plan.islands, plan.population);
        if (!split->islands ||
            !ew_search_init(&study->searches[i], &ew_subset_algorithm, split->islands, &plan))
            return EW_FAIL_MEMORY(error);
    }
    return EW_OK;
}

static ew_status open_study(ew_study *study, const ew_table *table, owned_selection *result,
                            ew_error *error) {
    ew_select_options *options = &study->options;
    EW_TRY(ew_problem_init(&study->problem, table, &options->fitness, options->seed, error));
    ew_repeats repeats = {0};
    if (study->problem.fitness.kind != EW_FITNESS_KMEANS)
        EW_TRY(ew_join_repeats(&study->problem, &repeats, error));
    if (!ew_respect_order(&study->problem, options->order))
        return EW_FAIL_MEMORY(error);
    result->selection.merged_groups = repeats.merged_groups;
    result->selection.repeated_rows = repeats.rows;
    result->selection.repeats_separable = repeats.separable;
    if (!copy_keep(study))
        return EW_FAIL_MEMORY(error);
    EW_TRY(ew_settle_options(&study->problem, options, error));
    EW_TRY(create_searches(study, error));
    if (options->folds &&
        !ew_validation_init(&study->validation, &study->problem, options, &result->arena))
        return EW_FAIL_MEMORY(error);
    if (!options->checkpoint)
        return EW_OK;
    study->table_hash = ew_table_hash(&study->problem);
    return options->resume ? ew_study_load(study, error) : ew_study_save(study, error);
}

static void close_study(ew_study *study) {
    for (size_t i = 0; study->splits && study->searches && i < study->count; i++) {
        ew_split_release(&study->splits[i]);
        ew_subset_islands_free(study->splits[i].islands);
        ew_search_free(&study->searches[i]);
    }
    free(study->splits);
    free(study->searches);
    free(study->keep);
    ew_validation_free(&study->validation);
    ew_problem_free(&study->problem);
}

static ew_stop stop_of(const ew_study *study, const ew_search *search) {
    if (search->end == EW_SEARCH_RUNNING)
        return study->cutoff && search->generation >= study->cutoff ? EW_STOP_TIME
                                                                    : EW_STOP_INTERRUPTED;
    if (search->end == EW_SEARCH_SPENT)
        return EW_STOP_EVALUATIONS;
    return search->end == EW_SEARCH_STALLED ? EW_STOP_STALL : EW_STOP_EXHAUSTED;
}

static bool describe_search(const ew_study *study, const ew_search *search, const ew_choice *choice,
                            owned_selection *result) {
    const ew_split *split = &study->splits[0];
    ew_selection *selection = &result->selection;
    double *history = ew_arena_allocate(&result->arena, search->history_count, sizeof *history);
    if (!history)
        return false;
    double area = (double)search->plan.reference.first * search->plan.reference.second;
    for (size_t i = 0; i < search->history_count; i++)
        history[i] = search->history[i] / area;
    selection->front_count = choice->count;
    selection->front = choice->front;
    selection->selected = choice->selected;
    selection->stop = stop_of(study, search);
    selection->generations = search->generation;
    selection->evaluations = ew_search_proposals(search);
    selection->search_rows = split->view.rows.count;
    selection->candidates = split->task.space.candidates;
    selection->time_ordered = split->time_ordered;
    selection->hypervolume = search->hypervolume / area;
    selection->history = history;
    selection->history_count = search->history_count;
    selection->history_step = search->history_step;
    return true;
}

static ew_status conclude_search(ew_study *study, size_t index, owned_selection *result,
                                 ew_error *error) {
    /* A later checkpoint may hold this search, so the last members join a copy of its front. */
    ew_search last = study->searches[index];
    ew_choice choice;
    bool done = ew_front_copy(&last.front, &study->searches[index].front);
    if (done) {
        ew_search_collect(&last);
        done = ew_choose(&study->splits[index], &last.front, &result->arena, &choice) &&
               (index > 0 || describe_search(study, &last, &choice, result));
    }
    ew_front_free(&last.front);
    if (!done)
        return EW_FAIL_MEMORY(error);
    if (index == 0)
        return EW_OK;
    return ew_validation_add(study->runtime, &study->validation, (uint32_t)index - 1,
                             &study->splits[index], &choice, error);
}

static ew_status prepare_split(ew_study *study, size_t index, ew_error *error) {
    ew_split *split = &study->splits[index];
    EW_TRY(ew_split_prepare(study->runtime, &study->problem, &study->options,
                            index ? study->validation.fold_of : NULL, (uint32_t)index - 1, split,
                            error));
    ew_status status = ew_subset_islands_attach(split->islands, &study->searches[index].front,
                                                study->problem.table->features);
    if (status == EW_BAD_INPUT)
        return EW_FAIL(error, status, "%s is damaged; start again in another folder",
                       study->options.checkpoint);
    return status == EW_OK ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status run_wave(ew_study *study, size_t first, size_t *end, owned_selection *result,
                          ew_error *error) {
    for (size_t index = first; index < *end; index++) {
        if (!ew_study_report(study, EW_STAGE_PREPARING, NAN, NULL)) {
            if (index == 0)
                return EW_FAIL(error, EW_INTERRUPTED, "interrupted before the search began");
            *end = index;
            break;
        }
        EW_TRY(prepare_split(study, index, error));
    }
    EW_TRY(ew_study_search(study, first, *end, error));
    /* Folds are worth scoring after an interruption only if all have come as far. */
    size_t concluded = study->interrupted && (first > 0 || *end < study->count) ? 1 : *end;
    for (size_t index = first; index < concluded; index++) {
        if (index > 0)
            ew_study_report(study, EW_STAGE_VALIDATING, NAN, NULL);
        EW_TRY(conclude_search(study, index, result, error));
        ew_subset_islands_detach(study->splits[index].islands, &study->searches[index].front);
        ew_split_release(&study->splits[index]);
        if (stop_of(study, &study->searches[index]) == EW_STOP_INTERRUPTED)
            result->selection.stop = EW_STOP_INTERRUPTED;
    }
    *end = concluded;
    return EW_OK;
}

static ew_status run_study(ew_study *study, owned_selection *result, ew_error *error) {
    size_t end = 0;
    do {
        size_t first = end;
        end = ew_min(first + study->wave, study->count);
        EW_TRY(run_wave(study, first, &end, result, error));
    } while (end < study->count && !study->interrupted);

    ew_selection *selection = &result->selection;
    if (end < study->count)
        selection->stop = EW_STOP_INTERRUPTED;
    else if (study->count > 1 && !(selection->held_out = ew_validation_report(&study->validation)))
        return EW_FAIL_MEMORY(error);
    selection->options = study->options;
    selection->options.keep = NULL;
    selection->options.checkpoint = NULL;
    selection->options.progress = NULL;
    selection->options.user = NULL;
    return EW_OK;
}

ew_status ew_select(ew_runtime *runtime, const ew_table *table, const ew_select_options *options,
                    ew_selection **selection, ew_error *error) {
    *selection = NULL;
    owned_selection *result = calloc(1, sizeof *result);
    if (!result)
        return EW_FAIL_MEMORY(error);
    ew_study study = {.runtime = runtime, .options = *options, .started = ew_clock_seconds()};
    ew_status status = open_study(&study, table, result, error);
    if (status == EW_OK)
        status = run_study(&study, result, error);
    close_study(&study);
    if (status == EW_OK)
        *selection = &result->selection;
    else
        ew_selection_free(&result->selection);
    return status;
}

void ew_selection_free(ew_selection *selection) {
    owned_selection *owned = (owned_selection *)selection;
    if (owned)
        ew_arena_free(&owned->arena);
    free(owned);
}
