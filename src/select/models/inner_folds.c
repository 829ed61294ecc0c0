#include "select/models/inner_folds.h"

#include <stdlib.h>

#include "base/sort.h"
#include "select/fitness/fitness.h"
#include "select/maths/logarithm.h"
#include "select/rows/folds.h"
#include "select/screen/evidence.h"
#include "select/targets/target.h"

enum { MOST_FOLDS = 6, MOST_ROWS = 1024, ROWS_FOR_ONE_FOLD = 300 };
static const double USUAL_PENALTY = 1, PENALTY_STEP = 3;

/* As in Platt's scaling, a label is doubted a little, or classes that the inner folds happen to
 * separate would get probabilities of exactly 0 and 1. */
void ew_find_log_losses(const ew_inner_folds *folds, float *values, size_t count) {
    float doubted = 1 / ((float)folds->distinct + 2);
    for (size_t i = 0; i < count; i++)
        values[i] = (doubted - 1) * ew_rough_logarithm(values[i] + 1e-7F) -
                    doubted * ew_rough_logarithm(fabsf(1 - values[i]) + 1e-7F);
}

double ew_mean_inner_loss(const ew_inner_folds *folds, const float *losses) {
    double mean = 0;
    for (size_t i = 0; i < folds->tests; i++)
        mean += (double)folds->weights[i] * losses[i];
    return mean;
}

double ew_inner_gain(const ew_inner_folds *folds, const float *before, const float *after,
                     double standard_errors) {
    ew_mean gain = ew_mean_of(before, after, folds->weights, folds->tests);
    double repeats = (double)folds->tests / (double)folds->distinct;
    return gain.value - standard_errors * sqrt(gain.variance * repeats);
}

typedef struct fold_jobs {
    const ew_inner_folds *folds;
    ew_inner_fold_job *job;
    const void *context;
} fold_jobs;

static bool run_folds(const void *context, size_t begin, size_t end) {
    const fold_jobs *work = context;
    const ew_inner_fold *folds = work->folds->folds;
    for (size_t i = 0, first = 0; i < end; first += folds[i++].tests.rows.count)
        if (i >= begin && !work->job(work->context, &folds[i], first))
            return false;
    return true;
}

bool ew_for_each_inner_fold(const ew_inner_folds *folds, ew_inner_fold_job *job,
                            const void *context) {
    enum { PASSES_A_FIT = 100 };
    ew_columns design = folds->count ? folds->folds->designs.training : (ew_columns){0};
    return ew_run_ranges(folds->kernels->runtime, run_folds, &(fold_jobs){folds, job, context},
                         folds->count, (double)PASSES_A_FIT * design.count * design.width);
}

typedef struct trial {
    const ew_model_type *type;
    const ew_inner_folds *folds;
    ew_model_settings settings;
    float *losses;
} trial;

static bool try_fold(const void *context, const ew_inner_fold *fold, size_t first) {
    const trial *own = context;
    const ew_inner_folds *folds = own->folds;
    float *losses = own->losses + first;
    ew_arena memory = {0};
    size_t rows = fold->tests.rows.count, classes = fold->tests.classes;
    ew_row_predictions predicted = {ew_arena_allocate(&memory, rows, sizeof(double)),
                                    ew_floats(&memory, rows * classes)};
    ew_fit fit = {folds->kernels, &fold->training, fold->designs, own->settings};
    bool done = predicted.values && predicted.probabilities &&
                ew_fit_and_predict(own->type, &fit, (uint32_t)rows, predicted);
    const ew_loss *loss = fold->tests.loss;
    if (done && loss->judge)
        done = loss->judge(&fold->tests, predicted.values, losses);
    for (size_t i = 0; done && !loss->judge && i < rows; i++) {
        double truth = fold->tests.targets[i], miss = (predicted.values[i] - truth) / folds->spread;
        losses[i] =
            classes ? predicted.probabilities[i * classes + (size_t)truth] : (float)(miss * miss);
    }
    if (done && classes)
        ew_find_log_losses(folds, losses, rows);
    ew_arena_free(&memory);
    return done;
}

bool ew_try_settings(const ew_model_type *type, const ew_inner_folds *folds,
                     ew_model_settings settings, float *losses) {
    trial own = {type, folds, settings, NULL};
    own.losses = losses;
    return ew_for_each_inner_fold(folds, try_fold, &own);
}

bool ew_tune_penalty(const ew_model_type *type, const ew_inner_folds *folds, double weakest,
                     double strongest, ew_model_settings *settings) {
    float *losses = ew_allocate(folds->tests, sizeof *losses);
    bool done = losses && ew_try_settings(type, folds, *settings, losses);
    double least = done ? ew_mean_inner_loss(folds, losses) : 0, start = settings->penalty;
    for (int up = 0; up < 2 && settings->penalty == start; up++) {
        for (ew_model_settings next = *settings; done; *settings = next) {
            next.penalty = up ? next.penalty * PENALTY_STEP : next.penalty / PENALTY_STEP;
            if (next.penalty < weakest || next.penalty > strongest)
                break;
            done = ew_try_settings(type, folds, next, losses);
            if (!(ew_mean_inner_loss(folds, losses) < least))
                break;
            least = ew_mean_inner_loss(folds, losses);
        }
    }
    free(losses);
    return done;
}

typedef struct builder {
    const ew_scope *scope;
    const ew_split *split;
    ew_feature_list panel;
    const ew_fit *source; /* NULL, or the fit whose design stands in for the panel */
    ew_sort_item *places; /* in that, of its rows, by rising row */
    ew_row_list rows;
    ew_inner_folds all;
    ew_inner_fold folds[MOST_FOLDS];
    ew_arena memory;
} builder;

/* Rows of a large split's sample are thinned, but none moves to the other side. */
static bool start_set(builder *work, ew_row_list rows, ew_training_set *set) {
    const ew_problem *problem = work->scope->problem;
    uint32_t limit = (uint32_t)ew_divide_up((size_t)rows.count * MOST_ROWS, work->rows.count);
    ew_row_list sample;
    bool done = ew_sample_rows(problem, rows, limit, 0, EW_FOR_SEARCH_ROWS, &sample) &&
                ew_training_set_init(set, problem, sample, &work->memory);
    free(sample.rows);
    return done;
}

static int compare_keys(const void *a, const void *b) {
    uint64_t first = ((const ew_sort_item *)a)->key, second = ((const ew_sort_item *)b)->key;
    return (first > second) - (first < second);
}

static ew_columns copy_rows(builder *work, ew_row_list rows) {
    ew_columns from = work->source->designs.training,
               to = ew_columns_new(from.count, rows.count, &work->memory);
    uint32_t *places = ew_arena_allocate(&work->memory, rows.count, sizeof *places);
    if (!places)
        return (ew_columns){0};
    for (uint32_t i = 0; i < rows.count; i++) {
        const ew_sort_item *found =
            bsearch(&(ew_sort_item){rows.rows[i], 0}, work->places,
                    work->source->training->rows.count, sizeof *found, compare_keys);
        places[i] = found->index;
    }
    for (size_t column = 0; to.values && column < from.count; column++)
        for (uint32_t i = 0; i < rows.count; i++)
            ew_column_at(to, column)[i] = ew_column_at(from, column)[places[i]];
    return to;
}

static bool make_designs(builder *work, ew_inner_fold *fold, uint32_t number) {
    const ew_split *split = work->split;
    if (work->source) {
        fold->designs = work->source->designs;
        fold->designs.training = copy_rows(work, fold->training.rows);
        fold->designs.tests = copy_rows(work, fold->tests.rows);
        return fold->designs.training.values && fold->designs.tests.values;
    }
    ew_feature_list list = work->panel;
    if (split->tuning.paths) {
        ew_feature_list items = ew_tuned_path(&split->tuning, number);
        list = ew_features_of(work->scope->problem, items.features, items.count, &work->memory);
    }
    return list.features &&
           ew_designs_init(&fold->designs, work->all.kernels, &split->screen.scaler, list,
                           fold->training.rows, fold->tests.rows, &work->memory);
}

static bool add_fold(builder *work, uint32_t number) {
    const ew_split *split = work->split;
    ew_inner_fold *fold = &work->folds[work->all.count];
    ew_row_list training, tests;
    if (!ew_split_inner_fold(work->scope, split, work->rows, number, &work->memory, &training,
                             &tests))
        return false;
    if (training.count < 2 || tests.count == 0)
        return true;
    if (!start_set(work, training, &fold->training) || !start_set(work, tests, &fold->tests))
        return false;
    work->all.count++;
    work->all.tests += fold->tests.rows.count;
    work->all.distinct += number < EW_INNER_PARTS ? fold->tests.rows.count : 0;
    return make_designs(work, fold, number);
}

/* Sets the tests' weights, and the spread of a numeric target. */
static bool weigh_tests(builder *work) {
    ew_training_set all;
    float *weights = ew_floats(&work->memory, work->all.tests), *next = weights;
    if (!weights || !ew_training_set_init(&all, work->scope->problem, work->rows, &work->memory))
        return false;
    double total = 0;
    for (const ew_inner_fold *fold = work->folds; fold < work->folds + work->all.count; fold++)
        for (uint32_t i = 0; i < fold->tests.rows.count; i++)
            total += *next++ =
                all.classes ? (float)all.class_weights[(size_t)fold->tests.targets[i]] : 1;
    for (size_t i = 0; i < work->all.tests; i++)
        weights[i] /= (float)total;
    work->all.weights = weights;
    for (uint32_t i = 0; i < all.rows.count; i++)
        work->all.spread = fmax(work->all.spread, fabs(all.targets[i] - all.targets[0]));
    work->all.distinct = ew_max(1, work->all.distinct);
    return true;
}

static bool build_folds(builder *work, size_t count) {
    const ew_split *split = work->split;
    work->all =
        (ew_inner_folds){.kernels = ew_split_kernels(split),
                         .folds = work->folds,
                         .spread = 1e-300,
                         .penalty = split->tuning.paths ? split->tuning.penalty : USUAL_PENALTY,
                         .nonlinear = ew_split_fitness(split)->by_neighbours};
    work->all.only_linear = split->confounded && !work->all.nonlinear;
    bool done = ew_split_tuning_rows(work->scope, split, &work->rows);
    for (uint32_t number = 0; done && number < ew_min(count, ew_inner_fold_count(split)); number++)
        done = add_fold(work, number);
    return done && weigh_tests(work);
}

static void free_folds(builder *work) {
    free(work->rows.rows);
    ew_arena_free(&work->memory);
}

bool ew_tune_models(const ew_scope *scope, const ew_split *split, ew_feature_list panel,
                    const bool *wanted, ew_model_settings *settings) {
    builder work = {.scope = scope, .split = split, .panel = panel};
    bool done = build_folds(&work, ew_has_few_classes(scope->problem) ? MOST_FOLDS : 0);
    for (int kind = 0; done && kind < EW_MODEL_KINDS; kind++) {
        const ew_model_type *type =
            ew_model_type_of(scope->problem->target, kind, scope->problem->table->classes);
        if (wanted[kind] && type && type->tune)
            done = type->tune(&work.all, &settings[kind]);
    }
    free_folds(&work);
    return done;
}

/* Adds the probabilities that the tests of one side get of the positive class. Each fold is used
 * once, so the model may overwrite its designs. */
static bool list_chances(builder *work, const ew_inner_fold *fold, ew_model_settings settings,
                         ew_sort_item *order, float *chances, uint32_t *count) {
    const ew_problem *problem = work->scope->problem;
    const ew_select_options *options = work->scope->options;
    size_t rows = fold->tests.rows.count, classes = fold->tests.classes;
    ew_row_predictions predicted = {ew_arena_allocate(&work->memory, rows, sizeof(double)),
                                    ew_floats(&work->memory, rows * classes)};
    ew_fit fit = {work->all.kernels, &fold->training, fold->designs, settings};
    if (!predicted.values || !predicted.probabilities ||
        !ew_fit_and_predict(
            ew_model_type_of(problem->target, options->model, problem->table->classes), &fit,
            (uint32_t)rows, predicted))
        return false;
    for (size_t i = 0; i < rows; i++) {
        if ((fold->tests.targets[i] == problem->positive) != (options->sensitivity > 0))
            continue;
        chances[*count] = predicted.probabilities[i * classes + problem->positive];
        order[*count] = (ew_sort_item){ew_sort_key(chances[*count]), *count};
        ++*count;
    }
    return true;
}

bool ew_find_threshold(const ew_scope *scope, const ew_split *split, ew_feature_list panel,
                       const ew_model_settings *settings, double *threshold) {
    const ew_select_options *options = scope->options;
    *threshold = NAN;
    if (!ew_wants_threshold(options))
        return true;
    builder work = {.scope = scope, .split = split, .panel = panel};
    bool done = build_folds(&work, MOST_FOLDS);
    ew_sort_item *order = ew_arena_allocate(&work.memory, 2 * work.all.tests, sizeof *order);
    float *chances = ew_floats(&work.memory, work.all.tests);
    uint32_t count = 0;
    done = done && order && chances;
    for (size_t i = 0; done && i < work.all.count; i++)
        done =
            list_chances(&work, &work.folds[i], settings[options->model], order, chances, &count);
    *threshold = 0.5; /* where the class is too small for inner folds */
    if (done && count) {
        ew_sort(order, order + count, count);
        size_t needed =
            ew_max(1, (size_t)ceil((options->sensitivity + options->specificity) * count - 1e-9));
        *threshold = options->sensitivity > 0 ? chances[order[count - needed].index]
                                              : nextafterf(chances[order[needed - 1].index], 2);
    }
    free_folds(&work);
    return done;
}

bool ew_retune_linear(const ew_scope *scope, const ew_split *split, const ew_fit *fit,
                      ew_model_settings *settings) {
    ew_row_list rows = fit->training->rows;
    builder work = {.scope = scope, .split = split, .source = fit};
    work.places = ew_arena_allocate(&work.memory, 2 * (size_t)rows.count, sizeof *work.places);
    for (uint32_t i = 0; work.places && i < rows.count; i++)
        work.places[i] = (ew_sort_item){rows.rows[i], i};
    if (work.places)
        ew_sort(work.places, work.places + rows.count, rows.count);
    bool done = work.places &&
                build_folds(&work, rows.count < ROWS_FOR_ONE_FOLD ? EW_INNER_PARTS : 1) &&
                ew_linear_model_type.tune(&work.all, settings);
    free_folds(&work);
    return done;
}
