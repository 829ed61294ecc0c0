#include "select/models/linear.h"

#include "select/models/descent.h"
#include "select/models/inner_folds.h"

enum { MOST_STEPS = 400 };
static const double TOLERANCE_A_ROW = 1e-9;
/* Of the penalty for each row. */
static const double WEAKEST = 1e-7, STRONGEST = 100;

bool ew_linear_learn(ew_linear_model *model, const ew_kernels *kernels, ew_columns design,
                     const ew_training_set *training, double penalty, ew_arena *arena) {
    ew_response response;
    if (!ew_response_init(&response, kernels, training, arena))
        return false;
    *model = (ew_linear_model){training->classes,
                               ew_floats(arena, (size_t)design.count * response.outputs),
                               response.centre, response.spread};
    ew_descent_plan plan = {.penalty = penalty,
                            .free_columns = 1,
                            .steps = MOST_STEPS,
                            .tolerance = TOLERANCE_A_ROW * training->rows.count,
                            .preconditioned = true};
    if (!model->coefficients || !ew_descend(design, &response, plan, model->coefficients))
        return false;
    if (response.loss->ignores_shifts)
        model->coefficients[0] = 0;
    return true;
}

ew_columns ew_linear_scores(const ew_linear_model *model, const ew_kernels *kernels,
                            ew_columns design, ew_arena *arena) {
    uint32_t count = (uint32_t)ew_max(1, model->classes), outputs = ew_outputs_for(model->classes);
    ew_columns scores = ew_columns_new(count + 1, design.width, arena);
    scores.count = count;
    if (scores.values) /* of two classes the first has the score 0 */
        ew_find_scores(kernels, design, model->coefficients, outputs,
                       ew_column_at(scores, count - outputs));
    return scores;
}

void ew_linear_conclude(const ew_linear_model *model, const ew_kernels *kernels, ew_columns scores,
                        uint32_t rows, ew_row_predictions predicted) {
    if (!model->classes) {
        for (size_t row = 0; row < rows; row++)
            predicted.values[row] = model->centre + model->spread * scores.values[row];
        return;
    }
    ew_find_probabilities(kernels, scores.count, scores.width, scores.values,
                          ew_column_at(scores, scores.count));
    for (size_t row = 0; row < rows; row++) {
        float most = -1;
        for (size_t class = 0; class < scores.count; class ++) {
            float probability = ew_column_at(scores, class)[row];
            if (predicted.probabilities)
                predicted.probabilities[row * scores.count + class] = probability;
            if (probability > most) {
                most = probability;
                predicted.values[row] = (double)class;
            }
        }
    }
}

static bool fit(void *model, const ew_fit *fit, ew_arena *arena) {
    return ew_linear_learn(model, fit->kernels, fit->designs.training, fit->training,
                           ew_linear_penalty(fit), arena);
}

/* The penalty is sought for the whole design, and kept for each of its dimensions. */
static bool tune(const ew_inner_folds *folds, ew_model_settings *settings) {
    const ew_inner_fold *fold = folds->folds;
    double rows = folds->count ? fold->training.rows.count : 1;
    double dimensions = folds->count ? (double)fold->designs.dimensions : 1;
    double unit = rows / dimensions, start = folds->penalty / 10 * fmax(unit, 1);
    *settings = (ew_model_settings){.penalty = start};
    return ew_tune_penalty(&ew_linear_model_type, folds, WEAKEST * unit, STRONGEST * fmax(unit, 1),
                           settings);
}

static bool predict(const void *model, const ew_kernels *kernels, ew_columns design, uint32_t rows,
                    ew_row_predictions predicted) {
    ew_arena memory = {0};
    ew_columns scores = ew_linear_scores(model, kernels, design, &memory);
    if (scores.values)
        ew_linear_conclude(model, kernels, scores, rows, predicted);
    ew_arena_free(&memory);
    return scores.values != NULL;
}

static void transfer(void *state, ew_model_shape shape, ew_record *record, ew_arena *arena) {
    ew_linear_model *model = state;
    model->classes = shape.classes;
    EW_RECORD_VALUE(record, model->centre);
    EW_RECORD_VALUE(record, model->spread);
    model->coefficients =
        ew_transfer_array(record, arena, model->coefficients,
                          shape.columns * ew_outputs_for(shape.classes), sizeof(float));
}

const ew_model_type ew_linear_model_type = {.size = sizeof(ew_linear_model),
                                            .few_classes = true,
                                            .tune = tune,
                                            .fit = fit,
                                            .predict = predict,
                                            .transfer = transfer};
