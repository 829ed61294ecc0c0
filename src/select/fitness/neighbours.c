/* The three fitnesses of nearest neighbours: margin, error and regression. */
#include <stdio.h>

#include "select/fitness/fitness.h"

extern const char ew_neighbours_text[];

static double cost(const ew_view *view, double dimensions) {
    return view->rows.count * (view->rows.count / 2.0) * dimensions;
}

static size_t scratch_floats(const ew_view *view, size_t dimensions) {
    return view->rows.stride + ew_kernel_scratch_floats(&view->rows, dimensions);
}

static ew_fitness_value score(const ew_view *view, const ew_kernels *kernels,
                              ew_dimensions dimensions, float *scratch) {
    ew_fitness kind = view->fitness.kind;
    ew_loss_kernel *find_losses = kind == EW_FITNESS_MARGIN  ? kernels->margin
                                  : kind == EW_FITNESS_ERROR ? kernels->error
                                                             : kernels->squared_error;
    find_losses(&view->rows, dimensions, scratch + view->rows.stride, scratch);
    return (ew_fitness_value){ew_weigh_losses(view, kernels, scratch), 0};
}

static uint32_t count_neighbours(const ew_fitness_options *fitness) {
    return fitness->kind == EW_FITNESS_MARGIN ? EW_MARGIN_NEIGHBOURS : fitness->neighbours;
}

static uint32_t rows_a_thread(const ew_fitness_options *fitness) {
    return EW_QUERIES_A_THREAD(count_neighbours(fitness));
}

static char *source(const ew_fitness_options *fitness) {
    ew_fitness kind = fitness->kind;
    char *text;
    int length = asprintf(
        &text,
        "#define MARGIN %d\n#define ERROR %d\n#define REGRESSION %d\n#define NEIGHBOURS %u\n%s",
        kind == EW_FITNESS_MARGIN, kind == EW_FITNESS_ERROR, kind == EW_FITNESS_REGRESSION,
        count_neighbours(fitness), ew_neighbours_text);
    return length < 0 ? NULL : text;
}

static const ew_device_fitness ON_DEVICES = {.source = source, .rows_a_thread = rows_a_thread};

#define BY_NEIGHBOURS                                                                              \
    .model = EW_MODEL_KNN, .by_neighbours = true, .cost = cost, .scratch_floats = scratch_floats,  \
    .score = score, .device = &ON_DEVICES

const ew_fitness_type ew_margin_fitness = {.name = "margin",
                                           .target = &ew_class_target,
                                           .balances_classes = true,
                                           .resampled = true,
                                           .pricing = EW_PRICE_LUCK,
                                           BY_NEIGHBOURS};

/* The textbook error rate is defined on plain z-scores. */
const ew_fitness_type ew_error_fitness = {
    .name = "error", .target = &ew_class_target, .plain_scores = true, BY_NEIGHBOURS};

const ew_fitness_type ew_regression_fitness = {.name = "regression",
                                               .target = &ew_number_target,
                                               .resampled = true,
                                               .pricing = EW_PRICE_LUCK,
                                               BY_NEIGHBOURS};
