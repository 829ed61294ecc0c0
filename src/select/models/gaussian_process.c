/* The blend for a number: the mean of a Gaussian process with a linear and a radial kernel. The
 * radial one is spanned by prototypes (the subset of regressors), which makes it
 * a ridge regression on further columns. */
#include <stdlib.h>

#include "select/models/inner_folds.h"
#include "select/models/linear.h"
#include "select/models/prototypes.h"

enum { MOST_PROTOTYPES = 96 };
static const float JITTER = 1e-3F;
/* The radial kernel's variance over that of the noise, times the rows. */
static const float FIRST_STRENGTH = 300, STRENGTH_STEP = 10, GREATEST_STRENGTH = 2e4F;
static const float WIDTH_STEP = 4, LEAST_WIDTH = 1.0F / 256;

typedef struct process {
    ew_linear_model linear;
    ew_points prototypes;
    float width;    /* of the kernel, as a squared distance */
    float *weights; /* one a prototype */
} process;

/* Writes the kernel between each prototype and the rows, `stride` floats apart. */
static bool find_kernel(const process *model, const ew_kernels *kernels, ew_columns rows,
                        float *values, size_t stride) {
    ew_arena memory = {0};
    ew_columns own = model->prototypes.columns;
    rows = rows.stride == rows.width ? rows : ew_columns_copy(rows, &memory);
    float *distances = ew_floats(&memory, (size_t)own.stride * rows.width);
    bool ready = rows.values && distances;
    if (ready)
        kernels->add_distances(rows.values, rows.width, own.values, own.stride, own.count,
                               distances);
    for (size_t i = 0; ready && i < model->prototypes.count; i++) {
        for (size_t row = 0; row < rows.width; row++)
            values[i * stride + row] =
                ew_clamp(distances[i * rows.width + row] / -model->width, -20, 0);
        kernels->exponentiate(values + i * stride, rows.width);
    }
    ew_arena_free(&memory);
    return ready;
}

/* Factoring the prototypes' kernel turns the rows' kernel below it into columns whose squared
 * coefficients are the process's own penalty. */
static bool fit_radial(process *model, const ew_fit *fit, double penalty, ew_arena *memory) {
    ew_columns design = fit->designs.training;
    uint32_t count = model->prototypes.count, rows = fit->training->rows.count;
    size_t top = model->prototypes.columns.width;
    ew_columns factor = ew_columns_new(count, top + design.width, memory);
    ew_columns wider = ew_columns_new((size_t)design.count + count, design.width, memory);
    if (!factor.values || !wider.values ||
        !find_kernel(model, fit->kernels, model->prototypes.columns, factor.values,
                     factor.stride) ||
        !find_kernel(model, fit->kernels, ew_points_of(design, rows).columns, factor.values + top,
                     factor.stride))
        return false;
    for (size_t i = 0; i < count; i++)
        ew_column_at(factor, i)[i] += JITTER;
    fit->kernels->factor(factor, EW_LEAST_PIVOT_SHARE);
    float scale = (float)sqrt(penalty / rows * fit->settings.local_weight);
    for (size_t i = 0; i < design.count; i++)
        memcpy(ew_column_at(wider, i), ew_column_at(design, i), rows * sizeof(float));
    for (size_t i = 0; i < count; i++)
        for (size_t row = 0; row < rows; row++)
            ew_column_at(wider, design.count + i)[row] = scale * ew_column_at(factor, i)[top + row];
    ew_linear_model both;
    if (!ew_linear_learn(&both, fit->kernels, wider, fit->training, penalty, memory))
        return false;
    model->linear.centre = both.centre;
    model->linear.spread = both.spread;
    memcpy(model->linear.coefficients, both.coefficients, design.count * sizeof(float));
    for (size_t i = 0; i < count; i++)
        model->weights[i] = scale * both.coefficients[design.count + i];
    ew_solve_upper(fit->kernels, factor, model->weights);
    return true;
}

static bool fit(void *state, const ew_fit *fit, ew_arena *arena) {
    process *model = state;
    ew_columns design = fit->designs.training;
    if (fit->settings.local_weight == 0)
        return ew_linear_model_type.fit(&model->linear, fit, arena);
    ew_prototypes prototypes;
    if (!ew_make_prototypes(&prototypes, fit->kernels,
                            ew_points_of(design, fit->training->rows.count), fit->training,
                            MOST_PROTOTYPES, arena))
        return false;
    model->prototypes = prototypes.points;
    model->width = fit->settings.local_width * (float)fit->designs.dimensions;
    model->weights = ew_floats(arena, prototypes.points.count);
    model->linear.coefficients = ew_floats(arena, design.count);
    ew_arena memory = {0};
    bool done = model->weights && model->linear.coefficients &&
                fit_radial(model, fit, ew_linear_penalty(fit), &memory);
    ew_arena_free(&memory);
    return done;
}

typedef struct tuner {
    const ew_inner_folds *folds;
    float *linear, *radial; /* losses */
    ew_model_settings best;
    double gain; /* of the best over the linear kernel alone */
    bool sure;   /* by a standard error; a radial kernel that is not needed does little harm */
} tuner;

static bool try_radial(tuner *work, ew_model_settings settings) {
    if (!ew_try_settings(&ew_gaussian_process_model, work->folds, settings, work->radial))
        return false;
    double gain = ew_inner_gain(work->folds, work->linear, work->radial, 0);
    if (gain > work->gain) {
        work->best = settings;
        work->gain = gain;
        work->sure = ew_inner_gain(work->folds, work->linear, work->radial, 1) > 0;
    }
    return true;
}

/* The radial kernel is narrowed, and then strengthened, while that helps. A fast wave gains nothing
 * from the first steps, so after a search by neighbours they go on until one helps much. */
static bool tune(const ew_inner_folds *folds, ew_model_settings *settings) {
    tuner work = {.folds = folds, .linear = ew_allocate(2 * folds->tests, sizeof(float))};
    bool done = work.linear && ew_linear_model_type.tune(folds, settings) &&
                ew_try_settings(&ew_gaussian_process_model, folds, *settings, work.linear);
    work.radial = done ? work.linear + folds->tests : NULL;
    ew_model_settings next = {settings->penalty, .local_weight = FIRST_STRENGTH, .local_width = 1};
    for (bool helps = !folds->only_linear; done && helps && next.local_width >= LEAST_WIDTH;
         next.local_width /= WIDTH_STEP) {
        done = try_radial(&work, next);
        helps = work.best.local_width == next.local_width ||
                (folds->nonlinear && work.gain < 0.1 * ew_mean_inner_loss(folds, work.linear));
    }
    for (next = work.best; done && work.gain > 0 && next.local_weight == work.best.local_weight &&
                           next.local_weight < GREATEST_STRENGTH;) {
        next.local_weight *= STRENGTH_STEP;
        done = try_radial(&work, next);
    }
    if (work.sure || (folds->nonlinear && work.gain > 0))
        *settings = work.best;
    free(work.linear);
    return done;
}

static bool predict(const void *state, const ew_kernels *kernels, ew_columns design, uint32_t rows,
                    ew_row_predictions predicted) {
    const process *model = state;
    ew_arena memory = {0};
    ew_columns scores = ew_linear_scores(&model->linear, kernels, design, &memory);
    ew_columns kernel = ew_columns_new(model->prototypes.count, design.width, &memory);
    bool done =
        scores.values && kernel.values &&
        (kernel.count == 0 || find_kernel(model, kernels, ew_points_of(design, rows).columns,
                                          kernel.values, kernel.stride));
    if (done) {
        kernels->combine(kernel, (ew_weights){model->weights, 1, 1, 0}, scores.values);
        ew_linear_conclude(&model->linear, kernels, scores, rows, predicted);
    }
    ew_arena_free(&memory);
    return done;
}

static void transfer(void *state, ew_model_shape shape, ew_record *record, ew_arena *arena) {
    process *model = state;
    ew_linear_model_type.transfer(&model->linear, shape, record, arena);
    EW_RECORD_VALUE(record, model->width);
    ew_record_bounded(record, &model->prototypes.count, MOST_PROTOTYPES + 1);
    uint32_t count = model->prototypes.count;
    ew_transfer_columns(record, arena, &model->prototypes.columns, shape.columns - 1, count);
    model->weights = ew_transfer_array(record, arena, model->weights, count, sizeof(float));
}

const ew_model_type ew_gaussian_process_model = {
    .size = sizeof(process), .tune = tune, .fit = fit, .predict = predict, .transfer = transfer};
