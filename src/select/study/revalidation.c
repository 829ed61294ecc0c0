#include "select/study/revalidation.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "runtime/flow.h"
#include "select/study/pipeline.h"
#include "select/study/searches.h"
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
                    .original = study,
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
    if (status == EW_OK && !study->evolution.interrupted) {
        study->null_scores[number] = ew_headline(&scores).value;
        study->has_null_score[number] = true;
    }
    ew_arena_free(&memory);
    return status;
}

/* Only a head of the permutations counts, as it is what a checkpoint holds. */
bool ew_study_count_permuted(ew_study *study) {
    uint32_t count = study->options.permutations;
    while (study->permuted < count && study->has_null_score[study->permuted])
        study->permuted++;
    double done = 1 + study->permuted * ew_permutation_share(study);
    bool last = study->evolution.interrupted || study->permuted == count;
    ew_study_save_and_report(study, last, done);
    if (!last && study->evolution.interrupted)
        ew_study_save_and_report(study, true, done);
    return !study->evolution.interrupted;
}

typedef struct permutations {
    ew_study *study;
    ew_study before; /* for the jobs to read, while the caller's thread writes the study */
    const ew_select_options *asked;
    atomic_bool cancelled;
} permutations;

static bool is_cancelled(const void *all, size_t index) {
    (void)index;
    return ((const permutations *)all)->cancelled;
}

static bool goes_on(const ew_progress *progress, void *all) {
    (void)progress;
    return !is_cancelled(all, 0);
}

static ew_status permute_one(void *context, size_t index, ew_error *error) {
    permutations *all = context;
    ew_study study = all->before;
    ew_select_options asked = *all->asked;
    asked.progress = goes_on;
    asked.user = all;
    return ew_study_permute(&study, &asked, study.permuted + (uint32_t)index, error);
}

static void watch(void *context) {
    permutations *all = context;
    all->cancelled = all->cancelled || !ew_study_count_permuted(all->study);
}

static bool suits_jobs(const ew_study *study) {
    double other_seconds = ew_clock_seconds() - study->evolution.started - study->search_seconds;
    bool has_devices = ew_runtime_has_devices(study->scope.runtime);
    return ew_study_permutes_in_jobs(study, has_devices ? study->search_seconds : 0, other_seconds);
}

ew_status ew_study_permute_all(ew_study *study, const ew_select_options *asked, ew_error *error) {
    static const ew_job_kind permute_job = {
        .run_or_fail = permute_one, .watch = watch, .is_cancelled = is_cancelled};
    uint32_t count = study->options.permutations;
    if (!study->evolution.interrupted && suits_jobs(study)) {
        permutations all = {study, *study, asked, false};
        ew_job_batch batch = {&permute_job, &all, count - study->permuted,
                              ew_max(1, ew_allowed_memory() / EW_MEMORY_SHARE / study->work_bytes)};
        EW_TRY(ew_runtime_run_batch(study->scope.runtime, batch, error));
        ew_study_count_permuted(study);
        return EW_OK;
    }
    while (study->permuted < count && !study->evolution.interrupted) {
        EW_TRY(ew_study_permute(study, asked, study->permuted, error));
        ew_study_count_permuted(study);
    }
    return EW_OK;
}
