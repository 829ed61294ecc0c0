#include "select/prepare/condense.h"

#include <stdlib.h>

#include "select/prepare/column_step.h"

extern const char ew_multiply_rows_text[];

enum { MOST_ROWS = 2560, LEAST_DIMENSIONS = 256, PAIRS_A_PASS = EW_TERMS_A_SUM / 2 };
enum { TERMS_ON_A_DEVICE = 1 << 24 }; /* at one time */
static const double SECONDS_A_PRODUCT = 6e-12, SECONDS_A_TERM = 2e-9;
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

double ew_condensing_seconds(size_t dimensions, size_t training, size_t tests) {
    double products = (double)training * ((double)training / 2 + (double)tests);
    double each = products * SECONDS_A_PRODUCT + (double)(training + tests) * SECONDS_A_TERM;
    return is_worth_it(dimensions, training, tests) ? (double)dimensions * each : 0;
}

typedef struct condenser {
    const ew_kernels *kernels;
    const ew_scaler *scaler;
    ew_feature_list list;
    ew_row_list training, tests;
    uint32_t tests_at;   /* the tests follow the padded training rows in each column */
    ew_columns products; /* a column for each training row, and room for the padding's */
} condenser;

/* The dimensions whose products are summed as integers. */
typedef struct pass {
    const condenser *work;
    uint32_t features[EW_TERMS_A_SUM], dimensions[EW_TERMS_A_SUM];
    size_t count;
    ew_pair *pairs; /* [(tile * PAIRS_A_PASS + pair) * EW_TILE + lane] */
} pass;

static ew_pair *tile_at(const pass *own, size_t row) {
    return own->pairs + row * PAIRS_A_PASS;
}

static void interleave(const pass *own, size_t pair, const int16_t *restrict terms) {
    size_t stride = own->work->products.stride;
    for (size_t row = 0; row < stride; row += EW_TILE) {
        ew_pair *restrict packed = tile_at(own, row) + pair * EW_TILE;
#pragma GCC unroll 1 /* unrolled, it would not be vectorised */
        for (size_t lane = 0; lane < EW_TILE; lane++) {
            packed[lane].terms[0] = terms[row + lane];
            packed[lane].terms[1] = terms[stride + row + lane];
        }
    }
}

static bool pack_pairs(const void *context, size_t begin, size_t end) {
    const pass *own = context;
    const condenser *work = own->work;
    size_t stride = work->products.stride;
    float *scaled = ew_allocate(3 * stride, sizeof *scaled); /* two columns, and their terms */
    if (!scaled)
        return false;
    int16_t *terms = (int16_t *)(scaled + 2 * stride);
    for (size_t i = 2 * begin; i < 2 * end; i++) {
        float *column = scaled + i % 2 * stride;
        if (i < own->count) {
            ew_prefetch_feature(work->scaler->table, own->features[i] + 2);
            ew_scale_dimension(work->scaler, own->features[i], own->dimensions[i], work->training,
                               column);
            ew_scale_dimension(work->scaler, own->features[i], own->dimensions[i], work->tests,
                               column + work->tests_at);
        } else {
            memset(column, 0, stride * sizeof *column);
        }
        if (i % 2) {
            work->kernels->quantise(scaled, EW_TERM_STEPS, EW_TERM_LIMIT, terms, 2 * stride);
            interleave(own, i / 2, terms);
        }
    }
    free(scaled);
    return true;
}

/* Only the lower triangle is needed. */
static bool add_products(const void *context, size_t begin, size_t end) {
    const pass *own = context;
    ew_columns products = own->work->products;
    for (size_t column = begin * EW_TILE; column < end * EW_TILE; column += EW_TILE)
        for (size_t row = column; row < products.stride; row += EW_TILE)
            own->work->kernels->multiply_pairs(
                tile_at(own, column), tile_at(own, row), ew_divide_up(own->count, 2),
                ew_column_at(products, column) + row, products.stride);
    return true;
}

static bool end_pass(pass *own) {
    const condenser *work = own->work;
    double rows = work->products.stride;
    bool done = ew_run_ranges(work->kernels->runtime, pack_pairs, own, ew_divide_up(own->count, 2),
                              2 * rows * EW_SCALING_COST) &&
                ew_run_ranges(work->kernels->runtime, add_products, own, work->tests_at / EW_TILE,
                              EW_TILE * rows * (double)own->count / 8);
    own->count = 0;
    return done;
}

static bool multiply_on_cpu(const condenser *work) {
    pass own = {
        work, .pairs = ew_allocate((size_t)PAIRS_A_PASS * work->products.stride, sizeof(ew_pair))};
    bool done = own.pairs != NULL;
    for (size_t i = 0; done && i < work->list.count; i++) {
        uint32_t feature = work->list.features[i];
        for (uint32_t d = 0; done && d < ew_feature_dimensions(work->scaler->table, feature); d++) {
            own.features[own.count] = feature;
            own.dimensions[own.count++] = d;
            done = own.count < EW_TERMS_A_SUM || end_pass(&own);
        }
    }
    done = done && end_pass(&own);
    free(own.pairs);
    return done;
}

/* A device's rows are the training rows and then the tests, without padding in between. */
static size_t device_rows(const condenser *work) {
    return ew_round_up(work->training.count + work->tests.count, EW_PRODUCT_TILE);
}

static void encode(const void *context, ew_record *input, ew_launch *launch) {
    const condenser *work = context;
    size_t rows = device_rows(work), across = ew_divide_up(work->training.count, EW_PRODUCT_TILE);
    size_t stretch = TERMS_ON_A_DEVICE / rows / EW_TERMS_A_SUM * EW_TERMS_A_SUM;
    ew_column_plan plan = {.rows = (uint32_t)rows, .columns = (uint32_t)work->list.count};
    ew_encode_columns(work->scaler, work->training, work->list, true, &plan, input);
    if (!input->failed)
        memcpy((uint32_t *)input->bytes + work->training.count, work->tests.rows,
               work->tests.count * sizeof(uint32_t));
    launch->output_size = across * EW_PRODUCT_TILE * rows * sizeof(float);
    launch->scratch_size = ew_min(stretch, plan.columns) * rows * sizeof(int32_t);
    for (; plan.first < plan.columns; plan.first += plan.own[1]) {
        plan.own[0] = false;
        plan.own[1] = (uint32_t)ew_min(stretch, plan.columns - plan.first);
        ew_launch_add_pass(launch, plan.own[1] * rows, &plan, sizeof plan);
        plan.own[0] = true;
        ew_launch_add_pass(launch, across * (rows / EW_PRODUCT_TILE) * EW_MOST_GROUP_SIZE, &plan,
                           sizeof plan);
    }
}

/* The CPU repeats the product of the last training row with the last test. */
static bool decode(const void *context, const void *output) {
    const condenser *work = context;
    size_t rows = device_rows(work), training = work->training.count, tests = work->tests.count;
    float known[2 * EW_TILE * EW_TILE] = {0};
    condenser sample = *work;
    sample.training = (ew_row_list){work->training.rows + training - 1, 1};
    sample.tests = (ew_row_list){work->tests.rows + tests - 1, 1};
    sample.tests_at = EW_TILE;
    sample.products = (ew_columns){known, 1, 2 * EW_TILE, 2 * EW_TILE};
    const float *found = output;
    if (multiply_on_cpu(&sample) &&
        known[EW_TILE] != found[(training - 1) * rows + training + tests - 1])
        return false;
    for (size_t column = 0; column < training; column++, found += rows) {
        float *own = ew_column_at(work->products, column);
        memcpy(own + column, found + column, (training - column) * sizeof *own);
        memcpy(own + work->tests_at, found + training, tests * sizeof *own);
    }
    return true;
}

const ew_offload_kind ew_condensing_offload = {ew_multiply_rows_text, true, encode, decode};

static bool multiply_rows(const condenser *work) {
    bool plain = true;
    for (size_t i = 0; i < work->list.count; i++)
        plain &= !ew_needs_cpu_scaling(work->scaler, work->list.features[i]);
    ew_offload offload = {&ew_condensing_offload, work,
                          .seconds = ew_condensing_seconds(work->list.count, work->training.count,
                                                           work->tests.count)};
    return (plain && ew_offload_with_table(work->scaler, offload)) || multiply_on_cpu(work);
}

static bool condense(ew_designs *designs, condenser *work, ew_arena *arena) {
    ew_columns all = ew_columns_new(work->tests_at + 1, work->tests_at + work->tests.count, arena);
    uint32_t rows = work->training.count;
    if (!all.values)
        return false;
    work->products = ew_columns_from(all, 1, rows);
    if (!multiply_rows(work))
        return false;
    for (size_t i = 0; i < (size_t)rows * all.stride; i++)
        work->products.values[i] *= 1.0F / (EW_TERM_STEPS * EW_TERM_STEPS);
    work->kernels->factor(work->products, LEAST_NEW_SHARE);
    /* As large as the other columns, or the intercept would converge slowly. */
    for (size_t row = 0; row < all.stride; row++)
        if (row < rows || row >= work->tests_at)
            all.values[row] = sqrtf((float)work->list.count / (float)rows);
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
                          .scaler = scaler,
                          .list = list,
                          .training = training,
                          .tests = tests,
                          .tests_at = (uint32_t)ew_round_up(training.count, EW_TILE)};
        return condense(designs, &work, arena);
    }
    designs->training = ew_design_of_features(scaler, list, training, arena);
    designs->tests = ew_design_of_features(scaler, list, tests, arena);
    return designs->training.values && designs->tests.values;
}
