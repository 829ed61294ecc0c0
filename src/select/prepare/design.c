#include "select/prepare/design.h"

enum { MOST_CONDENSED_ROWS = 2560, COLUMNS_A_PASS = 64 };
/* A row this near to the span of earlier ones adds only rounding errors. */
static const float LEAST_NEW_SHARE = 1e-4F;

static float *start_design(size_t dimensions, ew_row_list rows, ew_arena *arena,
                           ew_columns *columns) {
    uint32_t width = (uint32_t)ew_round_up(rows.count, EW_TILE);
    float *values = dimensions < UINT32_MAX ? ew_floats(arena, (dimensions + 1) * width) : NULL;
    *columns = (ew_columns){values, (uint32_t)dimensions + 1, width, width};
    for (uint32_t row = 0; values && row < rows.count; row++)
        values[row] = 1;
    return values;
}

ew_columns ew_design_of_features(const ew_scaler *scaler, ew_feature_list list, ew_row_list rows,
                                 ew_arena *arena) {
    ew_columns columns;
    float *values = start_design(ew_count_dimensions(scaler->table, list), rows, arena, &columns);
    if (values)
        ew_scale_columns(scaler, list, rows, columns.stride, values + columns.stride);
    return columns;
}

bool ew_design_of_items(const ew_problem *problem, const ew_scaler *scaler, const uint32_t *items,
                        uint32_t count, ew_row_list rows, ew_arena *arena, ew_item_design *design) {
    size_t dimensions = 0;
    for (uint32_t i = 0; i < count; i++)
        dimensions += ew_item_dimensions(problem, items[i]);
    design->values = start_design(dimensions, rows, arena, &design->columns);
    design->count = count;
    design->first = ew_arena_allocate(arena, (size_t)count + 1, sizeof *design->first);
    design->roots = ew_arena_allocate(arena, count, sizeof *design->roots);
    if (!design->values || !design->first || !design->roots)
        return false;
    size_t stride = design->columns.stride;
    design->first[0] = 1;
    for (uint32_t i = 0; i < count; i++) {
        ew_feature_list members = ew_item_features(problem, &items[i]);
        ew_scale_columns(scaler, members, rows, stride, design->values + design->first[i] * stride);
        design->first[i + 1] = design->first[i] + (uint32_t)ew_item_dimensions(problem, items[i]);
        design->roots[i] = sqrtf((float)members.count);
    }
    return true;
}

bool ew_is_worth_condensing(size_t dimensions, size_t training, size_t tests) {
    return dimensions > 2 * training && training + tests <= MOST_CONDENSED_ROWS;
}

size_t ew_design_bytes(size_t dimensions, size_t training, size_t tests) {
    size_t columns = ew_is_worth_condensing(dimensions, training, tests) ? training + COLUMNS_A_PASS
                                                                         : dimensions;
    return (columns + 1) * (training + tests + 2 * (size_t)EW_TILE) * sizeof(float);
}

typedef struct condenser {
    const ew_kernels *kernels;
    ew_row_list training, tests;
    uint32_t tests_at, stride; /* the tests follow the padded training rows in each column */
    float *products;           /* a column for each training row */
    float *buffer;
} condenser;

static void multiply_rows(const condenser *work, const ew_scaler *scaler, ew_feature_list list) {
    ew_columns some = {work->buffer, 0, work->stride, work->stride};
    ew_weights weights = {work->buffer, work->training.count, work->stride, 1};
    for (size_t i = 0; i < list.count; i++) {
        for (uint32_t d = 0; d < ew_feature_dimensions(scaler->table, list.features[i]); d++) {
            float *column = work->buffer + (size_t)some.count++ * work->stride;
            ew_scale_dimension(scaler, list.features[i], d, work->training, column);
            ew_scale_dimension(scaler, list.features[i], d, work->tests, column + work->tests_at);
            if (some.count == COLUMNS_A_PASS) {
                work->kernels->combine(some, weights, work->products);
                some.count = 0;
            }
        }
    }
    work->kernels->combine(some, weights, work->products);
}

/* Cholesky's method, in place. Only training rows are pivots, so the tests are just projected.
 * Returns the count of columns. */
static uint32_t factor_products(const condenser *work) {
    ew_columns done = {work->products, 0, work->stride, work->stride};
    for (size_t row = 0; row < work->training.count; row++) {
        float *column = work->products + row * work->stride, whole = column[row];
        for (size_t k = 0; k < done.count; k++)
            work->buffer[k] = -work->products[k * work->stride + row];
        work->kernels->combine(done, (ew_weights){work->buffer, 1, 1, 0}, column);
        if (!(column[row] > LEAST_NEW_SHARE * whole))
            continue;
        float factor = 1 / sqrtf(column[row]);
        float *next = work->products + (size_t)done.count++ * work->stride;
        for (size_t i = 0; i < work->stride; i++)
            next[i] = i < row ? 0 : column[i] * factor;
    }
    return done.count;
}

bool ew_design_condensed(const ew_kernels *kernels, const ew_scaler *scaler, ew_feature_list list,
                         ew_row_list training, ew_row_list tests, ew_arena *arena,
                         ew_columns *of_training, ew_columns *of_tests) {
    uint32_t tests_at = (uint32_t)ew_round_up(training.count, EW_TILE);
    uint32_t stride = tests_at + (uint32_t)ew_round_up(tests.count, EW_TILE);
    float *values = ew_floats(arena, ((size_t)training.count + 1) * stride);
    float *buffer = ew_floats(arena, (size_t)COLUMNS_A_PASS * stride);
    if (!values || !buffer)
        return false;
    condenser work = {kernels, training, tests, tests_at, stride, values + stride, buffer};
    multiply_rows(&work, scaler, list);
    uint32_t count = 1 + factor_products(&work);
    /* As large as the other columns, or the intercept would converge slowly. */
    for (size_t row = 0; row < stride; row++)
        values[row] = sqrtf((float)list.count / (float)training.count);
    *of_training = (ew_columns){values, count, tests_at, stride};
    *of_tests = (ew_columns){values + tests_at, count, stride - tests_at, stride};
    return true;
}
