#include "select/validate/confounding.h"

/* The first errs towards caution. The second matches an interval of 95% that is widened for folds
 * that share training rows. */
static const double CONFOUNDED_Z = 2, LEAST_Z = 2.4;

bool ew_is_confounded(const ew_problem *problem, const ew_scaler *scaler, ew_row_list rows,
                      bool *confounded) {
    ew_arena memory = {0};
    ew_robust_test plain, adjusted;
    bool done = ew_robust_test_init(&plain, problem, &(ew_scaler){.kernels = scaler->kernels}, rows,
                                    false, &memory) &&
                ew_robust_test_init(&adjusted, problem, scaler, rows, false, &memory);
    for (size_t output = 0; done && output < plain.target.count; output++) {
        const float *before = ew_column_at(plain.target, output);
        const float *after = ew_column_at(adjusted.target, output);
        double along = ew_dot(scaler->kernels, before, after, rows.count);
        double left = along * along /
                      (ew_dot(scaler->kernels, before, before, rows.count) *
                           ew_dot(scaler->kernels, after, after, rows.count) +
                       1e-30);
        double freedom = fmax(1, scaler->adjustment.terms - 1.0);
        *confounded |= sqrt(fmax(0, 1 - left) * rows.count) - sqrt(freedom) + 1 > CONFOUNDED_Z;
    }
    ew_arena_free(&memory);
    return done;
}

static bool compare(const ew_problem *problem, const ew_scaler *scaler, ew_row_list rows,
                    const double *predictions, ew_arena *memory, bool *beats) {
    const ew_adjustment *adjustment = &scaler->adjustment;
    ew_robust_test test;
    ew_columns columns = ew_columns_new(3, rows.count, memory);
    float *effects = ew_floats(memory, ew_effect_floats(adjustment));
    void *scratch = ew_floats(memory, ew_adjustment_scratch_bytes(adjustment, rows.count) / 4);
    if (!columns.values || !effects || !scratch ||
        !ew_robust_test_init(&test, problem, scaler, rows, false, memory))
        return false;
    float *own = columns.values, *products = own + columns.stride,
          *ones = products + columns.stride;
    for (size_t output = 0; output < test.target.count; output++) {
        for (uint32_t i = 0; i < rows.count; i++)
            own[i] = predictions[rows.rows[i]] == (double)output ? 1 : 0;
        if (ew_has_number(problem) && !ew_scale_doubles(predictions, rows, own))
            return false;
        ew_fit_effects(adjustment, rows, own, effects, scratch);
        ew_remove_effects(adjustment, rows, effects, own);
        ew_normalise(test.kernels, own, rows.count);
        for (uint32_t i = 0; i < rows.count; i++) {
            products[i] += own[i] * ew_column_at(test.target, output)[i];
            ones[i] = 1;
        }
    }
    *beats = ew_dot(test.kernels, products, ones, rows.count) > 0 &&
             ew_robust_z(&test, products, ones) > LEAST_Z;
    return true;
}

bool ew_beats_confounders(const ew_scope *scope, const double *predictions, bool *beats) {
    const ew_problem *problem = scope->problem;
    ew_arena memory = {0};
    ew_scaler scaler = {0};
    ew_row_list rows = {ew_arena_allocate(&memory, problem->table->rows, sizeof(uint32_t)), 0};
    for (uint32_t row = 0; rows.rows && row < problem->table->rows; row++)
        if (!isnan(predictions[row]))
            rows.rows[rows.count++] = row;
    bool confounded = false;
    *beats = true;
    bool done = rows.rows &&
                ew_scaler_fit(scope->runtime, problem, rows, (ew_feature_list){0}, &scaler, NULL) ==
                    EW_OK &&
                ew_is_confounded(problem, &scaler, rows, &confounded) &&
                (!confounded || compare(problem, &scaler, rows, predictions, &memory, beats));
    ew_scaler_free(&scaler);
    ew_arena_free(&memory);
    return done;
}
