/* A target of classes. Each row's stratum is its class. */
#include "select/models/response.h"
#include "select/targets/target.h"

static bool is_valid(const ew_table *table, double value) {
    return ew_is_code(value, table->classes);
}

static double truth(const ew_problem *problem, uint32_t row) {
    return problem->strata[row];
}

static bool scale(const ew_problem *problem, const double *target, ew_row_list list,
                  float *scaled) {
    (void)target; /* shuffled classes are read as they stand */
    for (uint32_t i = 0; i < list.count; i++)
        scaled[i] = (float)problem->strata[list.rows[i]];
    return true;
}

/* With these columns of 0 and 1, ridge regression finds the directions of shrunken LDA. */
static bool code(const ew_problem *problem, ew_row_list list, ew_arena *arena,
                 ew_coded_target *coded) {
    uint32_t *sizes = ew_arena_allocate(arena, problem->stratum_count, sizeof *sizes);
    if (!sizes ||
        !ew_coded_target_init(coded, ew_outputs_for(problem->stratum_count), list.count, arena))
        return false;
    for (uint32_t i = 0; i < list.count; i++)
        sizes[problem->strata[list.rows[i]]]++;
    for (uint32_t i = 0; i < list.count; i++) {
        size_t own = problem->strata[list.rows[i]];
        coded->weights[i] = 1 / (float)ew_max(sizes[own], EW_FULL_CLASS_ROWS);
        if (own < coded->outputs)
            coded->values[own * coded->width + i] = 1;
    }
    ew_coded_target_standardise(coded, list.count);
    return true;
}

/* Cohen's d, with the pooled deviation. */
static bool measure(const ew_observations *feature, ew_measure *effect) {
    double rows = feature->count, inside = 0, sum = 0;
    for (uint32_t i = 0; i < feature->count; i++) {
        inside += feature->targets[i] == feature->class;
        sum += feature->targets[i] == feature->class ? feature->values[i] : 0;
    }
    double inverse_rows = 1 / inside + 1 / (rows - inside), difference = sum * inverse_rows;
    double d = difference / sqrt(fmax(1e-9, rows - 1 - sum * difference) / (rows - 2));
    *effect = (ew_measure){d, inverse_rows + d * d / (2 * rows)};
    return true;
}

const ew_target_type ew_class_target = {
    .name = "classes",
    .task = EW_TASK_CLASSIFICATION,
    .usual = EW_FITNESS_MARGIN,
    .usual_model = EW_MODEL_BLEND,
    .models = {NULL, &ew_knn_model, &ew_linear_model_type, &ew_discriminant_model},
    .model_names = {NULL, NULL, "logistic regression", "the LDA blend"},
    .loss = &ew_logistic_loss,
    .scoring = &ew_class_scoring,
    .is_valid = is_valid,
    .truth = truth,
    .scale = scale,
    .code = code,
    .measure = measure};
