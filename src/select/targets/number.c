/* A numeric target. */
#include <float.h>
#include <math.h>

#include "select/maths/logarithm.h"
#include "select/prepare/scaling.h"
#include "select/targets/target.h"

static bool is_valid(const ew_table *table, double value) {
    (void)table;
    return fabs(value) <= FLT_MAX / 2;
}

static bool scale(const ew_problem *problem, const double *target, ew_row_list list,
                  float *scaled) {
    (void)problem;
    return ew_scale_doubles(target, list, scaled);
}

/* Fisher's z of Pearson's r. */
static bool measure(const ew_observations *feature, ew_measure *effect) {
    double rows = feature->count, mean = 0, squares = 0, products = 0;
    for (uint32_t i = 0; i < feature->count; i++)
        mean += feature->targets[i] / rows;
    for (uint32_t i = 0; i < feature->count; i++) {
        squares += (feature->targets[i] - mean) * (feature->targets[i] - mean);
        products += (feature->targets[i] - mean) * feature->values[i];
    }
    double r = squares > 0 ? products / sqrt(squares * (rows - 1)) : 0;
    r = fmax(1e-12 - 1, fmin(1 - 1e-12, r));
    *effect = (ew_measure){ew_logarithm((1 + r) / (1 - r)) / 2, 1 / (rows - 3)};
    return true;
}

static double correlation_of(double z) {
    return 1 - 2 / (ew_exponential(2 * z) + 1);
}

const ew_target_type ew_number_target = {
    .name = "a number",
    .task = EW_TASK_REGRESSION,
    .usual = EW_FITNESS_REGRESSION,
    .usual_model = EW_MODEL_BLEND,
    .models = {NULL, &ew_knn_model, &ew_linear_model_type, &ew_gaussian_process_model},
    .model_names = {NULL, NULL, "ridge regression", "a Gaussian process"},
    .loss = &ew_squared_error,
    .scoring = &ew_number_scoring,
    .is_valid = is_valid,
    .truth = ew_plain_truth,
    .scale = scale,
    .code = ew_code_scaled_target,
    .measure = measure,
    .effect_size = correlation_of};
