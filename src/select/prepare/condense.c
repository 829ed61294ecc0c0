#include "select/prepare/condense.h"

/* A pass adds up 256 products of at most 2^11 by 2^11, which fits in 32 bits. Sixteen deviations
 * are enough for the few values of a sparse column. */
enum {
    MOST_ROWS = 2560,
    LEAST_DIMENSIONS = 256,
    PAIRS_A_PASS = 128,
    STEPS = 128,
    LIMIT = 16 * STEPS
};
/* A row this near to the span of earlier ones adds only rounding errors. */
static const float LEAST_NEW_SHARE = 1e-4F;

static bool is_worth_it(size_t dimensions, size_t training, size_t tests) {
    return dimensions > ew_max(LEAST_DIMENSIONS, 2 * training) && training + tests <= MOST_ROWS;
}

size_t ew_designs_bytes(size_t dimensions, size_t training, size_t tests) {
    size_t columns =
        is_worth_it(dimensions, training, tests) ? training + PAIRS_A_PASS : dimensions;
    return (columns + 1) * (training + tests + 2 * (size_t)EW_TILE) * sizeof(float);
}

typedef struct condenser {
    const ew_kernels *kernels;
    ew_row_list training, tests;
    uint32_t tests_at;   /* the tests follow the padded training rows in each column */
    ew_columns products; /* a column for each padded training row */
    float *scaled;       /* two columns */
    int16_t *terms;      /* the same */
    ew_pair *pairs;      /* [(tile * PAIRS_A_PASS + pair) * EW_TILE + lane] */
} condenser;

static ew_pair *tile_at(const condenser *work, size_t row) {
    return work->pairs + row * PAIRS_A_PASS;
}

static void pack(const condenser *work, size_t pair) {
    size_t stride = work->products.stride;
    const int16_t *restrict first = work->terms, *restrict second = first + stride;
    work->kernels->quantise(work->scaled, STEPS, LIMIT, work->terms, 2 * stride);
    for (size_t row = 0; row < stride; row += EW_TILE) {
        ew_pair *restrict packed = tile_at(work, row) + pair * EW_TILE;
#pragma GCC unroll 1 /* unrolled, it would not be vectorised */
        for (size_t lane = 0; lane < EW_TILE; lane++) {
            packed[lane].terms[0] = first[row + lane];
            packed[lane].terms[1] = second[row + lane];
        }
    }
}

/* Only the lower triangle is needed. */
static void add_products(const condenser *work, size_t depth) {
    for (size_t column = 0; column < work->tests_at; column += EW_TILE)
        for (size_t row = column; row < work->products.stride; row += EW_TILE)
            work->kernels->multiply_pairs(tile_at(work, column), tile_at(work, row), depth,
                                          ew_column_at(work->products, column) + row,
                                          work->products.stride);
}

static void multiply_rows(const condenser *work, const ew_scaler *scaler, ew_feature_list list) {
    size_t stride = work->products.stride, waiting = 0;
    for (size_t i = 0; i < list.count; i++) {
        ew_prefetch_feature(scaler->table, list.features[i] + 2);
        for (uint32_t d = 0; d < ew_feature_dimensions(scaler->table, list.features[i]); d++) {
            float *column = work->scaled + waiting++ % 2 * stride;
            ew_scale_dimension(scaler, list.features[i], d, work->training, column);
            ew_scale_dimension(scaler, list.features[i], d, work->tests, column + work->tests_at);
            if (waiting % 2 == 0)
                pack(work, waiting / 2 - 1);
            if (waiting / 2 == PAIRS_A_PASS) {
                add_products(work, PAIRS_A_PASS);
                waiting = 0;
            }
        }
    }
    if (waiting % 2) {
        memset(work->scaled + stride, 0, stride * sizeof *work->scaled);
        pack(work, waiting / 2);
    }
    add_products(work, ew_divide_up(waiting, 2));
}

static bool condense(ew_designs *designs, condenser *work, const ew_scaler *scaler,
                     ew_feature_list list, ew_arena *arena) {
    ew_columns all = ew_columns_new(work->tests_at + 1, work->tests_at + work->tests.count, arena);
    work->scaled = ew_floats(arena, 2 * (size_t)all.stride);
    work->pairs = (ew_pair *)ew_floats(arena, (size_t)PAIRS_A_PASS * all.stride);
    work->terms = (int16_t *)ew_floats(arena, all.stride);
    if (!all.values || !work->terms || !work->scaled || !work->pairs)
        return false;
    uint32_t rows = work->training.count;
    work->products = ew_columns_from(all, 1, rows);
    multiply_rows(work, scaler, list);
    for (size_t i = 0; i < (size_t)rows * all.stride; i++)
        work->products.values[i] *= 1.0F / (STEPS * STEPS);
    ew_factor(work->kernels, work->products, LEAST_NEW_SHARE, work->scaled);
    /* As large as the other columns, or the intercept would converge slowly. */
    for (size_t row = 0; row < all.stride; row++)
        if (row < rows || row >= work->tests_at)
            all.values[row] = sqrtf((float)list.count / (float)rows);
    designs->training = (ew_columns){all.values, rows + 1, work->tests_at, all.stride};
    designs->tests = (ew_columns){all.values + work->tests_at, rows + 1,
                                  all.stride - work->tests_at, all.stride};
    return true;
}

bool ew_designs_init(ew_designs *designs, const ew_kernels *kernels, const ew_scaler *scaler,
                     ew_feature_list list, ew_row_list training, ew_row_list tests,
                     ew_arena *arena) {
    designs->dimensions = ew_count_dimensions(scaler->table, list);
    designs->condensed =
        tests.count && is_worth_it(designs->dimensions, training.count, tests.count);
    if (designs->condensed) {
        condenser work = {.kernels = kernels,
                          .training = training,
                          .tests = tests,
                          .tests_at = (uint32_t)ew_round_up(training.count, EW_TILE)};
        return condense(designs, &work, scaler, list, arena);
    }
    designs->training = ew_design_of_features(scaler, list, training, arena);
    designs->tests = ew_design_of_features(scaler, list, tests, arena);
    return designs->training.values && designs->tests.values;
}
