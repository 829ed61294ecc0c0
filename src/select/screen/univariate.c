#include "select/screen/univariate.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sort.h"
#include "kernels/maths.h"
#include "runtime/job.h"
#include "select/settings.h"

enum { CELLS_A_JOB = 1 << 13 };
/* The chi-square that a difference in spread must have to spare, since wild values make many. */
static const double SPREAD_HANDICAP = 8;
/* Stand-ins for a share of variance, which put these features at the ends of the ranking. */
static const float KEPT = 2, CONSTANT = -1, TOO_COSTLY = -2;

typedef struct screener {
    const ew_problem *problem;
    ew_row_list training;
    uint32_t *strata;      /* of the training rows */
    double *stratum_sizes; /* 0 for one that they lack */
    float *target;
    size_t features_a_job;
    const ew_scaler *scaler;
    float *explained, *promise; /* shares of variance */
} screener;

typedef struct squares {
    double total, explained;
} squares;

static void add_squares(const screener *work, const float *values, double *by_stratum,
                        squares *sums) {
    uint32_t count = work->training.count, strata = work->problem->stratum_count;
    double sum = 0, raw = 0, with_target = 0, between = 0;
    memset(by_stratum, 0, strata * sizeof *by_stratum);
    for (uint32_t i = 0; i < count; i++) {
        by_stratum[work->strata[i]] += values[i];
        raw += (double)values[i] * values[i];
        with_target += (double)values[i] * work->target[i];
    }
    for (uint32_t stratum = 0; stratum < strata; stratum++) {
        between +=
            by_stratum[stratum] * by_stratum[stratum] / fmax(1, work->stratum_sizes[stratum]);
        sum += by_stratum[stratum];
    }
    sums->total += raw - sum * sum / count;
    sums->explained += ew_has_number(work->problem) ? with_target * with_target / count
                                                    : between - sum * sum / count;
}

static void screen_feature(const screener *work, size_t feature, float *values,
                           double *by_stratum) {
    const ew_table *table = work->problem->table;
    uint32_t levels = ew_levels(table, feature), rows = work->training.count;
    squares level = {0}, spread = {0};
    for (uint32_t d = 0; d < ew_feature_dimensions(table, feature); d++) {
        ew_scale_dimension(work->scaler, feature, d, work->training, values);
        add_squares(work, values, by_stratum, &level);
    }
    double explained = level.total > 0 ? fmax(0, level.explained / level.total) : CONSTANT;
    work->explained[feature] = work->promise[feature] = (float)explained;
    if (levels)
        return;
    for (uint32_t i = 0; i < rows; i++)
        values[i] = fabsf(values[i]);
    add_squares(work, values, by_stratum, &spread);
    if (spread.total > 1e-6 * rows)
        work->promise[feature] =
            (float)fmax(explained, spread.explained / spread.total - SPREAD_HANDICAP / rows);
}

static bool screen_some(void *context, size_t job, ew_workspace *workspace) {
    const screener *work = context;
    size_t strata = work->problem->stratum_count, begin = job * work->features_a_job;
    size_t end = ew_min(begin + work->features_a_job, work->problem->table->features);
    double *by_stratum = ew_workspace_scratch(workspace, strata * sizeof(double) +
                                                             work->training.count * sizeof(float));
    for (size_t feature = begin; by_stratum && feature < end; feature++)
        screen_feature(work, feature, (float *)(by_stratum + strata), by_stratum);
    return by_stratum != NULL;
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

static double degrees_of_freedom(const screener *work) {
    double classes = 0;
    for (uint32_t stratum = 0; stratum < work->problem->stratum_count; stratum++)
        classes += work->stratum_sizes[stratum] > 0;
    return ew_has_classes(work->problem) ? fmax(1, classes - 1) : 1;
}

/* A group gets the share of one feature that stands as far above chance as its own do together. */
static float pool_shares(const float *shares, ew_feature_list members, double by_chance) {
    double excess = 0, varying = 0;
    for (size_t i = 0; i < members.count; i++) {
        if (shares[members.features[i]] != CONSTANT) {
            excess += shares[members.features[i]] - by_chance;
            varying++;
        }
    }
    if (varying == 0)
        return CONSTANT;
    double share = fmax(0, by_chance + excess / sqrt(varying));
    return (float)(share / sqrt(1 + share * share)); /* the order stays, and the share below 1 */
}

/* Turns shares by feature into shares by item. Returns false without memory. */
static bool pool_groups(const screener *work, float **shares) {
    const ew_problem *problem = work->problem;
    float *pooled = ew_allocate(problem->items, sizeof *pooled);
    double by_chance = degrees_of_freedom(work) / work->training.count;
    for (uint32_t item = 0; pooled && item < problem->items; item++)
        pooled[item] = pool_shares(*shares, ew_item_features(problem, &item), by_chance);
    free(*shares);
    *shares = pooled;
    return pooled != NULL;
}

/* Benjamini and Hochberg's false discovery rate, made to rise with the rank. */
static void set_q_values(const screener *work, size_t keep_count, ew_screen *screen) {
    double freedom = degrees_of_freedom(work), q_value = 0;
    for (size_t rank = keep_count; rank < screen->useful; rank++) {
        /* The likelihood ratio, with x / sqrt(1 - x) standing in for -log(1 - x). */
        double share = work->promise[screen->ranking[rank]];
        double rows = fmax(0, work->training.count - 1.5 - freedom / 2);
        double chi_square = rows * share / sqrt(fmax(1e-6, 1 - share));
        if (q_value < 1)
            q_value = fmax(q_value, chance_of(chi_square, freedom) * screen->useful /
                                        (double)(rank - keep_count + 1));
        screen->q_values[screen->ranking[rank]] = (float)fmin(1, q_value);
    }
}

bool ew_rank_by_merit(const float *merits, size_t count, size_t wanted, uint32_t *ranking) {
    ew_sort_item *items = ew_allocate(2 * count, sizeof *items);
    if (!items)
        return false;
    for (uint32_t i = 0; i < count; i++)
        items[i] = (ew_sort_item){~ew_sort_key(merits[i]), i};
    ew_sort(items, items + count, count);
    for (size_t rank = 0; rank < wanted; rank++)
        ranking[rank] = items[rank].index;
    free(items);
    return true;
}

static bool rank_items(screener *work, const ew_select_options *options, ew_screen *screen) {
    const ew_problem *problem = work->problem;
    if (problem->feature_groups.count &&
        !(pool_groups(work, &work->explained) && pool_groups(work, &work->promise)))
        return false;
    double allowance = ew_cost_allowance(options);
    for (size_t item = 0; problem->costs && item < problem->items; item++)
        if (problem->costs[item] > allowance)
            work->promise[item] = TOO_COSTLY;
    for (size_t i = 0; i < options->keep_count; i++)
        work->explained[options->keep[i]] = work->promise[options->keep[i]] = KEPT;
    for (size_t item = 0; item < problem->items; item++)
        screen->useful += work->promise[item] > CONSTANT;
    if (!ew_rank_by_merit(work->promise, problem->items, problem->items, screen->ranking) ||
        (screen->filter &&
         !ew_rank_by_merit(work->explained, problem->items, options->max_features, screen->filter)))
        return false;
    set_q_values(work, options->keep_count, screen);
    return true;
}

static ew_status run_screen(ew_runtime *runtime, screener *work, const ew_select_options *options,
                            ew_screen *screen, ew_error *error) {
    static const ew_job_kind screen_job = {.run = screen_some};
    size_t features = work->problem->table->features;
    for (uint32_t i = 0; i < work->training.count; i++) {
        work->strata[i] = work->problem->strata[work->training.rows[i]];
        work->stratum_sizes[work->strata[i]]++;
    }
    EW_TRY(ew_scaler_fit(runtime, work->problem, work->training, (ew_feature_list){NULL, features},
                         &screen->scaler, error));
    EW_TRY(ew_runtime_run(runtime, &screen_job, work, ew_divide_up(features, work->features_a_job),
                          error));
    return rank_items(work, options, screen) ? EW_OK : EW_FAIL_MEMORY(error);
}

ew_status ew_screen_features(ew_runtime *runtime, const ew_problem *problem, ew_row_list training,
                             const ew_select_options *options, ew_screen *screen, ew_error *error) {
    size_t features = problem->table->features;
    *screen = (ew_screen){.ranking = ew_allocate(problem->items, sizeof *screen->ranking),
                          .q_values = ew_allocate(problem->items, sizeof *screen->q_values)};
    if (options->folds)
        screen->filter = ew_allocate(options->max_features, sizeof *screen->filter);
    screener work = {.problem = problem,
                     .training = training,
                     .strata = ew_allocate(training.count, sizeof *work.strata),
                     .stratum_sizes = ew_allocate(problem->stratum_count, sizeof(double)),
                     .target = ew_allocate(training.count, sizeof *work.target),
                     .features_a_job = ew_divide_up(CELLS_A_JOB, training.count),
                     .scaler = &screen->scaler,
                     .explained = ew_allocate(features, sizeof *work.explained),
                     .promise = ew_allocate(features, sizeof *work.promise)};
    bool ready = screen->ranking && screen->q_values && (screen->filter || !options->folds) &&
                 work.strata && work.stratum_sizes && work.target && work.explained &&
                 work.promise && ew_scale_target(problem, training, work.target);
    ew_status status =
        ready ? run_screen(runtime, &work, options, screen, error) : EW_FAIL_MEMORY(error);
    free(work.strata);
    free(work.stratum_sizes);
    free(work.target);
    free(work.explained);
    free(work.promise);
    return status;
}

void ew_screen_free(ew_screen *screen) {
    ew_scaler_free(&screen->scaler);
    free(screen->ranking);
    free(screen->filter);
    free(screen->q_values);
    *screen = (ew_screen){0};
}
