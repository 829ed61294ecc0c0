#include "select/rows/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sort.h"
#include "select/prepare/scaling.h"
#include "select/targets/target.h"

/* The test looks at evenly spaced features, and at the first rows. */
enum { MOST_FEATURES = 400, MOST_ROWS = 4096, MOST_BANDS = 10, LEAST_BAND_ROWS = 10 };
static const double SORTED_CORRELATION = 0.5;

/* Rows count as a recording if a share of the features has this lag-1 correlation, and by enough
 * standard errors. Laboratory batches give less, and need no guard. */
static const struct drift_rule {
    double share, correlation, standard_errors;
} DRIFT_RULES[] = {{0.01, 0.72, 4.5}, {0.5, 0.45, 3}};
enum { RULES = sizeof DRIFT_RULES / sizeof *DRIFT_RULES };

/* Of values with the mean 0 and a variance up to 1; NaN if next to none is left. */
static double lag_correlation(const float *values, size_t count) {
    double squares = (double)values[0] * values[0], lagged = 0;
    for (size_t i = 1; i < count; i++) {
        squares += (double)values[i] * values[i];
        lagged += (double)values[i] * values[i - 1];
    }
    return squares > 1e-6 * (double)count ? lagged / squares : NAN;
}

static void remove_line(float *values, const float *target, size_t count) {
    double product = 0;
    for (size_t i = 0; i < count; i++)
        product += (double)values[i] * target[i];
    for (size_t i = 0; i < count; i++)
        values[i] -= (float)(product / (double)count) * target[i];
}

/* `sums` has room for a sum and a count a class. */
static void remove_class_means(float *values, const float *target, size_t count, double *sums,
                               size_t classes) {
    memset(sums, 0, 2 * classes * sizeof *sums);
    for (size_t i = 0; i < count; i++) {
        sums[2 * (size_t)target[i]] += values[i];
        sums[2 * (size_t)target[i] + 1]++;
    }
    for (size_t i = 0; i < count; i++)
        values[i] -= (float)(sums[2 * (size_t)target[i]] / sums[2 * (size_t)target[i] + 1]);
}

static bool features_drift(const ew_problem *problem, ew_row_list list, const float *target,
                           float *values, double *sums) {
    const ew_table *table = problem->table;
    double tested = 0, drifting[RULES] = {0};
    for (size_t f = 0; f < table->features; f += ew_divide_up(table->features, MOST_FEATURES)) {
        if (ew_feature_levels(table, f))
            continue;
        ew_scale scale = ew_fit_feature(table, f, list, true, values);
        ew_gather_values(table, f, list, values);
        ew_apply_scale(&ew_plain_kernels, &scale, 0, 0, values, list.count);
        if (ew_has_classes(problem))
            remove_class_means(values, target, list.count, sums, problem->stratum_count);
        else
            remove_line(values, target, list.count);
        double correlation = lag_correlation(values, list.count);
        tested += !isnan(correlation);
        for (size_t i = 0; i < RULES; i++)
            drifting[i] += correlation > DRIFT_RULES[i].correlation &&
                           correlation * sqrt(list.count) > DRIFT_RULES[i].standard_errors;
    }
    for (size_t i = 0; i < RULES; i++)
        if (drifting[i] >= fmax(1, DRIFT_RULES[i].share * tested))
            return true;
    return false;
}

bool ew_is_time_ordered(const ew_problem *problem, ew_row_order order, ew_row_list list,
                        bool *ordered) {
    bool supervised = problem->target != NULL;
    *ordered = supervised && order == EW_ORDER_TIME;
    if (!supervised || order != EW_ORDER_AUTO || problem->table->groups)
        return true;
    list.count = (uint32_t)ew_min(list.count, MOST_ROWS);
    float *target = ew_allocate(list.count + ew_scale_scratch_floats(list.count), sizeof *target);
    double *sums = ew_allocate(2 * (size_t)problem->stratum_count, sizeof *sums);
    bool enough_memory = target && sums && ew_scale_target(problem, list, target);
    *ordered = enough_memory && features_drift(problem, list, target, target + list.count, sums);
    free(target);
    free(sums);
    return enough_memory;
}

static bool join_runs(ew_problem *problem, uint32_t *first) {
    uint32_t *runs = ew_allocate(problem->stratum_count, sizeof *runs), lone_runs = 0;
    if (!runs)
        return false;
    for (uint32_t row = 0; row < problem->table->rows; row++) {
        bool goes_on = row > 0 && problem->strata[row] == problem->strata[row - 1];
        first[row] = goes_on ? first[row - 1] : row;
        runs[problem->strata[row]] += !goes_on;
    }
    /* A class of a row or two has nothing to give away. */
    for (uint32_t row = 0; row < problem->table->rows; row++)
        lone_runs += runs[problem->strata[row]] == 1 && row - first[row] == 2;
    free(runs);
    return lone_runs > 0 || ew_join_rows(problem, first);
}

static bool set_bands(ew_problem *problem, ew_row_list all) {
    size_t rows = all.count, bands = ew_min(MOST_BANDS, ew_divide_up(rows, LEAST_BAND_ROWS));
    float *target = ew_allocate(rows, sizeof *target);
    bool enough_memory = target && ew_scale_target(problem, all, target);
    bool always = problem->target->always_banded;
    for (size_t row = 0; enough_memory && always && row < rows; row++)
        target[row] = (float)problem->table->target[row];
    if (enough_memory && (always || lag_correlation(target, rows) > SORTED_CORRELATION)) {
        ew_sort_item *items = ew_allocate(2 * rows, sizeof *items);
        enough_memory = items != NULL;
        for (uint32_t row = 0; items && row < rows; row++)
            items[row] = (ew_sort_item){ew_sort_key(target[row]), row};
        if (items)
            ew_sort(items, items + rows, rows);
        for (size_t rank = 0; items && rank < rows; rank++)
            problem->strata[items[rank].index] = (uint32_t)(rank * bands / rows);
        problem->stratum_count = (uint32_t)bands;
        free(items);
    }
    free(target);
    return enough_memory;
}

bool ew_respect_order(ew_problem *problem, ew_row_order order) {
    ew_row_list all = {ew_allocate(problem->table->rows, sizeof(uint32_t)),
                       (uint32_t)problem->table->rows};
    if (!all.rows)
        return false;
    for (uint32_t row = 0; row < all.count; row++)
        all.rows[row] = row;
    bool done = ew_is_time_ordered(problem, order, all, &problem->time_ordered);
    if (done && problem->time_ordered && ew_has_classes(problem) && !problem->table->groups)
        done = join_runs(problem, all.rows);
    else if (done && !problem->time_ordered && ew_has_number(problem))
        done = set_bands(problem, all);
    free(all.rows);
    return done;
}
