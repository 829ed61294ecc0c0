#include "select/validation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "select/folds.h"
#include "select/predict.h"
#include "select/statistics.h"

/* The subsets that predict. After these come the search's and the filter's for each size. */
enum { TIME_ALONE, ALL_FEATURES, SELECTION, FILTER, FIRST_BY_SIZE };
enum { EVERY_SIZE_UP_TO = 20, STRETCHES_A_FOLD = 4 };

struct ew_fold_outcome {
    ew_row_list tests;
    double *predictions; /* subset by subset */
    ew_front_point chosen;
};

static size_t subset_count(const ew_validation *validation) {
    return FIRST_BY_SIZE + 2 * validation->size_count;
}

/* Every size at first, then steps of 5, then of a half. With NULL it only counts. */
static size_t list_sizes(const ew_select_options *options, size_t *sizes) {
    size_t count = 0;
    for (size_t size = ew_max(1, options->keep_count);; count++) {
        if (sizes)
            sizes[count] = size;
        if (size == options->max_features)
            return count + 1;
        size_t step = size < EVERY_SIZE_UP_TO ? 1 : size < 50 ? 5 : size / 2;
        size = ew_min(size + step, options->max_features);
    }
}

bool ew_validation_init(ew_validation *validation, const ew_problem *problem,
                        const ew_select_options *options, ew_arena *results) {
    uint32_t rows = (uint32_t)problem->table->rows, folds = (uint32_t)options->folds;
    *validation = (ew_validation){.problem = problem,
                                  .folds = folds,
                                  .fold_of = ew_arena_allocate(results, rows, sizeof(uint32_t)),
                                  .size_count = list_sizes(options, NULL),
                                  .results = results};
    validation->sizes =
        ew_arena_allocate(&validation->work, validation->size_count, sizeof(size_t));
    validation->outcomes = ew_arena_allocate(&validation->work, folds, sizeof(ew_fold_outcome));
    validation->vote_weights =
        ew_arena_allocate(&validation->work, problem->stratum_count, sizeof(double));
    if (!validation->vote_weights || !validation->fold_of || !validation->sizes ||
        !validation->outcomes)
        return false;
    list_sizes(options, validation->sizes);
    ew_row_list all = {validation->fold_of, rows}; /* each entry is read before it is replaced */
    for (uint32_t row = 0; row < rows; row++)
        all.rows[row] = row;
    return ew_cut_rows(problem, all, folds, validation->fold_of);
}

void ew_validation_free(ew_validation *validation) {
    ew_arena_free(&validation->work);
}

static void aim_task(const ew_validation *validation, const ew_split *split,
                     const ew_choice *choice, size_t subset, ew_prediction_task *task) {
    size_t size = subset < FIRST_BY_SIZE ? choice->selected->size
                                         : validation->sizes[(subset - FIRST_BY_SIZE) / 2];
    if (subset % 2 == SELECTION % 2) {
        const ew_front_point *point = ew_choice_within(choice, size);
        task->features = point->features;
        task->feature_count = point->size;
    } else {
        task->features = subset == ALL_FEATURES ? split->survey.ranking : split->survey.filter;
        task->feature_count = subset == ALL_FEATURES ? ew_max(1, split->survey.useful) : size;
    }
}

/* The first task with the same features. Sizes past the front's end all repeat its last point. */
static size_t find_twin(const ew_prediction_task *tasks, size_t subset) {
    size_t twin = ALL_FEATURES;
    while (tasks[twin].features != tasks[subset].features ||
           tasks[twin].feature_count != tasks[subset].feature_count)
        twin++;
    return twin;
}

/* A drifting signal gives the time away, and the time may give the target away. */
static ew_status predict_from_time(ew_runtime *runtime, const ew_problem *problem,
                                   ew_prediction_task task, ew_error *error) {
    ew_table clock = *problem->table;
    float *times = ew_allocate(clock.rows, sizeof *times);
    if (!times)
        return EW_FAIL_MEMORY(error);
    for (size_t row = 0; row < clock.rows; row++)
        times[row] = (float)row;
    clock.features = 1;
    clock.values = times;
    clock.levels = NULL;
    ew_problem timed = *problem;
    timed.table = &clock;
    task.scales = &(ew_scale){.high = (float)clock.rows, .factor = 0x1p-4F};
    task.features = &(uint32_t){0};
    task.feature_count = 1;
    ew_status status = ew_predict(runtime, &timed, &task, 1, error);
    free(times);
    return status;
}

ew_status ew_validation_add(ew_runtime *runtime, ew_validation *validation, uint32_t fold,
                            ew_split *split, const ew_choice *choice, ew_error *error) {
    size_t subsets = subset_count(validation), tests = split->tests.count;
    ew_arena *work = &validation->work;
    ew_fold_outcome *outcome = &validation->outcomes[fold];
    *outcome = (ew_fold_outcome){
        .tests = {ew_arena_allocate(work, tests, sizeof(uint32_t)), split->tests.count},
        .predictions = ew_arena_allocate(work, subsets * tests, sizeof(double)),
        .chosen = *choice->selected};
    ew_prediction_task *tasks = ew_arena_allocate(work, subsets, sizeof *tasks);
    const ew_problem *problem = validation->problem;
    if (!outcome->tests.rows || !outcome->predictions || !tasks)
        return EW_FAIL_MEMORY(error);
    memcpy(outcome->tests.rows, split->tests.rows, tests * sizeof(uint32_t));
    ew_shuffle(split->references.rows, split->references.count, problem->seed);
    ew_prediction_task common = {
        .references = split->references,
        .tests = split->tests,
        .scales = split->survey.scales,
        .neighbours = ew_plan_vote(problem, split->references, validation->vote_weights),
        .vote_weights = validation->vote_weights,
        .predictions = outcome->predictions};
    if (problem->time_ordered)
        EW_TRY(predict_from_time(runtime, problem, common, error));
    for (size_t subset = ALL_FEATURES; subset < subsets; subset++) {
        tasks[subset] = common;
        tasks[subset].predictions += subset * tests;
        aim_task(validation, split, choice, subset, &tasks[subset]);
        if (find_twin(tasks, subset) != subset)
            tasks[subset].tests.count = 0;
    }
    EW_TRY(ew_predict(runtime, problem, tasks, subsets, error));
    for (size_t subset = ALL_FEATURES; subset < subsets; subset++)
        memmove(tasks[subset].predictions, tasks[find_twin(tasks, subset)].predictions,
                tests * sizeof(double));
    return EW_OK;
}

/* Lays the folds' rows end to end. In a recording, a stretch of a fold is one cluster. */
static bool start_judge(ew_validation *validation, ew_judge *judge) {
    const ew_problem *problem = validation->problem;
    ew_row_list all = {0};
    for (uint32_t fold = 0; fold < validation->folds; fold++)
        all.count += validation->outcomes[fold].tests.count;
    /* Runs of a class, or groups, are clusters already, if they are few. */
    bool stretches = problem->time_ordered && !problem->table->groups &&
                     problem->unit_count > validation->folds * STRETCHES_A_FOLD;
    all.rows = ew_arena_allocate(&validation->work, all.count, sizeof *all.rows);
    uint32_t *clusters = ew_arena_allocate(&validation->work, all.count, sizeof *clusters);
    if (!all.rows || !clusters)
        return false;
    for (uint32_t fold = 0, at = 0; fold < validation->folds; fold++) {
        ew_row_list tests = validation->outcomes[fold].tests;
        uint32_t stretch = (uint32_t)ew_divide_up(tests.count, STRETCHES_A_FOLD);
        for (uint32_t i = 0; i < tests.count; i++, at++) {
            all.rows[at] = tests.rows[i];
            clusters[at] = stretches ? at - i % stretch : problem->units[tests.rows[i]];
        }
    }
    return ew_judge_init(judge, problem, all, clusters, &validation->work);
}

static const double *gather(const ew_validation *validation, size_t subset, double *all) {
    double *next = all;
    for (uint32_t fold = 0; fold < validation->folds; fold++) {
        const ew_fold_outcome *outcome = &validation->outcomes[fold];
        size_t tests = outcome->tests.count;
        memcpy(next, outcome->predictions + subset * tests, tests * sizeof *next);
        next += tests;
    }
    return all;
}

static int commonest_first(const void *a, const void *b) {
    const ew_feature_count *first = a, *second = b;
    int by_folds = ew_compare_features(&second->folds, &first->folds);
    return by_folds ? by_folds : ew_compare_features(&first->feature, &second->feature);
}

static bool count_choices(ew_validation *validation, ew_held_out *report) {
    size_t total = 0, listed = 0;
    for (uint32_t fold = 0; fold < validation->folds; fold++)
        total += validation->outcomes[fold].chosen.size;
    ew_front_point *choices =
        ew_arena_allocate(validation->results, validation->folds, sizeof *choices);
    ew_feature_count *counts = ew_arena_allocate(validation->results, total, sizeof *counts);
    uint32_t *features = ew_arena_allocate(&validation->work, total, sizeof *features);
    if (!choices || !counts || !features)
        return false;
    for (uint32_t fold = 0; fold < validation->folds; fold++) {
        choices[fold] = validation->outcomes[fold].chosen;
        memcpy(features + listed, choices[fold].features, choices[fold].size * sizeof *features);
        listed += choices[fold].size;
    }
    qsort(features, total, sizeof *features, ew_compare_features);
    for (size_t i = 0; i < total; i++) {
        if (i == 0 || features[i] != features[i - 1])
            counts[report->chosen_count++].feature = features[i];
        counts[report->chosen_count - 1].folds++;
    }
    qsort(counts, report->chosen_count, sizeof *counts, commonest_first);
    report->chosen = counts;
    report->fold_choices = choices;
    return true;
}

const ew_held_out *ew_validation_report(ew_validation *validation) {
    ew_judge judge;
    ew_held_out *report = ew_arena_allocate(validation->results, 1, sizeof *report);
    ew_size_scores *curve =
        ew_arena_allocate(validation->results, validation->size_count, sizeof *curve);
    if (!report || !curve || !start_judge(validation, &judge) || !count_choices(validation, report))
        return NULL;
    double *own = ew_arena_allocate(&validation->work, 2 * (size_t)judge.rows.count, sizeof *own);
    if (!own)
        return NULL;
    double *other = own + judge.rows.count;
    report->folds = validation->folds;
    report->fold_of = validation->fold_of;
    report->rows = judge.rows.count;
    report->selection = ew_judge_scores(&judge, gather(validation, SELECTION, own));
    report->filter = ew_judge_scores(&judge, gather(validation, FILTER, other));
    report->lead_over_filter = ew_judge_lead(&judge, own, other);
    report->all_features = ew_judge_scores(&judge, gather(validation, ALL_FEATURES, other));
    report->lead_over_all_features = ew_judge_lead(&judge, own, other);

    bool classes = ew_has_classes(validation->problem);
    report->chance = classes ? 1.0 / judge.class_count : 0;
    report->beats_chance =
        (classes ? report->selection.balanced_accuracy : report->selection.r2).low > report->chance;
    const ew_estimate none = {NAN, NAN, NAN};
    report->time_alone = (ew_scores){none, none, none};
    report->lead_over_time = none;
    if (validation->problem->time_ordered) {
        report->time_alone = ew_judge_scores(&judge, gather(validation, TIME_ALONE, other));
        report->lead_over_time = ew_judge_lead(&judge, own, other);
        report->beats_chance &= report->lead_over_time.low > 0;
    }
    for (size_t i = 0; i < validation->size_count; i++) {
        curve[i].size = validation->sizes[i];
        curve[i].search = ew_judge_scores(&judge, gather(validation, FIRST_BY_SIZE + 2 * i, own));
        curve[i].filter =
            ew_judge_scores(&judge, gather(validation, FIRST_BY_SIZE + 2 * i + 1, own));
    }
    report->by_size = curve;
    report->size_count = validation->size_count;
    return report;
}
