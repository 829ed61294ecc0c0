#include "select/validate/validation.h"

#include "base/error.h"
#include "select/models/inner_folds.h"
#include "select/rows/folds.h"
#include "select/validate/baselines.h"
#include "select/validate/prediction.h"

bool ew_validation_init(ew_validation *validation, const ew_scope *scope, bool brief,
                        ew_arena *results) {
    const ew_select_options *options = scope->options;
    size_t rows = scope->problem->table->rows, folds = (size_t)options->folds;
    *validation = (ew_validation){
        .scope = scope,
        .brief = brief,
        .fold_of = ew_arena_allocate(results, options->repeats * rows, sizeof(uint32_t)),
        .size_count = brief ? 0 : ew_list_sizes(options, NULL),
        .results = results};
    validation->sizes =
        ew_arena_allocate(&validation->work, validation->size_count, sizeof(size_t));
    validation->outcomes =
        ew_arena_allocate(&validation->work, options->repeats * folds, sizeof(ew_fold_outcome));
    bool done = validation->fold_of && validation->sizes && validation->outcomes;
    if (done && !brief)
        ew_list_sizes(options, validation->sizes);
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
    bool wanted[EW_MODEL_KINDS];
    ew_prediction_task *tasks;
    size_t task_count;
    ew_arena memory;
} trials;

static ew_prediction_task *find_task(trials *work, const ew_open_fold *own, const ew_scaler *scaler,
                                     ew_feature_list list) {
    ew_prediction_task *next = work->tasks + work->task_count;
    for (ew_prediction_task *twin = next;
         twin-- > work->tasks && twin->training == &own->training_set;)
        if (twin->scaler == scaler && twin->list.count == list.count &&
            memcmp(twin->list.features, list.features, list.count * sizeof(uint32_t)) == 0)
            return twin;
    work->task_count++;
    *next = (ew_prediction_task){scaler,        list, &own->training_set, own->outcome->tests, NULL,
                                 own->settings, {{0}}};
    return next;
}

/* Entries with the same features share a task, and with the same model too their predictions.
 * Returns false without memory. */
static bool enter(trials *work, const ew_open_fold *own, size_t entry, ew_model_kind model,
                  const ew_scaler *scaler, ew_feature_list list) {
    if (!list.features)
        return false;
    ew_row_predictions *predicted = &find_task(work, own, scaler, list)->predicted[model];
    size_t rows = own->outcome->tests.count, classes = own->training_set.classes;
    bool ranked = classes && ew_has_few_classes(work->scope->problem) && entry < EW_FIRST_BY_SIZE &&
                  !work->validation->brief;
    ew_arena *kept = &work->validation->work;
    if (!predicted->values)
        *predicted = (ew_row_predictions){
            ew_arena_allocate(kept, rows, sizeof(double)),
            ranked ? ew_arena_allocate(kept, rows * classes, sizeof(float)) : NULL};
    own->outcome->predicted[entry] = *predicted;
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

/* All features, or the head of the ranking if they do not fit. */
static ew_feature_list list_all(trials *work, const ew_screen *screen) {
    const ew_problem *problem = work->scope->problem;
    size_t most = ew_most_baseline_dimensions(work->scope), count = 1;
    if (most == SIZE_MAX)
        return list_varying(work, &screen->scaler);
    for (size_t dimensions = ew_item_dimensions(problem, screen->ranking[0]);
         count < screen->useful; count++)
        if ((dimensions += ew_item_dimensions(problem, screen->ranking[count])) > most)
            break;
    return ew_features_of(problem, screen->ranking, count, &work->memory);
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
    const ew_kernels *kernels = ew_split_kernels(work->folds->split);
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
    clock->scaler =
        (ew_scaler){.table = &clock->table, .kernels = kernels, .scales = &clock->scale};
    return &clock->scaler;
}

static bool enter_confounders(trials *work, const ew_open_fold *own) {
    const ew_adjustment *adjustment = &own->split->screen.scaler.adjustment;
    ew_scaler *scaler = ew_arena_allocate(&work->memory, 1, sizeof *scaler);
    if (!scaler)
        return false;
    *scaler = (ew_scaler){.table = adjustment->confounders,
                          .kernels = ew_split_kernels(own->split),
                          .scales = adjustment->scales};
    /* Rows of one batch all tie, which suits a linear model better than five neighbours. */
    ew_model_kind model = ew_has_few_classes(work->scope->problem) ? EW_MODEL_LINEAR : EW_MODEL_KNN;
    if (!enter(work, own, EW_CONFOUNDERS_ALONE, model, scaler, list_varying(work, scaler)))
        return false;
    work->tasks[work->task_count - 1].retunes_on = own->split;
    return true;
}

static bool enter_all(trials *work, ew_open_fold *own, const ew_scaler *clock) {
    const ew_problem *problem = work->scope->problem;
    ew_model_kind model = work->scope->options->model;
    const ew_front_point *chosen = own->outcome->choice.selected;
    if (work->validation->brief)
        return enter_items(work, own, ew_entry_of(model, EW_SELECTION), model, chosen->groups,
                           chosen->group_count);
    const ew_select_options *options = work->scope->options;
    ew_feature_list all = own->all = list_all(work, &own->split->screen);
    for (ew_model_kind kind = 0; (size_t)kind < EW_MODEL_KINDS; kind++)
        if (work->wanted[kind] && !enter_baselines(work, own, kind, all))
            return false;
    if (all.count > 2 * chosen->size)
        find_task(work, own, &own->split->screen.scaler, all)->retunes_on = own->split;
    return (!options->keep_count ||
            enter_items(work, own, EW_KEPT_ALONE, model, options->keep, options->keep_count)) &&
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
    return ew_training_set_init(&own->training_set, problem, own->split->references, &work->memory);
}

static bool tune_fold(void *context, size_t index, ew_workspace *workspace) {
    (void)workspace;
    const trials *work = context;
    ew_open_fold *own = &work->folds[index];
    const ew_front_point *chosen = own->outcome->choice.selected;
    ew_feature_list panel = {chosen->features, chosen->size};
    return ew_tune_models(work->scope, own->split, panel, work->wanted, own->settings) &&
           (work->validation->brief || ew_find_threshold(work->scope, own->split, panel,
                                                         own->settings, &own->outcome->threshold));
}

/* The lassos, and beside them the models' settings. */
static ew_status prepare_trials(void *context, size_t index, ew_error *error) {
    static const ew_job_kind tune_job = {.run = tune_fold};
    trials *work = context;
    if (index == 1)
        return ew_runtime_run(work->scope->runtime, &tune_job, work, work->fold_count, error);
    return work->validation->brief || !ew_has_few_classes(work->scope->problem)
               ? EW_OK
               : ew_find_lassos(work->validation, work->folds, work->fold_count, &work->memory,
                                error);
}

static ew_status run_trials(trials *work, ew_error *error) {
    static const ew_job_kind prepare_job = {.run_or_fail = prepare_trials};
    const ew_problem *problem = work->scope->problem;
    for (size_t i = 0; i < work->fold_count; i++)
        if (!start_fold(work, &work->folds[i]))
            return EW_FAIL_MEMORY(error);
    work->wanted[EW_MODEL_KNN] = !work->validation->brief;
    work->wanted[EW_MODEL_LINEAR] = !work->validation->brief && ew_has_few_classes(problem);
    work->wanted[work->scope->options->model] = true;
    EW_TRY(ew_runtime_run(work->scope->runtime, &prepare_job, work, 2, error));
    const ew_scaler *clock = problem->time_ordered ? make_clock(work) : NULL;
    for (ew_open_fold *own = work->folds; own < work->folds + work->fold_count; own++)
        if ((problem->time_ordered && !clock) || !enter_all(work, own, clock))
            return EW_FAIL_MEMORY(error);
    if (!work->validation->brief && ew_has_spectra(work->scope->options) &&
        ew_has_few_classes(problem))
        EW_TRY(ew_run_pls(work->validation, work->folds, work->fold_count, error));
    return ew_predict(work->scope, work->tasks, work->task_count, error);
}

ew_status ew_validation_add(ew_validation *validation, ew_fold_outcome *outcomes,
                            const ew_split *splits, size_t count, ew_error *error) {
    trials work = {.validation = validation, .scope = validation->scope, .fold_count = count};
    work.folds = ew_arena_allocate(&work.memory, count, sizeof *work.folds);
    work.tasks =
        ew_arena_allocate(&work.memory, count * ew_entry_count(validation), sizeof *work.tasks);
    for (size_t i = 0; work.folds && i < count; i++)
        work.folds[i] = (ew_open_fold){.split = &splits[i], .outcome = &outcomes[i]};
    ew_status status = work.folds && work.tasks ? run_trials(&work, error) : EW_FAIL_MEMORY(error);
    ew_arena_free(&work.memory);
    return status;
}
