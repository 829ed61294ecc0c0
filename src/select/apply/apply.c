/* ew_apply: a frozen model's predictions for a new table, and their scores. */
#include <stdlib.h>

#include "base/error.h"
#include "select/apply/cohort.h"
#include "select/explain/explain.h"

enum { ROWS_A_JOB = 1024 };

typedef struct owned_prediction {
    ew_predictions prediction;
    ew_arena arena;
} owned_prediction;

typedef struct applier {
    ew_saved_model frozen;
    const ew_table *table;
    ew_table packed; /* without a target unless that is of the model's kind */
    ew_cohort cohort;
    ew_model_kind model;
    ew_feature_list features;
    ew_row_list rows;
    ew_row_predictions predicted; /* by the saved model's classes */
    ew_arena memory;
} applier;

static bool predict_some(void *context, size_t job, ew_workspace *workspace) {
    const applier *work = context;
    const ew_saved_model *saved = &work->frozen;
    size_t first = job * ROWS_A_JOB;
    ew_row_list rows = {work->rows.rows + first,
                        (uint32_t)ew_min(ROWS_A_JOB, work->rows.count - first)};
    ew_row_predictions predicted = {work->predicted.values + first, work->predicted.probabilities};
    if (predicted.probabilities)
        predicted.probabilities += first * saved->classes;
    ew_arena memory = {0};
    ew_columns design = ew_design_of_features(&saved->scaler, work->features, rows, &memory);
    bool done =
        design.values && ew_model_type_of(saved->target, work->model, saved->table.classes)
                             ->predict(saved->models[work->model], ew_kernels_for(workspace->isa),
                                       design, rows.count, predicted);
    ew_arena_free(&memory);
    return done;
}

static bool has_probabilities(uint32_t classes) {
    return classes > 0 && classes <= EW_MAX_REPORTED_CLASSES;
}

static ew_status predict(ew_runtime *runtime, applier *work, ew_error *error) {
    static const ew_job_kind predict_job = {.run = predict_some};
    ew_saved_model *frozen = &work->frozen;
    size_t rows = work->table->rows, features = frozen->table.features;
    frozen->table.rows = frozen->confounders.rows = rows;
    frozen->table.values = work->cohort.values;
    frozen->confounders.values = work->table->confounders ? work->table->confounders->values : NULL;
    work->features = (ew_feature_list){ew_count_up(&work->memory, features), features};
    work->rows = (ew_row_list){ew_count_up(&work->memory, rows), (uint32_t)rows};
    work->predicted.values = ew_arena_allocate(&work->memory, rows, sizeof(double));
    bool ranked = has_probabilities(frozen->table.classes);
    if (ranked)
        work->predicted.probabilities = ew_floats(&work->memory, rows * frozen->classes);
    if (!work->features.features || !work->rows.rows || !work->predicted.values ||
        (ranked && !work->predicted.probabilities))
        return EW_FAIL_MEMORY(error);
    return ew_runtime_run(runtime, &predict_job, work, ew_divide_up(rows, ROWS_A_JOB), error);
}

/* Copies some rows' predictions into `classes` class codes. The values are NULL without memory. */
static ew_row_predictions recode(const applier *work, ew_row_list rows, uint32_t classes,
                                 ew_arena *arena) {
    ew_row_predictions from = work->predicted;
    const uint32_t *codes = work->frozen.class_codes;
    size_t strata = work->frozen.classes;
    bool ranked = from.probabilities && has_probabilities(classes);
    ew_row_predictions to = {ew_arena_allocate(arena, rows.count, sizeof(double)),
                             ranked ? ew_floats(arena, (size_t)rows.count * classes) : NULL};
    if (!to.values || (ranked && !to.probabilities))
        return (ew_row_predictions){0};
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = rows.rows[i];
        to.values[i] = strata ? codes[(size_t)from.values[row]] : from.values[row];
        for (size_t stratum = 0; ranked && stratum < strata; stratum++)
            to.probabilities[i * classes + codes[stratum]] =
                from.probabilities[row * strata + stratum];
        if (!work->cohort.empty[row])
            continue;
        to.values[i] = NAN;
        for (size_t class = 0; ranked && class < classes; class ++)
            to.probabilities[i * classes + class] = NAN;
    }
    return to;
}

static bool score(applier *work, owned_prediction *result) {
    const ew_table *table = &work->packed;
    ew_predictions *prediction = &result->prediction;
    ew_row_list rows = {ew_arena_allocate(&work->memory, table->rows, sizeof(uint32_t)), 0};
    double *truth = ew_arena_allocate(&work->memory, table->rows, sizeof *truth);
    uint32_t *clusters = ew_arena_allocate(&work->memory, table->rows, sizeof *clusters);
    if (!rows.rows || !truth || !clusters)
        return false;
    for (uint32_t row = 0; row < table->rows; row++) {
        prediction->training_rows += work->cohort.seen[row];
        prediction->empty_rows += work->cohort.empty[row];
        if (!table->target || isnan(table->target[row]) || work->cohort.seen[row] ||
            work->cohort.empty[row])
            continue;
        truth[rows.count] = table->target[row];
        clusters[rows.count] = table->groups ? table->groups[row] : row;
        rows.rows[rows.count++] = row;
    }
    prediction->scored_rows = rows.count;
    prediction->scores = ew_metrics_scores(NULL, (ew_row_predictions){0});
    if (rows.count == 0)
        return true;
    uint32_t classes =
        prediction->classes ? (uint32_t)ew_max(prediction->classes, table->classes) : 0;
    uint32_t bounds[] = {0, rows.count};
    ew_row_predictions predicted = recode(work, rows, classes, &work->memory);
    const uint32_t *codes = ew_count_up(&work->memory, has_probabilities(classes) ? classes : 0);
    ew_metrics metrics;
    if (!predicted.values || !codes ||
        !ew_metrics_init(&metrics,
                         (ew_scored_rows){rows.count, classes, truth, clusters, table->rows, 1,
                                          bounds, false, work->frozen.target->scoring},
                         &work->memory))
        return false;
    prediction->scores = ew_metrics_scores(&metrics, predicted);
    if (!classes && metrics.target_variance == 0)
        prediction->scores.r2 = EW_NO_ESTIMATE;
    if (metrics.present_classes < 2) /* it would pass one class's sensitivity off as balanced */
        prediction->scores.balanced_accuracy = EW_NO_ESTIMATE;
    return ew_find_risk_groups(&metrics, predicted.values, &result->arena,
                               &prediction->risk_groups) &&
           ew_metrics_classes(&metrics, predicted, codes, classes, &result->arena,
                              &prediction->report);
}

static ew_status apply(ew_runtime *runtime, applier *work, const ew_apply_options *options,
                       owned_prediction *result, ew_error *error) {
    const ew_saved_model *frozen = &work->frozen;
    ew_model_kind model = work->model =
        options->model == EW_MODEL_AUTO ? frozen->model : options->model;
    if ((size_t)model >= EW_MODEL_KINDS)
        return EW_FAIL(error, EW_BAD_INPUT, "the model is none of ew_model_kind");
    if (!frozen->target->models[model])
        return EW_FAIL(error, EW_BAD_INPUT, "a run on %s has no %s model; leave --model out",
                       frozen->target->name, ew_model_kind_name(model));
    if (!ew_model_type_of(frozen->target, model, frozen->table.classes))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "a run with over %d classes has no %s model; leave --model out",
                       EW_MAX_REPORTED_CLASSES, ew_model_kind_name(model));
    if (!frozen->models[model])
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "the run stored no %s model%s; leave --model out, or select again with --model %s",
            ew_model_kind_name(model),
            model == EW_MODEL_KNN ? ", since that holds the training rows" : "",
            ew_model_kind_name(model));
    EW_TRY(ew_check_cohort(frozen, work->table, options, &work->memory, &work->cohort, error));
    work->packed = *work->table;
    if ((work->table->events != NULL) != (frozen->target == &ew_survival_target))
        work->packed.target = NULL;
    EW_TRY(ew_pack_target(&work->packed, &work->memory, error));
    EW_TRY(predict(runtime, work, error));
    ew_row_predictions predicted = recode(work, work->rows, frozen->table.classes, &result->arena);
    size_t count = frozen->table.features;
    uint32_t *selected = ew_arena_allocate(&result->arena, count, sizeof *selected);
    if (!selected)
        return EW_FAIL_MEMORY(error);
    result->prediction =
        (ew_predictions){.selected_count = count,
                         .selected = memcpy(selected, frozen->places, count * sizeof *selected),
                         .model = model,
                         .task = frozen->target->task,
                         .rows = work->table->rows,
                         .values = predicted.values,
                         .classes = frozen->table.classes,
                         .probabilities = predicted.probabilities};
    return predicted.values && score(work, result) ? EW_OK : EW_FAIL_MEMORY(error);
}

ew_status ew_apply(ew_runtime *runtime, ew_frozen frozen, ew_model_kind model,
                   const ew_table *table, ew_predictions **prediction, ew_error *error) {
    return ew_apply_with(runtime, frozen, &(ew_apply_options){.model = model}, table, prediction,
                         error);
}

ew_status ew_apply_with(ew_runtime *runtime, ew_frozen frozen, const ew_apply_options *options,
                        const ew_table *table, ew_predictions **prediction, ew_error *error) {
    *prediction = NULL;
    owned_prediction *result = calloc(1, sizeof *result);
    if (!result)
        return EW_FAIL_MEMORY(error);
    applier work = {.table = table};
    ew_status status = ew_open_model(frozen, &work.frozen, error);
    if (status == EW_OK)
        status = apply(runtime, &work, options, result, error);
    ew_saved_model_free(&work.frozen);
    ew_arena_free(&work.memory);
    if (status == EW_OK)
        *prediction = &result->prediction;
    else
        ew_predictions_free(&result->prediction);
    return status;
}

void ew_predictions_free(ew_predictions *prediction) {
    owned_prediction *owned = (owned_prediction *)prediction;
    if (owned)
        ew_arena_free(&owned->arena);
    free(owned);
}
