#include "select/screen/univariate.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sort.h"
#include "kernels/maths.h"
#include "runtime/job.h"
#include "select/prepare/column_step.h"
#include "select/prepare/gaps.h"
#include "select/settings.h"

/* Stand-ins for a share of variance, which put these features at the ends of the ranking. */
static const float KEPT = 2, CONSTANT = EW_CONSTANT_SHARE, TOO_COSTLY = -2;

typedef struct screener {
    const ew_problem *problem;
    ew_row_list training;
    uint32_t *stratum_sizes; /* 0 for one that the training rows lack */
    ew_row_list padded;      /* the training rows by stratum */
    float *target;           /* one a padded row */
    const ew_scaler *scaler;
    ew_shares *shares;        /* by feature */
    float *explained, *merit; /* the same, and in the end by item */
} screener;

static bool screen_some(const void *context, size_t begin, size_t end) {
    const screener *work = context;
    const ew_table *table = work->problem->table;
    const ew_strata strata = {work->problem->stratum_count, work->training.count,
                              ew_has_number(work->problem), work->stratum_sizes, work->target};
    float *values = ew_allocate(work->padded.count, sizeof *values);
    if (!values)
        return false;
    for (size_t feature = begin; feature < end; feature++) {
        ew_squares squares = {0};
        ew_prefetch_feature(table, feature + 2);
        for (uint32_t d = 0; d < ew_feature_dimensions(table, feature); d++) {
            ew_scale_dimension(work->scaler, feature, d, work->padded, values);
            work->scaler->kernels->add_squares(&strata, values, &squares);
        }
        work->shares[feature] =
            ew_shares_of(squares, strata.rows, !ew_feature_levels(table, feature));
    }
    free(values);
    return true;
}

static bool needs_cpu(const void *context, size_t feature) {
    return ew_needs_cpu_scaling(((const screener *)context)->scaler, feature);
}

static bool find_shares(screener *work) {
    const ew_problem *problem = work->problem;
    size_t features = problem->table->features;
    work->shares = ew_allocate(features, sizeof *work->shares);
    ew_column_step step = {
        .kind = &ew_screening_offload,
        .scaler = work->scaler,
        .rows = work->padded,
        .columns = features,
        .seconds_a_value = EW_SECONDS_TO_SCREEN_A_VALUE,
        .unit = 1,
        .answer_bytes = sizeof *work->shares,
        .answers = work->shares,
        .context = work,
        .solve = screen_some,
        .needs_cpu = needs_cpu,
        .own = {problem->stratum_count, work->training.count, ew_has_number(problem)},
        .extra = {{work->stratum_sizes, problem->stratum_count * sizeof *work->stratum_sizes},
                  {work->target, work->padded.count * sizeof *work->target}}};
    bool done = work->shares && ew_run_column_step(&step);
    for (size_t feature = 0; done && feature < features; feature++) {
        work->explained[feature] = work->shares[feature].explained;
        work->merit[feature] = work->shares[feature].merit;
    }
    free(work->shares);
    return done;
}

static bool sort_by_stratum(screener *work, ew_arena *memory) {
    const ew_problem *problem = work->problem;
    ew_row_list training = work->training, *padded = &work->padded;
    uint32_t *next = ew_arena_allocate(memory, problem->stratum_count, sizeof *next);
    float *target = ew_arena_allocate(memory, training.count, sizeof *target);
    work->stratum_sizes = ew_arena_allocate(memory, problem->stratum_count, sizeof(uint32_t));
    if (!next || !target || !work->stratum_sizes || !ew_scale_target(problem, training, target))
        return false;
    for (uint32_t i = 0; i < training.count; i++)
        work->stratum_sizes[problem->strata[training.rows[i]]]++;
    for (uint32_t stratum = 0; stratum < problem->stratum_count; stratum++) {
        next[stratum] = padded->count;
        padded->count += (uint32_t)ew_round_up(work->stratum_sizes[stratum], EW_STRATUM_RUN);
    }
    padded->rows = ew_arena_allocate(memory, padded->count, sizeof *padded->rows);
    work->target = ew_arena_allocate(memory, padded->count, sizeof *work->target);
    if (!padded->rows || !work->target)
        return false;
    for (uint32_t i = 0; i < training.count; i++) {
        uint32_t place = next[problem->strata[training.rows[i]]]++;
        padded->rows[place] = training.rows[i];
        work->target[place] = target[i];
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
        double share = work->merit[screen->ranking[rank]];
        double rows = fmax(0, work->training.count - 1.5 - freedom / 2);
        double chi_square = rows * share / sqrt(fmax(1e-6, 1 - share));
        if (q_value < 1)
            q_value = fmax(q_value, chance_of(chi_square, freedom) * screen->useful /
                                        (double)(rank - keep_count + 1));
        screen->q_values[screen->ranking[rank]] = (float)fmin(1, q_value);
    }
}

/* Only the merits that can be among the wanted are sorted, as their keys' first bits show. */
bool ew_rank_by_merit(const float *merits, size_t count, size_t wanted, uint32_t *ranking) {
    enum { SHIFT = 21, BINS = 1 << (32 - SHIFT) };
    uint32_t last_bin = BINS - 1;
    size_t listed = count;
    if (count >= BINS / 2 && wanted < count / 2) {
        uint32_t sizes[BINS] = {0};
        for (size_t i = 0; i < count; i++)
            sizes[~ew_sort_key(merits[i]) >> SHIFT]++;
        for (last_bin = 0, listed = sizes[0]; listed < wanted;)
            listed += sizes[++last_bin];
    }
    ew_sort_item *items = ew_allocate(2 * listed + 1, sizeof *items), *next = items;
    if (!items)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        *next = (ew_sort_item){~ew_sort_key(merits[i]), i};
        next += next->key >> SHIFT <= last_bin;
    }
    ew_sort(items, items + listed, listed);
    for (size_t rank = 0; rank < wanted; rank++)
        ranking[rank] = items[rank].index;
    free(items);
    return true;
}

static bool rank_items(screener *work, const ew_select_options *options, ew_screen *screen) {
    const ew_problem *problem = work->problem;
    if (problem->feature_groups.count &&
        !(pool_groups(work, &work->explained) && pool_groups(work, &work->merit)))
        return false;
    double allowance = ew_cost_allowance(options);
    for (size_t item = 0; problem->costs && item < problem->items; item++)
        if (problem->costs[item] > allowance)
            work->merit[item] = TOO_COSTLY;
    for (size_t i = 0; i < options->keep_count; i++)
        work->explained[options->keep[i]] = work->merit[options->keep[i]] = KEPT;
    for (size_t item = 0; item < problem->items; item++)
        screen->useful += work->merit[item] > CONSTANT;
    if (!ew_rank_by_merit(work->merit, problem->items, problem->items, screen->ranking) ||
        (screen->filter &&
         !ew_rank_by_merit(work->explained, problem->items, options->max_features, screen->filter)))
        return false;
    set_q_values(work, options->keep_count, screen);
    return true;
}

static ew_status run_screen(ew_runtime *runtime, screener *work, const ew_select_options *options,
                            ew_screen *screen, ew_error *error) {
    size_t features = work->problem->table->features;
    EW_TRY(ew_scaler_fit(runtime, work->problem, work->training, (ew_feature_list){NULL, features},
                         &screen->scaler, error));
    if (work->problem->fits_gaps)
        EW_TRY(ew_fit_gaps(runtime, work->problem, work->training, &screen->scaler, error));
    return find_shares(work) && rank_items(work, options, screen) ? EW_OK : EW_FAIL_MEMORY(error);
}

ew_status ew_screen_features(ew_runtime *runtime, const ew_problem *problem, ew_row_list training,
                             const ew_select_options *options, ew_screen *screen, ew_error *error) {
    size_t features = problem->table->features;
    *screen = (ew_screen){.ranking = ew_allocate(problem->items, sizeof *screen->ranking),
                          .q_values = ew_allocate(problem->items, sizeof *screen->q_values)};
    if (options->folds)
        screen->filter = ew_allocate(options->max_features, sizeof *screen->filter);
    ew_arena memory = {0};
    screener work = {.problem = problem,
                     .training = training,
                     .scaler = &screen->scaler,
                     .explained = ew_allocate(features, sizeof *work.explained),
                     .merit = ew_allocate(features, sizeof *work.merit)};
    bool ready = screen->ranking && screen->q_values && (screen->filter || !options->folds) &&
                 work.explained && work.merit && sort_by_stratum(&work, &memory);
    ew_status status =
        ready ? run_screen(runtime, &work, options, screen, error) : EW_FAIL_MEMORY(error);
    ew_arena_free(&memory);
    free(work.explained);
    free(work.merit);
    return status;
}

void ew_screen_free(ew_screen *screen) {
    ew_scaler_free(&screen->scaler);
    free(screen->ranking);
    free(screen->filter);
    free(screen->q_values);
    *screen = (ew_screen){0};
}
