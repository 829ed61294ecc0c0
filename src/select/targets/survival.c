/* A time to an event, which may be censored. Screens and searches see its martingale residuals,
 * whose product with a feature is the score test of a Cox model. */
#include <float.h>
#include <stdlib.h>

#include "base/error.h"
#include "select/maths/cox.h"
#include "select/maths/logarithm.h"
#include "select/prepare/scaling.h"
#include "select/targets/target.h"

static ew_status pack(const ew_table *table, double *target, ew_error *error) {
    if (table->classes)
        return EW_FAIL(error, EW_BAD_INPUT, "a table with events has times, and no classes");
    for (size_t row = 0; row < table->rows; row++) {
        if (table->target[row] < 0 || table->events[row] > 1)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "row %zu: a time must not be negative, and an event is 0 or 1", row);
        target[row] = ew_outcome_of(table->target[row], table->events[row]);
    }
    return EW_OK;
}

static bool is_valid(const ew_table *table, double value) {
    (void)table;
    return fabs(value) <= FLT_MAX / 2;
}

static ew_status check(const ew_table *table, ew_error *error) {
    size_t events = 0;
    for (size_t row = 0; row < table->rows; row++)
        events += ew_is_event(table->target[row]);
    return events >= 2 ? EW_OK
                       : EW_FAIL(error, EW_BAD_INPUT,
                                 "survival needs at least 2 rows with an event, and there are %zu; "
                                 "check --event",
                                 events);
}

static bool scale(const ew_problem *problem, const double *target, ew_row_list list,
                  float *scaled) {
    (void)problem;
    double *outcomes = ew_allocate(list.count, sizeof *outcomes), squares = 0;
    for (uint32_t i = 0; outcomes && i < list.count; i++)
        outcomes[i] = target[list.rows[i]];
    bool done = outcomes && ew_martingale_residuals(outcomes, list.count, scaled);
    for (uint32_t i = 0; done && i < list.count; i++)
        squares += (double)scaled[i] * scaled[i];
    float factor = squares > 1e-9 ? (float)sqrt(list.count / squares) : 0;
    for (uint32_t i = 0; done && i < list.count; i++)
        scaled[i] *= factor;
    free(outcomes);
    return done;
}

static bool measure(const ew_observations *feature, ew_measure *effect) {
    ew_arena memory = {0};
    ew_risk_sets sets;
    bool done = ew_risk_sets_init(&sets, feature->targets, feature->count, &memory);
    if (done)
        effect->value = ew_cox_coefficient(&sets, feature->values, &effect->variance);
    ew_arena_free(&memory);
    return done;
}

const ew_target_type ew_survival_target = {
    .name = "survival",
    .task = EW_TASK_SURVIVAL,
    .usual = EW_FITNESS_REGRESSION,
    .usual_model = EW_MODEL_LINEAR,
    .models = {NULL, &ew_survival_knn_model, &ew_linear_model_type, NULL},
    .model_names = {NULL, NULL, "Cox regression", NULL},
    .loss = &ew_cox_loss,
    .scoring = &ew_survival_scoring,
    .always_banded = true,
    /* Only the events inform, so a greedy choice is noisy: more features share the weight. */
    .ridge_size = 35,
    .ridge_penalty = 16,
    .pack = pack,
    .check = check,
    .is_valid = is_valid,
    .truth = ew_plain_truth,
    .scale = scale,
    .code = ew_code_scaled_target,
    .measure = measure,
    .effect_size = ew_exponential};
