#include "select/study/pipeline.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "runtime/offload/offload.h"
#include "select/explain/explain.h"
#include "select/fitness/fitness.h"
#include "select/screen/shortlist.h"
#include "select/search/members.h"
#include "select/search/step.h"
#include "select/study/searches.h"
#include "select/validate/confirmation.h"

static ew_stop stop_of(const ew_study *study, const ew_search *search) {
    if (!search->ended)
        return study->cutoff && search->generation >= study->cutoff ? EW_STOP_TIME
                                                                    : EW_STOP_INTERRUPTED;
    return (ew_stop)(search->ended - 1);
}

/* A search that ended early keeps its last hypervolume. */
static double hypervolume_at(const ew_search *search, size_t generation) {
    size_t entries = generation / search->history_step;
    return entries <= search->history_count ? search->history[entries - 1].value
                                            : 0 - search->record.value;
}

static bool describe_searches(const ew_study *study, const ew_select_choice *choice) {
    const ew_split *split = study->splits;
    const ew_search *searches = study->searches, *longest = searches;
    size_t width = ew_search_count(&study->options);
    for (size_t i = 1; i < width; i++)
        if (searches[i].generation > longest->generation)
            longest = &searches[i];
    double *history = ew_arena_allocate(study->results, longest->history_count, sizeof *history);
    if (!history)
        return false;
    double area = (double)longest->plan.reference.first * longest->plan.reference.second;
    for (size_t entry = 0; entry < longest->history_count; entry++)
        for (size_t i = 0; i < width; i++)
            history[entry] += hypervolume_at(&searches[i], (entry + 1) * longest->history_step) /
                              area / (double)width;
    ew_selection *selection = study->selection;
    selection->front_count = choice->count;
    selection->front = choice->front;
    selection->selected = choice->selected;
    selection->stop = stop_of(study, longest);
    selection->generations = longest->generation;
    selection->evaluations = ew_subset_search_proposals(longest) * width;
    selection->search_rows = split->whole.rows.count;
    selection->candidates = split->candidates;
    selection->shortlisted = split->task.space.candidates;
    selection->search_penalty = ew_split_fitness(split)->tuned ? split->tuning.penalty : NAN;
    selection->linear_penalty = NAN;
    selection->options.fitness.kind = split->tuning.fitness;
    selection->time_ordered = split->time_ordered;
    selection->hypervolume = choice->hypervolume / area;
    selection->history = history;
    selection->history_count = longest->history_count;
    selection->history_step = longest->history_step;
    return true;
}

static ew_status describe_panel(const ew_study *study, ew_error *error) {
    const ew_scope *scope = &study->scope;
    if (study->problem.target)
        EW_TRY(ew_confirm(scope, study->splits, study->results, study->selection, error));
    EW_TRY(ew_describe_members(scope, study->splits, study->searches, study->results,
                               study->selection, error));
    bool done = !study->problem.target || ew_describe_effects(scope, &study->splits->screen.scaler,
                                                              study->results, study->selection);
    return done ? EW_OK : EW_FAIL_MEMORY(error);
}

/* Searches that were cut short are changed by this, so no checkpoint may follow an interruption. */
static void collect(const ew_study *study, size_t index) {
    for (size_t i = 0; i < ew_search_count(&study->options); i++) {
        ew_search *search = &ew_study_searches_of(study, index)[i];
        search->record.value = -ew_subset_search_collect(search);
        for (uint32_t island = 0; island < search->plan.islands; island++)
            ew_subset_island_empty(search->islands[island].state);
    }
}

static void detach(ew_study *study, size_t index) {
    ew_search *searches = ew_study_searches_of(study, index);
    for (size_t i = 0; i < ew_search_count(&study->options); i++) {
        ew_subset_task *task = &study->splits[index].resamples[i].task;
        if (stop_of(study, &searches[i]) == EW_STOP_INTERRUPTED)
            study->selection->stop = EW_STOP_INTERRUPTED;
        ew_subset_search_renumber(&searches[i], task->items, task->space.candidates);
        task->items = NULL;
    }
}

/* The splits from `first` up to `end`. */
typedef struct wave {
    ew_study *study;
    size_t first, end;
    atomic_bool interrupted;
} wave;

static ew_status choose(void *context, size_t job, ew_error *error) {
    const wave *own = context;
    ew_study *study = own->study;
    size_t index = own->first + job;
    ew_split *split = &study->splits[index];
    ew_select_choice choice;
    EW_TRY(ew_choose(&study->scope, split, ew_study_searches_of(study, index), study->results,
                     &choice, error));
    if (!split->fold_of)
        return describe_searches(study, &choice) ? EW_OK : EW_FAIL_MEMORY(error);
    ew_study_outcome_of(study, index)->choice = choice;
    ew_split_release_views(&study->scope, split);
    return EW_OK;
}

static size_t first_fold_from(const ew_study *study, size_t first) {
    return study->splits[first].fold_of ? first : 1;
}

enum { VALIDATE, DESCRIBE, SAVE_MODEL, CONCLUSIONS };

static ew_status conclude(void *context, size_t job, ew_error *error) {
    const wave *own = context;
    ew_study *study = own->study;
    size_t first_fold = first_fold_from(study, own->first);
    if (job == VALIDATE && own->end > first_fold)
        return ew_validation_add(&study->validation, ew_study_outcome_of(study, first_fold),
                                 study->splits + first_fold, own->end - first_fold, error);
    if (job == DESCRIBE && first_fold > own->first)
        return describe_panel(study, error);
    if (job == SAVE_MODEL && first_fold > own->first && study->problem.target)
        return ew_save_model(&study->scope, study->splits, study->results, study->selection, error);
    return EW_OK;
}

ew_status ew_study_conclude(ew_study *study, size_t first, size_t end, ew_error *error) {
    static const ew_job_kind choose_job = {.run_or_fail = choose},
                             conclude_job = {.run_or_fail = conclude};
    if (end == first)
        return EW_OK;
    wave own = {study, first, end, false};
    /* A user's scorer is called only on the user's thread. */
    ew_job_batch choices = {&choose_job, &own, end - first, study->options.scorer ? 1 : 0};
    EW_TRY(ew_runtime_run_batch(study->scope.runtime, choices, error));
    if (end > first_fold_from(study, first))
        ew_study_report(study, EW_STAGE_VALIDATING, NAN, NULL);
    return ew_runtime_run(study->scope.runtime, &conclude_job, &own, CONCLUSIONS, error);
}

/* Turns the subsets of the split's searches into its view's numbers. */
static ew_status attach(ew_study *study, size_t index, ew_error *error) {
    ew_split *split = &study->splits[index];
    size_t items = study->problem.items;
    uint32_t *places = ew_allocate(items, sizeof *places);
    if (!places)
        return EW_FAIL_MEMORY(error);
    memset(places, 0xff, items * sizeof *places);
    for (uint32_t i = 0; i < split->task.space.candidates; i++)
        places[split->shortlist[i]] = i;
    bool fit = true;
    for (size_t i = 0; i < ew_search_count(&study->options); i++) {
        fit &= ew_subset_search_renumber(&ew_study_searches_of(study, index)[i], places, items);
        split->resamples[i].task.items = split->shortlist;
    }
    free(places);
    return fit ? EW_OK
               : EW_FAIL(error, EW_BAD_INPUT, "%s is damaged; start again in another folder",
                         study->options.checkpoint);
}

static void watch_screens(void *context) {
    wave *own = context;
    if (!own->interrupted && !ew_study_report(own->study, EW_STAGE_PREPARING, NAN, NULL))
        own->interrupted = true;
}

static bool is_screen_cancelled(const void *context, size_t job) {
    const wave *own = context;
    return own->interrupted && own->study->splits[own->first + job].fold_of;
}

static ew_status screen(void *context, size_t job, ew_error *error) {
    const wave *own = context;
    return ew_split_screen(&own->study->scope, &own->study->splits[own->first + job], error);
}

static bool offloaders_are_ready(void *runtime) {
    return ew_runtime_await_offloaders(runtime);
}

static ew_status build(void *context, size_t job, ew_error *error) {
    const wave *own = context;
    return ew_split_build(&own->study->scope, &own->study->splits[own->first + job], error);
}

/* An interruption cuts the wave down to the selection on all rows, or to nothing. */
static ew_status prepare(ew_study *study, size_t first, size_t *end, ew_error *error) {
    static const ew_job_kind screen_job = {.run_or_fail = screen,
                                           .watch = watch_screens,
                                           .is_cancelled = is_screen_cancelled},
                             build_job = {.run_or_fail = build};
    const ew_scope *scope = &study->scope;
    wave own = {study, first, *end, false};
    if (first == 0 &&
        !(ew_study_report(study, EW_STAGE_PREPARING, NAN, NULL) &&
          ew_evolution_await(&study->evolution, offloaders_are_ready, scope->runtime)))
        return EW_FAIL(error, EW_INTERRUPTED, "interrupted before the search began");
    EW_TRY(ew_scope_run(scope, &screen_job, &own, *end - first,
                        study->problem.table->features * EW_RANKING_BYTES, error));
    if (own.interrupted)
        *end = first_fold_from(study, first);
    EW_TRY(ew_make_shortlists(scope, study->splits + first, *end - first, error));
    return ew_runtime_run(scope->runtime, &build_job, &own, *end - first, error);
}

static ew_status run_wave(ew_study *study, const ew_wave_stages *stages, size_t first, size_t *end,
                          ew_error *error) {
    EW_TRY(stages ? stages->prepare(stages->context, first, end, error)
                  : prepare(study, first, end, error));
    for (size_t index = first; index < *end; index++)
        EW_TRY(attach(study, index, error));
    if (*end > first)
        EW_TRY(ew_study_search(study, first, *end, error));
    size_t first_fold = first_fold_from(study, first);
    /* Folds are worth scoring after an interruption only if all have come as far. */
    if (study->evolution.interrupted && (first_fold == first || *end < study->count))
        *end = first_fold;
    for (size_t index = first; index < *end; index++)
        collect(study, index);
    EW_TRY(stages ? stages->conclude(stages->context, first, *end, error)
                  : ew_study_conclude(study, first, *end, error));
    for (size_t index = first; index < *end; index++) {
        detach(study, index);
        ew_split_release(&study->scope, &study->splits[index]);
    }
    return EW_OK;
}

ew_status ew_study_run(ew_study *study, const ew_wave_stages *stages, ew_held_out **held_out,
                       ew_error *error) {
    size_t end = 0;
    *held_out = NULL;
    do {
        size_t first = end;
        end = ew_min(first + study->wave, study->count);
        EW_TRY(run_wave(study, stages, first, &end, error));
    } while (end < study->count && !study->evolution.interrupted);
    if (end < study->count)
        study->selection->stop = EW_STOP_INTERRUPTED;
    else if (study->options.folds && !(*held_out = ew_validation_report(&study->validation)))
        return EW_FAIL_MEMORY(error);
    return EW_OK;
}
