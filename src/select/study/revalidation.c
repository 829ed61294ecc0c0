#include "select/study/revalidation.h"

#include "base/error.h"
#include "select/study/waves.h"
#include "select/validate/metrics.h"
#include "select/validate/permutation.h"

double ew_permutation_share(const ew_study *study) {
    return study->options.folds / (double)study->count;
}

/* It must be the very procedure that gave the observed score, so it starts from the caller's
 * options. Time stops it at the generation at which it stopped the study. */
ew_status ew_study_validate_again(ew_study *study, ew_select_options options, const ew_table *table,
                                  bool shuffles_folds, ew_scores *scores, ew_error *error) {
    ew_selection selection = {0};
    ew_arena results = {0};
    options.repeats = options.permutations = 0;
    options.checkpoint = NULL;
    options.resume = false;
    options.seconds = 0;
    if (study->options.seconds > 0 && !options.evaluations && !options.stall)
        options.evaluations = UINT64_MAX;
    double share = shuffles_folds ? 0 : study->share * ew_permutation_share(study);
    ew_study own = {.scope.runtime = study->scope.runtime,
                    .options = options,
                    .brief = true,
                    .shuffles_folds = shuffles_folds,
                    .of_version_1 = study->of_version_1,
                    .selection = &selection,
                    .results = &results,
                    .share_before = shuffles_folds ? 1 : study->share + study->permuted * share,
                    .share = share,
                    .cutoff = study->cutoff};
    ew_held_out *held_out = NULL;
    ew_status status = ew_study_open(&own, table, error);
    if (status == EW_OK)
        status = ew_study_run(&own, NULL, &held_out, error);
    else if (status == EW_BAD_INPUT) /* a shuffle can leave too few runs for the folds */
        status = EW_OK;
    *scores = held_out ? held_out->selection : ew_metrics_scores(NULL, (ew_row_predictions){0});
    study->evolution.interrupted = own.evolution.interrupted;
    ew_study_close(&own);
    ew_arena_free(&results);
    return status == EW_INTERRUPTED && study->evolution.interrupted ? EW_OK : status;
}

ew_status ew_study_permute(ew_study *study, const ew_select_options *asked, uint32_t number,
                           ew_error *error) {
    ew_table table = *study->problem.table;
    ew_arena memory = {0};
    ew_row_list all = {ew_count_up(&memory, table.rows), (uint32_t)table.rows};
    double *target = ew_arena_allocate(&memory, table.rows, sizeof *target);
    table.target = target;
    ew_scores scores;
    ew_status status =
        all.rows && target &&
                ew_permute_target(&study->problem, all, asked->seed, number, false, target)
            ? ew_study_validate_again(study, *asked, &table, false, &scores, error)
            : EW_FAIL_MEMORY(error);
    if (status == EW_OK)
        study->null_scores[number] = ew_headline(&scores).value;
    ew_arena_free(&memory);
    return status;
}

void ew_study_count_permuted(ew_study *study, uint32_t count) {
    study->permuted += count;
    bool last = study->evolution.interrupted || study->permuted == study->options.permutations;
    ew_study_save_and_report(study, last, 1 + study->permuted * ew_permutation_share(study));
}
