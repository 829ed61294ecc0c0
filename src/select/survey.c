#include "select/survey.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sort.h"
#include "kernels/maths.h"
#include "runtime/job.h"

enum { CELLS_A_JOB = 1 << 13 };
/* Rows count as a recording if a share of the features has this lag-1 correlation, and by enough
 * standard errors. Laboratory batches give less, and need no guard. */
static const struct drift_rule {
    double share, correlation, standard_errors;
} DRIFT_RULES[] = {{0.01, 0.72, 4.5}, {0.5, 0.45, 3}};
enum { DRIFT_RULE_COUNT = sizeof DRIFT_RULES / sizeof *DRIFT_RULES };
/* Stand-ins for a share of variance, which put these features at the ends of the ranking. */
static const float KEPT = 2, CONSTANT = -1;

typedef struct surveyor {
    const ew_problem *problem;
    ew_row_list training;
    uint32_t *strata;      /* of the training rows */
    double *stratum_sizes; /* 0 for one that they lack */
    float *target;
    size_t features_a_job;
    ew_scale *scales;
    float *explained;
    atomic_size_t drifting[DRIFT_RULE_COUNT];
} surveyor;

typedef struct squares {
    double total, explained, residual, lagged;
} squares;

static void add_squares(const surveyor *work, const float *values, double *means, squares *sums) {
    uint32_t count = work->training.count, strata = work->problem->stratum_count;
    double sum = 0, raw = 0, with_target = 0, between = 0;
    memset(means, 0, strata * sizeof *means);
    for (uint32_t i = 0; i < count; i++) {
        means[work->strata[i]] += values[i];
        raw += (double)values[i] * values[i];
        with_target += (double)values[i] * work->target[i];
    }
    for (uint32_t stratum = 0; stratum < strata; stratum++) {
        double own = means[stratum];
        means[stratum] = work->stratum_sizes[stratum] > 0 ? own / work->stratum_sizes[stratum] : 0;
        between += own * means[stratum];
        sum += own;
    }
    double previous = 0;
    for (uint32_t i = 0; i < count; i++) {
        double residual = values[i] - means[work->strata[i]];
        sums->lagged += residual * previous;
        previous = residual;
    }
    sums->total += raw - sum * sum / count;
    sums->residual += raw - between;
    sums->explained += work->problem->fitness.kind == EW_FITNESS_REGRESSION
                           ? with_target * with_target / count
                           : between - sum * sum / count;
}

static void note_drift(surveyor *work, const squares *sums) {
    if (sums->residual <= 1e-6 * sums->total)
        return;
    double correlation = sums->lagged / sums->residual;
    for (size_t i = 0; i < DRIFT_RULE_COUNT; i++)
        if (correlation > DRIFT_RULES[i].correlation &&
            correlation * sqrt(work->training.count) > DRIFT_RULES[i].standard_errors)
            atomic_fetch_add(&work->drifting[i], 1);
}

static bool survey_some(void *context, size_t job, ew_workspace *workspace) {
    surveyor *work = context;
    const ew_table *table = work->problem->table;
    size_t rows = work->training.count, strata = work->problem->stratum_count;
    double *means = ew_workspace_scratch(
        workspace, strata * sizeof(double) + ew_scale_scratch_floats(rows) * sizeof(float));
    if (!means)
        return false;
    float *values = (float *)(means + strata);
    size_t begin = job * work->features_a_job;
    for (size_t f = begin; f < ew_min(begin + work->features_a_job, table->features); f++) {
        const float *column = ew_column(table, f);
        uint32_t levels = ew_levels(table, f);
        work->scales[f] =
            ew_fit_scale(column, levels, work->training, ew_tames(work->problem), values);
        squares sums = {0};
        for (uint32_t d = 0; d < ew_feature_dimensions(table, f); d++) {
            ew_apply_scale(&work->scales[f], column, levels, d, work->training, values);
            add_squares(work, values, means, &sums);
        }
        work->explained[f] =
            sums.total > 0 ? (float)fmax(0, sums.explained / sums.total) : CONSTANT;
        note_drift(work, &sums);
    }
    return true;
}

/* The chi-square tail. Its fourth root is near normal, and the normal tail near this logistic;
 * both need only operations that every machine rounds alike. */
static double chance_of(double chi_square, double freedom) {
    double f = 1 / freedom;
    double mean = 1 - f * (3.0 / 16 + f * (7.0 / 512 - f * 231.0 / 8192));
    double variance = f * (1.0 / 8 + f * (3.0 / 128 - f * 23.0 / 1024));
    double z = (sqrt(sqrt(chi_square * f)) - mean) / sqrt(variance);
    return ew_sigmoid((float)(-1.5976 * z - 0.070566 * z * z * z));
}

/* Benjamini and Hochberg's false discovery rate, made to rise with the rank. */
static void set_doubts(const surveyor *work, size_t keep_count, ew_survey *survey) {
    double classes = 0, doubt = 0;
    for (uint32_t stratum = 0; stratum < work->problem->stratum_count; stratum++)
        classes += work->stratum_sizes[stratum] > 0;
    double freedom = ew_has_classes(work->problem) ? fmax(1, classes - 1) : 1;
    for (size_t rank = keep_count; rank < survey->useful; rank++) {
        /* The likelihood ratio, with x / sqrt(1 - x) standing in for -log(1 - x). */
        double share = work->explained[survey->ranking[rank]];
        double rows = fmax(0, work->training.count - 1.5 - freedom / 2);
        double chi_square = rows * share / sqrt(fmax(1e-6, 1 - share));
        if (doubt < 1)
            doubt = fmax(doubt, chance_of(chi_square, freedom) * survey->useful /
                                    (double)(rank - keep_count + 1));
        survey->doubt[rank] = (float)fmin(1, doubt);
    }
}

static bool rank_features(const surveyor *work, ew_survey *survey) {
    size_t features = work->problem->table->features;
    ew_sort_item *items = ew_allocate(2 * features, sizeof *items);
    if (!items)
        return false;
    for (uint32_t f = 0; f < features; f++) {
        items[f] = (ew_sort_item){~ew_sort_key(work->explained[f]), f};
        survey->useful += work->explained[f] != CONSTANT;
    }
    ew_sort(items, items + features, features);
    for (size_t rank = 0; rank < features; rank++)
        survey->ranking[rank] = items[rank].index;
    free(items);
    return true;
}

static ew_status run_survey(ew_runtime *runtime, surveyor *work, const uint32_t *keep,
                            size_t keep_count, ew_survey *survey, ew_error *error) {
    static const ew_job_kind survey_job = {.run = survey_some};
    size_t features = work->problem->table->features;
    for (uint32_t i = 0; i < work->training.count; i++) {
        work->strata[i] = work->problem->strata[work->training.rows[i]];
        work->stratum_sizes[work->strata[i]]++;
    }
    EW_TRY(ew_runtime_run(runtime, &survey_job, work, ew_divide_up(features, work->features_a_job),
                          error));
    for (size_t i = 0; i < keep_count; i++)
        work->explained[keep[i]] = KEPT;
    if (!rank_features(work, survey))
        return EW_FAIL_MEMORY(error);
    set_doubts(work, keep_count, survey);
    for (size_t i = 0; i < DRIFT_RULE_COUNT; i++)
        survey->drifts |=
            (double)work->drifting[i] >= fmax(1, DRIFT_RULES[i].share * survey->useful);
    return EW_OK;
}

ew_status ew_survey_features(ew_runtime *runtime, const ew_problem *problem, ew_row_list training,
                             const uint32_t *keep, size_t keep_count, ew_survey *survey,
                             ew_error *error) {
    size_t features = problem->table->features;
    *survey = (ew_survey){.scales = ew_allocate(features, sizeof *survey->scales),
                          .ranking = ew_allocate(features, sizeof *survey->ranking),
                          .doubt = ew_allocate(features, sizeof *survey->doubt)};
    surveyor work = {.problem = problem,
                     .training = training,
                     .strata = ew_allocate(training.count, sizeof *work.strata),
                     .stratum_sizes = ew_allocate(problem->stratum_count, sizeof(double)),
                     .target = ew_allocate(training.count, sizeof *work.target),
                     .features_a_job = ew_divide_up(CELLS_A_JOB, training.count),
                     .scales = survey->scales,
                     .explained = ew_allocate(features, sizeof *work.explained)};
    bool ready = survey->scales && survey->ranking && survey->doubt && work.strata &&
                 work.stratum_sizes && work.target && work.explained &&
                 ew_scale_target(problem, training, work.target);
    ew_status status =
        ready ? run_survey(runtime, &work, keep, keep_count, survey, error) : EW_FAIL_MEMORY(error);
    free(work.strata);
    free(work.stratum_sizes);
    free(work.target);
    free(work.explained);
    return status;
}

void ew_survey_free(ew_survey *survey) {
    free(survey->scales);
    free(survey->ranking);
    free(survey->doubt);
    *survey = (ew_survey){0};
}
