/* A numeric target. */
#include <float.h>
#include <math.h>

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
    .code = ew_code_scaled_target};
