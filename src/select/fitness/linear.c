/* The linear fitness: the loss of a leave-one-out ridge regression.
 * With Q = X L^-T, where L L^T = X^T X + penalty, the fit is Q Q^T y and a row's leverage is its
 * squared length in Q. One fit so gives every leave-one-out prediction. */
#include "select/fitness/fitness.h"
#include "select/models/response.h"

static const float PENALTY_A_ROW = 0.1F, NUMBER_PENALTY = 1, SHARPNESS = 4;

static double cost(const ew_view *view, double dimensions) {
    return view->rows.count * dimensions * dimensions;
}

static size_t scratch_floats(const ew_view *view, size_t dimensions) {
    size_t outputs = ew_outputs_for(view->classes);
    return (dimensions + 4 + 2 * outputs) * view->rows.stride + (dimensions + 1) * outputs;
}

static void build_basis(const ew_kernels *kernels, const ew_rows *rows, ew_dimensions dimensions,
                        float penalty, float *basis, float *weights) {
    size_t stride = rows->stride;
    for (size_t row = 0; row < stride; row++)
        basis[row] = row < rows->count ? 1 / sqrtf((float)rows->count) : 0;
    for (uint32_t d = 1; d <= dimensions.count; d++) {
        float *column = memcpy(basis + d * stride, rows->values + dimensions.list[d - 1] * stride,
                               stride * sizeof *basis);
        ew_columns earlier = {basis, d + 1, rows->stride, rows->stride};
        kernels->dots(column, earlier, weights, 1);
        float rest = weights[--earlier.count];
        for (uint32_t k = 0; k < d; k++) {
            rest -= weights[k] * weights[k];
            weights[k] = -weights[k];
        }
        kernels->combine(earlier, (ew_weights){weights, 1, 1, 0}, column);
        float factor = 1 / sqrtf(penalty + (rest > 0 ? rest : 0));
        for (size_t row = 0; row < stride; row++)
            column[row] *= factor;
    }
}

static void set_targets(const ew_rows *rows, uint32_t classes, float *targets) {
    if (classes <= 2) {
        memcpy(targets, rows->target, rows->stride * sizeof *targets);
        return;
    }
    memset(targets, 0, (size_t)classes * rows->stride * sizeof *targets);
    for (size_t row = 0; row < rows->count; row++)
        targets[(size_t)rows->target[row] * rows->stride + row] = 1;
}

/* `fitted` holds the leave-one-out predictions. Their range shrinks as classes grow in number. */
static void score_classes(const ew_kernels *kernels, const ew_rows *rows, uint32_t classes,
                          const float *fitted, float *losses) {
    size_t stride = rows->stride;
    float sharpness = SHARPNESS * sqrtf((float)classes / 2);
    for (size_t row = 0; row < rows->count; row++) {
        size_t own = (size_t)rows->target[row];
        float lead = (2 * fitted[row] - 1) * (own ? 1.0F : -1.0F), rival = -INFINITY;
        for (size_t class = 0; classes > 2 && class < classes; class ++)
            if (class != own && fitted[class * stride + row] > rival)
                rival = fitted[class * stride + row];
        losses[row] = sharpness * (classes > 2 ? fitted[own * stride + row] - rival : lead);
    }
    kernels->exponentiate(losses, rows->count);
    for (size_t row = 0; row < rows->count; row++)
        losses[row] = 1 / (1 + losses[row]);
}

static ew_fitness_value score(const ew_view *view, const ew_kernels *kernels,
                              ew_dimensions dimensions, float *losses) {
    const ew_rows *rows = &view->rows;
    uint32_t classes = view->classes;
    float *scratch = losses + rows->stride;
    size_t stride = rows->stride, outputs = ew_outputs_for(classes);
    ew_columns basis = {scratch, dimensions.count + 1, rows->stride, rows->stride};
    float *slack = scratch + basis.count * stride, *targets = slack + stride;
    float *fitted = targets + outputs * stride, *weights = fitted + outputs * stride;
    build_basis(kernels, rows, dimensions,
                classes ? PENALTY_A_ROW * (float)rows->count : NUMBER_PENALTY, scratch, weights);
    set_targets(rows, classes, targets);
    ew_response response = {.loss = &ew_squared_error,
                            .kernels = kernels,
                            .outputs = (uint32_t)outputs,
                            .width = rows->stride};
    ew_find_gradient(&response, basis, targets, weights);
    ew_find_scores(kernels, basis, weights, (uint32_t)outputs, fitted);
    for (size_t row = 0; row < stride; row++)
        slack[row] = 1;
    for (const float *column = scratch; column < slack; column += stride)
        for (size_t row = 0; row < stride; row++)
            slack[row] -= column[row] * column[row];
    for (size_t first = 0; first < outputs * stride; first += stride)
        for (size_t row = 0; row < stride; row++)
            fitted[first + row] =
                targets[first + row] - (targets[first + row] - fitted[first + row]) /
                                           (slack[row] > 1e-3F ? slack[row] : 1e-3F);
    if (classes)
        score_classes(kernels, rows, classes, fitted, losses);
    for (size_t row = 0; !classes && row < rows->count; row++)
        losses[row] = (fitted[row] - targets[row]) * (fitted[row] - targets[row]);
    return (ew_fitness_value){ew_weigh_losses(view, kernels, losses), 0};
}

const ew_fitness_type ew_linear_fitness = {.name = "linear",
                                           .few_classes = true,
                                           .model = EW_MODEL_LINEAR,
                                           .balances_classes = true,
                                           .resampled = true,
                                           .pricing = EW_PRICE_LUCK,
                                           .cost = cost,
                                           .scratch_floats = scratch_floats,
                                           .score = score};
