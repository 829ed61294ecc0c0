/* ew_select: runs the study, then its permutations, and assembles the result. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "select/spread/spread.h"
#include "select/validate/metrics.h"
#include "select/validate/permutation.h"

typedef struct owned_selection {
    ew_selection selection;
    ew_arena arena;
} owned_selection;

/* The work of a permutation, in units of the study's own. */
static double permutation_share(const ew_study *study) {
    return study->options.folds / (double)study->count;
}

/* It must be the very procedure that gave the observed score, so it starts from the caller's
 * options. Time stops it at the generation at which it stopped the study. */
static ew_status validate_shuffled(ew_study *study, ew_select_options options,
                                   const ew_table *table, double *score, ew_error *error) {
    owned_selection result = {0};
    options.repeats = options.permutations = 0;
    options.checkpoint = NULL;
    options.resume = false;
    options.seconds = 0;
    if (study->options.seconds > 0 && !options.evaluations && !options.stall)
        options.evaluations = UINT64_MAX;
    double share = study->share * permutation_share(study);
    ew_study own = {.scope.runtime = study->scope.runtime,
                    .options = options,
                    .brief = true,
                    .selection = &result.selection,
                    .results = &result.arena,
                    .share_before = study->share + study->permuted * share,
                    .share = share,
                    .cutoff = study->cutoff};
    ew_held_out *held_out = NULL;
    ew_status status = ew_study_open(&own, table, error);
    if (status == EW_OK)
        status = ew_study_run(&own, &held_out, error);
    else if (status == EW_BAD_INPUT) /* a shuffle can leave too few runs for the folds */
        status = EW_OK;
    *score = held_out ? ew_headline(&held_out->selection).value : NAN;
    study->interrupted = own.interrupted;
    ew_study_close(&own);
    ew_arena_free(&result.arena);
    return status == EW_INTERRUPTED && study->interrupted ? EW_OK : status;
}

ew_status ew_study_permute(ew_study *study, const ew_select_options *asked, uint32_t number,
                           ew_error *error) {
    ew_table table = *study->problem.table;
    double *target = ew_allocate(table.rows, sizeof *target);
    table.target = target;
    ew_status status =
        target && ew_permute_target(&study->problem, number, target)
            ? validate_shuffled(study, *asked, &table, &study->null_scores[number], error)
            : EW_FAIL_MEMORY(error);
    free(target);
    return status;
}

void ew_study_count_permuted(ew_study *study, uint32_t count) {
    study->permuted += count;
    bool last = study->interrupted || study->permuted == study->options.permutations;
    ew_study_save_and_report(study, last, 1 + study->permuted * permutation_share(study));
}

static ew_status run_permutations(ew_study *study, const ew_select_options *asked,
                                  ew_error *error) {
    if (study->spread)
        return ew_spread_permutations(study->spread, error);
    while (study->permuted < study->options.permutations && !study->interrupted) {
        EW_TRY(ew_study_permute(study, asked, study->permuted, error));
        ew_study_count_permuted(study, !study->interrupted);
    }
    return EW_OK;
}

static ew_status test_by_permutation(ew_study *study, const ew_select_options *asked,
                                     ew_held_out *held_out, ew_error *error) {
    EW_TRY(run_permutations(study, asked, error));
    if (study->permuted < study->options.permutations)
        study->selection->stop = EW_STOP_INTERRUPTED;
    ew_permutation_test *test = ew_arena_allocate(study->results, 1, sizeof *test);
    if (!test)
        return EW_FAIL_MEMORY(error);
    double observed = ew_headline(held_out->by_repeat).value, as_good = 1;
    for (uint32_t i = 0; i < study->permuted; i++)
        as_good += !(study->null_scores[i] < observed - 1e-12); /* a tie or NaN counts against us */
    *test = (ew_permutation_test){study->permuted, observed, study->null_scores,
                                  as_good / (study->permuted + 1)};
    held_out->permutation = test;
    return EW_OK;
}

static ew_status run(ew_study *study, const ew_table *table, ew_select_options *asked,
                     ew_error *error) {
    if (asked->resume && asked->checkpoint)
        EW_TRY(ew_study_recall_defaults(study, table, asked, error));
    study->options = *asked;
    EW_TRY(ew_study_open(study, table, error));
    ew_select_options *options = &study->options;
    study->share = 1 / (1 + options->permutations * permutation_share(study));
    if (options->checkpoint) {
        study->table_hash = ew_table_hash(&study->problem);
        EW_TRY(options->resume ? ew_study_load(study, error) : ew_study_save(study, error));
    }
    EW_TRY(ew_spread_open(study, asked, error));
    ew_held_out *held_out;
    EW_TRY(ew_study_run(study, &held_out, error));
    if (held_out && options->permutations)
        EW_TRY(test_by_permutation(study, asked, held_out, error));
    study->selection->held_out = held_out;
    ew_select_options *used = &study->selection->options;
    ew_fitness searched = used->fitness.kind;
    *used = *options;
    used->fitness.kind = searched;
    used->keep = NULL;
    used->feature_groups = (ew_feature_groups){.count = options->feature_groups.count};
    used->costs = NULL;
    used->checkpoint = NULL;
    used->scorer = NULL;
    used->progress = NULL;
    used->user = NULL;
    return EW_OK;
}

ew_status ew_select(ew_runtime *runtime, const ew_table *table, const ew_select_options *options,
                    ew_selection **selection, ew_error *error) {
    *selection = NULL;
    owned_selection *result = calloc(1, sizeof *result);
    if (!result)
        return EW_FAIL_MEMORY(error);
    ew_study study = {.scope.runtime = runtime,
                      .selection = &result->selection,
                      .results = &result->arena,
                      .started = ew_clock_seconds()};
    ew_select_options asked = *options;
    ew_status status = run(&study, table, &asked, error);
    ew_spread_close(&study);
    ew_study_close(&study);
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
