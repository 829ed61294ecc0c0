#include "select/models/linear.h"

#include "select/models/descent.h"

enum {
    MOST_STEPS = 400,
    TUNING_STEPS = 100,
    PENALTIES = 7,
    ROWS_A_DIMENSION = 20, /* from here on, ridge's penalty hardly matters */
    ROWS_FOR_ONE_FOLD = 500
};
static const double TOLERANCE = 1e-7, TUNING_TOLERANCE = 1e-4;

static double penalty_at(size_t dimensions, int place) {
    double penalty = 100 * (double)dimensions;
    while (place-- > 0)
        penalty /= 10;
    return penalty;
}

typedef struct tuner {
    ew_columns design;
    const ew_training_set *training_set;
    const ew_response *response;
    float *scores;
} tuner;

/* Adds the squared error on one fold of the training rows. */
static bool try_penalty(const tuner *work, uint32_t fold, double penalty, float *coefficients,
                        double *error) {
    const ew_response *response = work->response;
    uint32_t rows = work->training_set->rows.count;
    for (uint32_t i = 0; i < rows; i++)
        response->weights[i] = work->training_set->folds[i] != fold ? 1 : 0;
    if (!ew_descend(work->design, response,
                    (ew_descent_plan){penalty, 1, TUNING_STEPS, TUNING_TOLERANCE}, coefficients))
        return false;
    ew_find_scores(response->kernels, work->design, coefficients, 1, work->scores);
    for (uint32_t i = 0; i < rows; i++) {
        double miss = work->scores[i] - response->targets[i];
        *error += response->weights[i] > 0 ? 0 : miss * miss;
        response->weights[i] = 1;
    }
    return true;
}

/* Lowers the penalty tenfold while that helps. Returns 0 without memory. */
static double tune_ridge(tuner work, size_t dimensions, ew_arena *arena) {
    uint32_t folds = work.training_set->rows.count < ROWS_FOR_ONE_FOLD ? EW_TUNING_FOLDS : 1;
    size_t size = ew_round_up(work.design.count, EW_TILE);
    float *coefficients = ew_floats(arena, folds * size);
    work.scores = ew_floats(arena, work.design.width);
    if (!coefficients || !work.scores)
        return 0;
    double least = INFINITY;
    int best = 0;
    for (int place = 0; place < PENALTIES && place <= best + 2; place++) {
        double error = 0;
        for (uint32_t fold = 0; fold < folds; fold++)
            if (!try_penalty(&work, fold, penalty_at(dimensions, place), coefficients + fold * size,
                             &error))
                return 0;
        best = error < least ? place : best;
        least = fmin(least, error);
    }
    return penalty_at(dimensions, best);
}

bool ew_linear_learn(const ew_kernels *kernels, ew_columns design, size_t dimensions,
                     const ew_training_set *training_set, ew_arena *arena, ew_linear_model *model) {
    ew_response response;
    if (!ew_response_init(&response, kernels, training_set, arena))
        return false;
    *model = (ew_linear_model){training_set->classes,
                               ew_floats(arena, (size_t)design.count * response.outputs),
                               response.centre, response.spread};
    double penalty = 1;
    if (!training_set->classes && training_set->rows.count < ROWS_A_DIMENSION * dimensions)
        penalty = tune_ridge((tuner){design, training_set, &response, NULL}, dimensions, arena);
    return model->coefficients && penalty > 0 &&
           ew_descend(design, &response, (ew_descent_plan){penalty, 1, MOST_STEPS, TOLERANCE},
                      model->coefficients);
}

static void read_classes(uint32_t classes, const float *probabilities, size_t width, uint32_t rows,
                         ew_row_predictions predicted) {
    for (size_t row = 0; row < rows; row++) {
        float most = -1;
        for (size_t class = 0; class < classes; class ++) {
            float probability = probabilities[class * width + row];
            if (predicted.probabilities)
                predicted.probabilities[row * classes + class] = probability;
            if (probability > most) {
                most = probability;
                predicted.values[row] = (double)class;
            }
        }
    }
}

bool ew_linear_predict(const ew_kernels *kernels, const ew_linear_model *model, ew_columns design,
                       uint32_t rows, ew_row_predictions predicted) {
    ew_arena memory = {0};
    size_t width = design.width, columns = ew_max(1, model->classes);
    uint32_t outputs = ew_outputs_for(model->classes);
    float *scores = ew_floats(&memory, (columns + 1) * width);
    if (!scores)
        return false;
    /* Of two classes the first has the score 0. */
    ew_find_scores(kernels, design, model->coefficients, outputs,
                   scores + (columns - outputs) * width);
    if (model->classes) {
        ew_find_probabilities(kernels, model->classes, design.width, scores,
                              scores + columns * width);
        read_classes(model->classes, scores, width, rows, predicted);
    }
    for (size_t row = 0; !model->classes && row < rows; row++)
        predicted.values[row] = model->centre + model->spread * scores[row];
    ew_arena_free(&memory);
    return true;
}

bool ew_linear_fit_and_predict(const ew_kernels *kernels, const ew_scaler *scaler,
                               ew_feature_list list, const ew_training_set *training_set,
                               ew_row_list tests, ew_row_predictions predicted) {
    ew_arena memory = {0};
    ew_columns of_training = {0}, of_tests = {0};
    size_t dimensions = ew_count_dimensions(scaler->table, list);
    if (ew_is_worth_condensing(dimensions, training_set->rows.count, tests.count)) {
        ew_design_condensed(kernels, scaler, list, training_set->rows, tests, &memory, &of_training,
                            &of_tests);
    } else {
        of_training = ew_design_of_features(scaler, list, training_set->rows, &memory);
        of_tests = ew_design_of_features(scaler, list, tests, &memory);
    }
    ew_linear_model model;
    bool done = of_training.values && of_tests.values &&
                ew_linear_learn(kernels, of_training, dimensions, training_set, &memory, &model) &&
                ew_linear_predict(kernels, &model, of_tests, tests.count, predicted);
    ew_arena_free(&memory);
    return done;
}
