#include "select/validate/validation.h"

#include "base/error.h"
#include "select/models/knn.h"
#include "select/prepare/folds.h"
#include "select/validate/baselines.h"

enum { EVERY_SIZE_UP_TO = 20 };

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

bool ew_validation_init(ew_validation *validation, const ew_scope *scope, bool brief,
                        ew_arena *results) {
    const ew_select_options *options = scope->options;
    size_t rows = scope->problem->table->rows, folds = (size_t)options->folds;
    *validation = (ew_validation){
        .scope = scope,
        .brief = brief,
        .fold_of = ew_arena_allocate(results, options->repeats * rows, sizeof(uint32_t)),
        .size_count = brief ? 0 : list_sizes(options, NULL),
        .results = results};
    validation->sizes =
        ew_arena_allocate(&validation->work, validation->size_count, sizeof(size_t));
    validation->outcomes =
        ew_arena_allocate(&validation->work, options->repeats * folds, sizeof(ew_fold_outcome));
    bool done = validation->fold_of && validation->sizes && validation->outcomes;
    if (done && !brief)
        list_sizes(options, validation->sizes);
    for (uint32_t repeat = 0; done && repeat < options->repeats; repeat++)
        done = ew_cut_folds(scope->problem, (uint32_t)folds, repeat,
                            validation->fold_of + repeat * rows);
    return done;
}

void ew_validation_free(ew_validation *validation) {
    ew_arena_free(&validation->work);
}

/* The folds of one call, and the predictions that they wait for. */
typedef struct trials {
    ew_validation *validation;
    const ew_scope *scope;
    ew_open_fold *folds;
    size_t fold_count;
    ew_prediction_task *tasks[2]; /* of k-NN, and of the linear model */
    size_t task_counts[2];
    ew_arena memory;
} trials;

/* Entries with the same model and features share predictions. Returns false without memory. */
static bool enter(trials *work, const ew_open_fold *own, size_t entry, ew_model_kind model,
                  const ew_scaler *scaler, ew_feature_list list) {
    bool linear = model == EW_MODEL_LINEAR;
    ew_row_predictions *predicted = &own->outcome->predicted[entry];
    ew_prediction_task *first = work->tasks[linear], *next = first + work->task_counts[linear];
    if (!list.features)
        return false;
    for (const ew_prediction_task *twin = next;
         twin > first && twin[-1].training_set == &own->training_set; twin--) {
        if (twin[-1].scaler == scaler && twin[-1].list.count == list.count &&
            memcmp(twin[-1].list.features, list.features, list.count * sizeof(uint32_t)) == 0) {
            *predicted = twin[-1].predicted;
            return true;
        }
    }
    size_t rows = own->outcome->tests.count, classes = own->training_set.classes;
    bool ranked = classes && ew_has_few_classes(work->scope->problem) && entry < EW_FIRST_BY_SIZE &&
                  !work->validation->brief;
    ew_arena *kept = &work->validation->work;
    predicted->values = ew_arena_allocate(kept, rows, sizeof(double));
    predicted->probabilities =
        ranked ? ew_arena_allocate(kept, rows * classes, sizeof(float)) : NULL;
    *next = (ew_prediction_task){scaler,    list, &own->training_set, {0}, own->outcome->tests,
                                 *predicted};
    work->task_counts[linear]++;
    return predicted->values && (predicted->probabilities || !ranked);
}

static bool enter_items(trials *work, const ew_open_fold *own, size_t entry, ew_model_kind model,
                        const uint32_t *items, size_t count) {
    return enter(work, own, entry, model, &own->split->screen.scaler,
                 ew_features_of(work->scope->problem, items, count, &work->memory));
}

static ew_feature_list list_varying(trials *work, const ew_scaler *scaler) {
    size_t features = scaler->table->features, count = 0;
    uint32_t *varying = ew_arena_allocate(&work->memory, features, sizeof *varying);
    for (uint32_t feature = 0; varying && feature < features; feature++)
        if (scaler->scales[feature].factor > 0)
            varying[count++] = feature;
    return (ew_feature_list){varying, ew_max(1, count)};
}

static bool enter_baselines(trials *work, const ew_open_fold *own, ew_model_kind model,
                            ew_feature_list all) {
    const ew_front_point *chosen = own->outcome->choice.selected;
    const ew_screen *screen = &own->split->screen;
    const ew_lasso_stop *lasso = own->stops ? &own->stops[work->validation->size_count] : NULL;
    size_t first = ew_entry_of(model, EW_SELECTION);
    return enter(work, own, first + EW_ALL_FEATURES, model, &screen->scaler, all) &&
           enter_items(work, own, first + EW_SELECTION, model, chosen->groups,
                       chosen->group_count) &&
           enter_items(work, own, first + EW_ANOVA, model, screen->filter, chosen->group_count) &&
           (!lasso ||
            (enter_items(work, own, first + EW_LASSO, model, lasso->places, lasso->count) &&
             enter_items(work, own, first + EW_LASSO_AT_LIMIT, model, lasso[-1].places,
                         lasso[-1].count)));
}

static bool enter_sizes(trials *work, const ew_open_fold *own) {
    ew_model_kind model = work->scope->options->model;
    bool done = true;
    for (size_t i = 0; done && i < work->validation->size_count; i++) {
        size_t size = work->validation->sizes[i], first = EW_FIRST_BY_SIZE + i * EW_ENTRIES_A_SIZE;
        const ew_front_point *point = ew_choice_within(&own->outcome->choice, size);
        done = enter_items(work, own, first + EW_SEARCH_AT_SIZE, model, point->groups,
                           point->group_count) &&
               enter_items(work, own, first + EW_FILTER_AT_SIZE, model, own->split->screen.filter,
                           size) &&
               (!own->stops || enter_items(work, own, first + EW_LASSO_AT_SIZE, model,
                                           own->stops[i].places, own->stops[i].count));
    }
    return done;
}

/* A drifting signal gives the time away, and the time may give the target away. NULL without
 * memory. */
static const ew_scaler *make_clock(trials *work) {
    size_t rows = work->scope->problem->table->rows;
    struct clock {
        ew_table table;
        ew_scale scale;
        ew_scaler scaler;
        float times[];
    } *clock = ew_arena_allocate(&work->memory, 1, sizeof *clock + rows * sizeof(float));
    if (!clock)
        return NULL;
    for (size_t row = 0; row < rows; row++)
        clock->times[row] = (float)row;
    clock->table = (ew_table){.rows = rows, .features = 1, .values = clock->times};
    clock->scale = (ew_scale){.high = (float)rows, .factor = 0x1p-4F};
    clock->scaler = (ew_scaler){.table = &clock->table, .scales = &clock->scale};
    return &clock->scaler;
}

static bool enter_confounders(trials *work, const ew_open_fold *own) {
    const ew_adjustment *adjustment = &own->split->screen.scaler.adjustment;
    ew_scaler *scaler = ew_arena_allocate(&work->memory, 1, sizeof *scaler);
    if (!scaler)
        return false;
    *scaler = (ew_scaler){.table = adjustment->confounders, .scales = adjustment->scales};
    /* Rows of one batch all tie, which suits a linear model better than five neighbours. */
    ew_model_kind model = ew_has_few_classes(work->scope->problem) ? EW_MODEL_LINEAR : EW_MODEL_KNN;
    return enter(work, own, EW_CONFOUNDERS_ALONE, model, scaler, list_varying(work, scaler));
}

static bool enter_all(trials *work, const ew_open_fold *own, const ew_scaler *clock) {
    const ew_problem *problem = work->scope->problem;
    ew_model_kind model = work->scope->options->model;
    const ew_front_point *chosen = own->outcome->choice.selected;
    if (work->validation->brief)
        return enter_items(work, own, ew_entry_of(model, EW_SELECTION), model, chosen->groups,
                           chosen->group_count);
    ew_feature_list all = list_varying(work, &own->split->screen.scaler);
    return enter_baselines(work, own, EW_MODEL_KNN, all) &&
           (!ew_has_few_classes(problem) || enter_baselines(work, own, EW_MODEL_LINEAR, all)) &&
           (!clock ||
            enter(work, own, EW_TIME_ALONE, EW_MODEL_KNN, clock, list_varying(work, clock))) &&
           (!problem->table->confounders || enter_confounders(work, own)) && enter_sizes(work, own);
}

static bool start_fold(trials *work, ew_open_fold *own) {
    ew_row_list tests = own->split->tests;
    ew_arena *kept = &work->validation->work;
    ew_fold_outcome *outcome = own->outcome;
    outcome->tests =
        (ew_row_list){ew_arena_allocate(kept, tests.count, sizeof(uint32_t)), tests.count};
    outcome->predicted =
        ew_arena_allocate(kept, ew_entry_count(work->validation), sizeof(ew_row_predictions));
    if (!outcome->tests.rows || !outcome->predicted)
        return false;
    memcpy(outcome->tests.rows, tests.rows, tests.count * sizeof(uint32_t));
    const ew_problem *problem = work->scope->problem;
    return ew_training_set_init(&own->training_set, problem, own->split->references, problem->seed,
                                &work->memory);
}

static ew_status run_trials(trials *work, ew_error *error) {
    const ew_problem *problem = work->scope->problem;
    for (size_t i = 0; i < work->fold_count; i++)
        if (!start_fold(work, &work->folds[i]))
            return EW_FAIL_MEMORY(error);
    if (!work->validation->brief && ew_has_few_classes(problem))
        EW_TRY(
            ew_find_lassos(work->validation, work->folds, work->fold_count, &work->memory, error));
    const ew_scaler *clock = problem->time_ordered ? make_clock(work) : NULL;
    for (const ew_open_fold *own = work->folds; own < work->folds + work->fold_count; own++)
        if ((problem->time_ordered && !clock) || !enter_all(work, own, clock))
            return EW_FAIL_MEMORY(error);
    EW_TRY(ew_predict(work->scope->runtime, work->tasks[0], work->task_counts[0], error));
    return ew_predict_linear(work->scope, work->tasks[1], work->task_counts[1], error);
}

ew_status ew_validation_add(ew_validation *validation, ew_fold_outcome *outcomes,
                            const ew_split *splits, size_t count, ew_error *error) {
    trials work = {.validation = validation, .scope = validation->scope, .fold_count = count};
    work.folds = ew_arena_allocate(&work.memory, count, sizeof *work.folds);
    for (int model = 0; model < 2; model++)
        work.tasks[model] = ew_arena_allocate(&work.memory, count * ew_entry_count(validation),
                                              sizeof(ew_prediction_task));
    for (size_t i = 0; work.folds && i < count; i++)
        work.folds[i] = (ew_open_fold){.split = &splits[i], .outcome = &outcomes[i]};
    ew_status status = work.folds && work.tasks[0] && work.tasks[1] ? run_trials(&work, error)
                                                                    : EW_FAIL_MEMORY(error);
    ew_arena_free(&work.memory);
    return status;
}
