#include "select/screen/sign_scan.h"

#include <stdlib.h>

#include "base/error.h"
#include "kernels/random.h"
#include "select/maths/matrix.h"
#include "select/prepare/column_step.h"
#include "select/screen/sign_products.h"
#include "select/screen/univariate.h"

/* In deviations. It splits ties evenly: a lopsided column would pair with every strong feature. */
static const float JITTER = 0.02F;
/* Weaker pairs would not pass the test that follows. */
static const double LEAST_Z = 3;
static const double SECONDS_TO_PACK_A_VALUE = 2e-9;

typedef struct packer {
    const ew_sign_scan *scan;
    uint8_t *signs;
    float *jitters; /* twice the rows, so that each column can start elsewhere */
} packer;

/* Columns past the last are jitter alone. */
static bool pack_strips(const void *context, size_t begin, size_t end) {
    const packer *work = context;
    const ew_sign_scan *scan = work->scan;
    size_t rows = scan->rows.count;
    float *values = ew_allocate(rows, sizeof *values);
    if (!values)
        return false;
    for (size_t column = begin * EW_SIGN_STRIP; column < end * EW_SIGN_STRIP; column++) {
        const ew_scanned_column *own = &scan->columns[ew_min(column, scan->column_count)];
        if (column + 4 < scan->column_count)
            ew_prefetch_scaled(scan->scaler, own[4].feature);
        if (column < scan->column_count)
            ew_scale_dimension(scan->scaler, own->feature, own->dimension, scan->rows, values);
        else
            memset(values, 0, rows * sizeof *values);
        size_t lane = column % EW_SIGN_STRIP;
        scan->scaler->kernels->pack_signs(values, rows, work->jitters + ew_mix(column) % rows,
                                          work->signs + (column - lane) * (rows / 4) + lane);
    }
    free(values);
    return true;
}

static bool needs_cpu(const void *context, size_t strip) {
    const ew_sign_scan *scan = ((const packer *)context)->scan;
    bool needs = false;
    for (size_t column = strip * EW_SIGN_STRIP;
         column < ew_min(scan->column_count, (strip + 1) * EW_SIGN_STRIP); column++)
        needs |= ew_needs_cpu_scaling(scan->scaler, scan->columns[column].feature);
    return needs;
}

/* NULL without memory. */
static const uint8_t *pack(const ew_sign_scan *scan, size_t strips, ew_arena *memory) {
    size_t rows = scan->rows.count, strip_bytes = rows / 4 * EW_SIGN_STRIP;
    packer work = {scan, (uint8_t *)ew_floats(memory, strips * strip_bytes / sizeof(float)),
                   ew_floats(memory, 2 * rows)};
    uint32_t *features = ew_arena_allocate(memory, scan->column_count, sizeof *features);
    if (!work.signs || !work.jitters || !features)
        return NULL;
    for (size_t i = 0; i < 2 * rows; i++)
        work.jitters[i] = JITTER * ((float)(ew_mix(i + 1) >> 40) * 0x1p-23F - 1);
    for (size_t i = 0; i < scan->column_count; i++)
        features[i] = scan->columns[i].feature;
    ew_column_step step = {.kind = &ew_packing_offload,
                           .scaler = scan->scaler,
                           .rows = scan->rows,
                           .features = features,
                           .columns = scan->column_count,
                           .seconds_a_value = SECONDS_TO_PACK_A_VALUE,
                           .unit = EW_SIGN_STRIP,
                           .answer_bytes = strip_bytes,
                           .answers = work.signs,
                           .context = &work,
                           .solve = pack_strips,
                           .needs_cpu = needs_cpu,
                           .extra = {{work.jitters, 2 * rows * sizeof(float)}}};
    return ew_run_column_step(&step) ? work.signs : NULL;
}

static bool propose(ew_sign_scan *scan, const ew_sign_products *products, ew_arena *memory) {
    uint32_t best[EW_MOST_PROPOSALS];
    size_t count = ew_min(EW_MOST_PROPOSALS, scan->column_count);
    uint8_t *queries = ew_arena_allocate(memory, EW_SIGN_QUERIES, products->depth);
    if (!queries || !ew_rank_by_merit(products->strengths, scan->column_count, count, best))
        return false;
    double least = LEAST_Z * sqrt(scan->rows.count);
    for (size_t i = 0; i < count && products->strengths[best[i]] > least; i++) {
        size_t other = ew_find_partner(products, best[i], queries);
        scan->proposals[scan->proposal_count][0] = (uint32_t)ew_min(other, best[i]);
        scan->proposals[scan->proposal_count][1] = (uint32_t)ew_max(other, best[i]);
        scan->proposal_count += other < scan->column_count;
    }
    return true;
}

ew_status ew_scan_signs(ew_sign_scan *scan, ew_error *error) {
    ew_arena memory = {0};
    size_t strips = ew_divide_up(scan->column_count, EW_SIGN_STRIP);
    ew_sign_products products = {
        .kernels = scan->scaler->kernels,
        .signs = pack(scan, strips, &memory),
        .depth = scan->rows.count / 4,
        .strips = strips,
        .strengths = ew_floats(&memory, strips * EW_SIGN_STRIP),
        .first_strips = ew_arena_allocate(&memory, strips * EW_SIGN_STRIP, sizeof(uint32_t))};
    scan->proposal_count = 0;
    bool done = products.signs && products.strengths && products.first_strips &&
                ew_multiply_signs(&products) && propose(scan, &products, &memory);
    ew_arena_free(&memory);
    return done ? EW_OK : EW_FAIL_MEMORY(error);
}
