#include "select/rows/order.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/sort.h"
#include "select/prepare/scaling.h"
#include "select/rows/sketch.h"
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

typedef struct drift_test {
    const ew_kernels *kernels;
    const ew_problem *problem;
    ew_row_list rows;
    ew_feature_list features;
    const float *target;
    atomic_uint *counts; /* of the features that meet each rule, and then of those tested */
} drift_test;

static void test_column(const drift_test *work, float *values, double *sums) {
    uint32_t rows = work->rows.count;
    if (ew_has_classes(work->problem))
        remove_class_means(values, work->target, rows, sums, work->problem->stratum_count);
    else
        remove_line(values, work->target, rows);
    double correlation = lag_correlation(values, rows);
    work->counts[RULES] += !isnan(correlation);
    for (size_t i = 0; i < RULES; i++)
        work->counts[i] += correlation > DRIFT_RULES[i].correlation &&
                           correlation * sqrt(rows) > DRIFT_RULES[i].standard_errors;
}

static bool test_tiles(const void *context, size_t begin, size_t end) {
    const drift_test *work = context;
    bool done = true;
    for (size_t first = begin * EW_TILE; done && first < end * EW_TILE; first += EW_TILE) {
        ew_arena memory = {0};
        ew_feature_list tile = {work->features.features + first,
                                ew_min(EW_TILE, work->features.count - first)};
        ew_columns sketch =
            ew_sketch(work->kernels, work->problem->table, tile, work->rows, &memory);
        double *sums = ew_arena_allocate(&memory, work->problem->stratum_count, 2 * sizeof *sums);
        done = sketch.values && sums;
        for (size_t i = 0; done && i < sketch.count; i++)
            test_column(work, ew_column_at(sketch, i), sums);
        ew_arena_free(&memory);
    }
    return done;
}

bool ew_is_time_ordered(const ew_kernels *kernels, const ew_problem *problem, ew_row_order order,
                        ew_row_list list, bool *ordered) {
    enum { COST_A_VALUE = 100 };
    bool supervised = problem->target != NULL;
    *ordered = supervised && order == EW_ORDER_TIME;
    if (!supervised || order != EW_ORDER_AUTO || problem->table->groups)
        return true;
    list.count = (uint32_t)ew_min(list.count, MOST_ROWS);
    ew_arena memory = {0};
    atomic_uint counts[RULES + 1] = {0};
    float *target = ew_floats(&memory, list.count);
    drift_test work = {kernels, problem,
                       list,    ew_sketched_features(problem->table, MOST_FEATURES, &memory),
                       target,  counts};
    bool done = target && work.features.features && ew_scale_target(problem, list, target) &&
                ew_run_ranges(kernels->runtime, test_tiles, &work,
                              ew_divide_up(work.features.count, EW_TILE),
                              (double)EW_TILE * list.count * COST_A_VALUE);
    for (size_t i = 0; done && i < RULES; i++)
        *ordered |= counts[i] >= fmax(1, DRIFT_RULES[i].share * counts[RULES]);
    ew_arena_free(&memory);
    return done;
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

bool ew_respect_order(const ew_kernels *kernels, ew_problem *problem, ew_row_order order) {
    ew_row_list all = {ew_allocate(problem->table->rows, sizeof(uint32_t)),
                       (uint32_t)problem->table->rows};
    if (!all.rows)
        return false;
    for (uint32_t row = 0; row < all.count; row++)
        all.rows[row] = row;
    bool done = ew_is_time_ordered(kernels, problem, order, all, &problem->time_ordered);
    if (done && problem->time_ordered && ew_has_classes(problem) && !problem->table->groups)
        done = join_runs(problem, all.rows);
    else if (done && !problem->time_ordered && ew_has_number(problem))
        done = set_bands(problem, all);
    free(all.rows);
    return done;
}
