/* The ridge fitness: the least penalised squared error that a subset leaves of the coded target.
 * Its view holds the products of the columns with the target and with each other, so a score is
 * one small factorisation, however many rows there are. */
#include <stdlib.h>

#include "select/fitness/fitness.h"
#include "select/prepare/design.h"
#include "select/targets/target.h"

extern const char ew_ridge_text[];

static bool finish_view(ew_view *view, const ew_problem *problem, float penalty,
                        const ew_kernels *kernels) {
    ew_arena memory = {0};
    ew_coded_target target;
    ew_columns columns = {ew_view_row(view, EW_FIRST_VALUE_ROW), view->dimensions,
                          view->rows.stride, view->rows.stride};
    ew_row_list rows = {view->table_rows, view->rows.count};
    float *of_rows = view->storage, *roots = ew_floats(&memory, columns.width);
    bool done = roots && problem->target->code(problem, rows, &memory, &target) &&
                ew_view_allocate_products(view, target.outputs);
    if (done) {
        ew_columns targets = {target.values, target.outputs, target.width, target.width};
        for (size_t row = 0; row < rows.count; row++)
            roots[row] = sqrtf(target.weights[row]);
        ew_weigh_columns(kernels, columns, target.weights, roots);
        ew_weigh_columns(kernels, targets, target.weights, roots);
        for (size_t output = 0; output < target.outputs; output++)
            kernels->dots(ew_column_at(targets, output), columns, ew_view_row(view, output), 1);
        ew_columns products = {ew_view_row(view, target.outputs), columns.count, view->stride,
                               view->stride};
        ew_gram(kernels, columns, products);
        for (size_t d = 0; d < columns.count; d++)
            ew_column_at(products, d)[d] += penalty;
    }
    if (view->storage != of_rows)
        free(of_rows);
    ew_arena_free(&memory);
    return done;
}

static double cost(const ew_view *view, double dimensions) {
    return dimensions * dimensions * (dimensions / 6 + view->outputs + 20);
}

static size_t scratch_floats(const ew_view *view, size_t dimensions) {
    return dimensions * ew_round_up(dimensions + view->outputs, EW_TILE);
}

/* The rows below the square become the target's coordinates in the subset's span. */
static ew_fitness_value score(const ew_view *view, const ew_kernels *kernels,
                              ew_dimensions dimensions, float *scratch) {
    uint32_t count = dimensions.count, outputs = view->outputs;
    uint32_t width = (uint32_t)ew_round_up(count + outputs, EW_TILE);
    ew_columns matrix = {memset(scratch, 0, (size_t)count * width * sizeof *scratch), count, width,
                         width};
    for (size_t d = 0; d < count; d++) {
        const float *products = ew_view_row(view, (size_t)outputs + dimensions.list[d]);
        float *column = ew_column_at(matrix, d);
        for (size_t row = d; row < count; row++)
            column[row] = products[dimensions.list[row]];
        for (size_t output = 0; output < outputs; output++)
            column[count + output] = ew_view_row(view, output)[dimensions.list[d]];
    }
    kernels->factor(matrix, EW_LEAST_PIVOT_SHARE);
    int64_t total = ew_ridge_total(matrix.values, width, count, outputs, view->rows.count);
    return (ew_fitness_value){ew_mean_loss(total, view->rows.count), 0};
}

static char *source(const ew_fitness_options *fitness) {
    (void)fitness;
    return strdup(ew_ridge_text);
}

static size_t scratch_words(const ew_candidate *candidate) {
    return (size_t)candidate->dimension_count * (candidate->dimension_count + candidate->outputs);
}

static const ew_device_fitness ON_DEVICES = {.source = source, .scratch_words = scratch_words};

const ew_fitness_type ew_ridge_fitness = {.name = "ridge",
                                          .few_classes = true,
                                          .model = EW_MODEL_BLEND,
                                          .resampled = true,
                                          .tuned = true,
                                          .pricing = EW_PRICE_DIMENSIONS,
                                          .finish_view = finish_view,
                                          .cost = cost,
                                          .scratch_floats = scratch_floats,
                                          .score = score,
                                          .device = &ON_DEVICES};
