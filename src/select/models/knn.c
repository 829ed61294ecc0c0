/* The k nearest training rows vote, or are averaged. */
#include "select/maths/cox.h"
#include "select/models/model.h"
#include "select/models/nearest.h"

typedef struct knn {
    uint32_t classes, neighbours, rows;
    ew_columns design;
    const double *targets, *class_weights;
} knn;

/* A plain vote of five could never choose a class of two rows. So a class below half the mean size
 * is weighted up to that, and small classes all round lower the count of neighbours. */
static bool fit(void *state, const ew_fit *fit, ew_arena *arena) {
    const ew_training_set *training = fit->training;
    double *weights = ew_arena_allocate(arena, training->classes, sizeof *weights);
    knn *model = state;
    *model = (knn){training->classes,     training->neighbours, training->rows.count,
                   fit->designs.training, training->targets,    weights};
    if (!weights || !training->classes)
        return weights != NULL;
    double mean_size = (double)model->rows / training->present_classes;
    for (uint32_t class = 0; class < training->classes; class ++)
        weights[class] = fmax(1, mean_size / 2 / (double)ew_max(1, training->class_sizes[class]));
    model->neighbours = (uint32_t)ew_min(model->neighbours, 2 * (size_t)mean_size - 1);
    return true;
}

/* The risk is the neighbours' mean martingale residual. */
static bool fit_survival(void *state, const ew_fit *given, ew_arena *arena) {
    uint32_t rows = given->training->rows.count;
    float *residuals = ew_floats(arena, rows);
    double *risks = ew_arena_allocate(arena, rows, sizeof *risks);
    if (!residuals || !risks || !fit(state, given, arena) ||
        !ew_martingale_residuals(given->training->targets, rows, residuals))
        return false;
    for (uint32_t i = 0; i < rows; i++)
        risks[i] = residuals[i];
    ((knn *)state)->targets = risks;
    return true;
}

typedef struct poll {
    const knn *model;
    ew_row_predictions predicted;
} poll;

/* A tied vote goes to the class of the nearest row. */
static void conclude(const void *context, size_t row, const ew_nearest *nearest) {
    const knn *model = ((const poll *)context)->model;
    ew_row_predictions predicted = ((const poll *)context)->predicted;
    double targets[EW_MAX_NEIGHBOURS], sum = 0, most = 0;
    uint32_t found = 0;
    for (; found < model->neighbours && nearest->targets[found] < INFINITY; found++) {
        targets[found] = model->targets[(size_t)nearest->targets[found]];
        sum += model->classes ? model->class_weights[(size_t)targets[found]] : targets[found];
    }
    predicted.values[row] = model->classes ? 0 : sum / found;
    for (uint32_t k = 0; model->classes && k < found; k++) {
        double votes = 0;
        for (uint32_t other = 0; other < found; other++)
            votes += targets[other] == targets[k] ? model->class_weights[(size_t)targets[k]] : 0;
        if (predicted.probabilities)
            predicted.probabilities[row * model->classes + (size_t)targets[k]] =
                (float)(votes / sum);
        predicted.values[row] = votes > most ? targets[k] : predicted.values[row];
        most = fmax(most, votes);
    }
}

static bool predict(const void *state, const ew_kernels *kernels, ew_columns design, uint32_t rows,
                    ew_row_predictions predicted) {
    const knn *model = state;
    return ew_find_nearest(kernels, ew_points_of(model->design, model->rows),
                           ew_points_of(design, rows), model->neighbours, conclude,
                           &(poll){model, predicted});
}

static void transfer(void *state, ew_model_shape shape, ew_record *record, ew_arena *arena) {
    knn *model = state;
    model->classes = shape.classes;
    ew_record_bounded(record, &model->neighbours, EW_MAX_NEIGHBOURS);
    ew_record_bounded(record, &model->rows, 1 << 24);
    record->failed |= model->neighbours == 0 || model->rows == 0;
    model->class_weights =
        ew_transfer_array(record, arena, model->class_weights, shape.classes, sizeof(double));
    model->targets = ew_transfer_array(record, arena, model->targets, model->rows, sizeof(double));
    for (uint32_t i = 0; !record->failed && shape.classes && i < model->rows; i++)
        record->failed = !(model->targets[i] >= 0 && model->targets[i] < shape.classes);
    ew_transfer_columns(record, arena, &model->design, shape.columns, model->rows);
}

const ew_model_type ew_knn_model = {
    .size = sizeof(knn), .fit = fit, .predict = predict, .transfer = transfer};
const ew_model_type ew_survival_knn_model = {
    .size = sizeof(knn), .fit = fit_survival, .predict = predict, .transfer = transfer};
