#include "select/screen/sign_scan.h"

#include <stdlib.h>

#include "base/error.h"
#include "kernels/random.h"
#include "runtime/job.h"
#include "select/fitness/fitness.h"
#include "select/maths/matrix.h"
#include "select/screen/univariate.h"

/* A job takes one strip of columns through the earlier ones, a cache's worth at a time. */
enum { BYTES_A_STRETCH = 1 << 16, HALVINGS = 8, LOW_ROWS = 0xA };
/* In deviations. It splits ties evenly: a lopsided column would pair with every strong feature. */
static const float JITTER = 0.02F;
/* Weaker pairs would not pass the test that follows. */
static const double LEAST_Z = 3;

typedef struct scanner {
    ew_sign_scan *scan;
    size_t depth, strips, strips_a_stretch;
    uint8_t *signs;      /* [(strip * depth + nibble) * EW_SIGN_STRIP + column in the strip] */
    float *jitters;      /* twice the rows, so that each column can start elsewhere */
    float *strengths;    /* by column, of its best pair */
    uint32_t *stretches; /* by column, the first strip of the stretch that holds its partner */
} scanner;

static uint8_t *signs_of(const scanner *work, size_t column) {
    return work->signs + (column - column % EW_SIGN_STRIP) * work->depth + column % EW_SIGN_STRIP;
}

/* The median of z-scores is within 1 of their mean, which is 0 on all rows. */
static float find_median(const float *values, size_t count) {
    float median = 0;
    for (int halving = 0; halving < HALVINGS; halving++) {
        uint32_t above = 0;
        for (size_t i = 0; i < count; i++)
            above += values[i] > median;
        if (2 * (size_t)above == count)
            break;
        median += (2 * (size_t)above > count ? 0.75F : -0.75F) / (float)(1 << halving);
    }
    return median;
}

/* Columns past the last are jitter alone. */
static bool pack_strip(void *context, size_t strip, ew_workspace *workspace) {
    const scanner *work = context;
    const ew_sign_scan *scan = work->scan;
    size_t rows = scan->rows.count;
    float *values = ew_workspace_scratch(workspace, rows * sizeof *values);
    for (size_t column = strip * EW_SIGN_STRIP; values && column < (strip + 1) * EW_SIGN_STRIP;
         column++) {
        const ew_scanned_column *own = &scan->columns[ew_min(column, scan->column_count)];
        if (column + 4 < scan->column_count)
            ew_prefetch_scaled(scan->scaler, own[4].feature);
        if (column < scan->column_count)
            ew_scale_dimension(scan->scaler, own->feature, own->dimension, scan->rows, values);
        else
            memset(values, 0, rows * sizeof *values);
        const float *jitters = work->jitters + ew_mix(column) % rows;
        for (size_t i = 0; i < rows; i++)
            values[i] += jitters[i];
        float median = find_median(values, rows);
        uint8_t *signs = signs_of(work, column);
        for (const float *four = values; four < values + rows; four += 4, signs += EW_SIGN_STRIP)
            *signs = (uint8_t)((four[0] > median) | (four[1] > median) << 1 |
                               (four[2] > median) << 2 | (four[3] > median) << 3);
    }
    return values != NULL;
}

/* Multiplies some columns by the target's signs, and lays them out for the kernel. */
static void make_queries(const scanner *work, size_t first, size_t step, uint8_t *queries) {
    for (size_t d = 0; d < work->depth; d++)
        for (size_t j = 0; j < EW_SIGN_QUERIES; j++)
            *queries++ = signs_of(work, first + j * step)[d * EW_SIGN_STRIP] ^ LOW_ROWS;
}

static bool scan_strip(void *context, size_t job, ew_workspace *workspace) {
    const scanner *work = context;
    const ew_kernels *kernels = ew_kernels_for(workspace->isa);
    size_t strip = work->strips - 1 - job, first = strip * EW_SIGN_STRIP; /* the longest first */
    size_t count = ew_min(EW_SIGN_STRIP, work->scan->column_count - first);
    uint8_t *queries = ew_workspace_scratch(workspace, EW_SIGN_STRIP * work->depth);
    for (size_t i = 0; queries && i < count; i += EW_SIGN_QUERIES)
        make_queries(work, first + i, 1, queries + i * work->depth);
    for (size_t start = 0; queries && start <= strip; start += work->strips_a_stretch) {
        for (size_t i = 0; i < count; i += EW_SIGN_QUERIES) {
            uint16_t greatest[EW_SIGN_QUERIES];
            kernels->multiply_signs(
                queries + i * work->depth, signs_of(work, start * EW_SIGN_STRIP),
                ew_min(work->strips_a_stretch, strip + 1 - start), work->depth, greatest);
            for (size_t j = 0; j < EW_SIGN_QUERIES; j++) {
                if ((float)greatest[j] > work->strengths[first + i + j]) {
                    work->strengths[first + i + j] = greatest[j];
                    work->stretches[first + i + j] = (uint32_t)start;
                }
            }
        }
    }
    return queries != NULL;
}

/* The kernel gives only the strength of a column's best pair, so this finds the other side. */
static size_t find_partner(const scanner *work, size_t column, uint8_t *queries) {
    const ew_kernels *kernels = work->scan->scaler->kernels;
    uint16_t greatest[EW_SIGN_QUERIES], counts[EW_SIGN_STRIP] = {0};
    size_t first = (size_t)work->stretches[column] * EW_SIGN_STRIP, other = 0;
    make_queries(work, column, 0, queries);
    for (;; first += EW_SIGN_STRIP) {
        kernels->multiply_signs(queries, signs_of(work, first), 1, work->depth, greatest);
        if ((float)greatest[0] == work->strengths[column])
            break;
    }
    for (size_t d = 0; d < work->depth; d++) {
        const uint8_t *signs = signs_of(work, first) + d * EW_SIGN_STRIP;
        for (size_t i = 0; i < EW_SIGN_STRIP; i++)
            counts[i] += ew_count_nibble(signs[i] ^ queries[d * EW_SIGN_QUERIES]);
    }
    while (abs(2 * counts[other] - 4 * (int)work->depth) != greatest[0])
        other++;
    return first + other;
}

static bool propose(const scanner *work, ew_arena *memory) {
    ew_sign_scan *scan = work->scan;
    uint32_t best[EW_MOST_PROPOSALS];
    size_t count = ew_min(EW_MOST_PROPOSALS, scan->column_count);
    uint8_t *queries = ew_arena_allocate(memory, EW_SIGN_QUERIES, work->depth);
    if (!queries || !ew_rank_by_merit(work->strengths, scan->column_count, count, best))
        return false;
    for (size_t i = 0; i < count && work->strengths[best[i]] > LEAST_Z * sqrt(scan->rows.count);
         i++) {
        size_t other = find_partner(work, best[i], queries);
        scan->proposals[scan->proposal_count][0] = (uint32_t)ew_min(other, best[i]);
        scan->proposals[scan->proposal_count][1] = (uint32_t)ew_max(other, best[i]);
        scan->proposal_count += other < scan->column_count;
    }
    return true;
}

static ew_status run(ew_runtime *runtime, scanner *work, ew_arena *memory, ew_error *error) {
    static const ew_job_kind pack_job = {.run = pack_strip}, scan_job = {.run = scan_strip};
    size_t rows = work->scan->rows.count, columns = work->strips * EW_SIGN_STRIP;
    work->signs = (uint8_t *)ew_floats(memory, columns * work->depth / sizeof(float));
    work->jitters = ew_floats(memory, 2 * rows);
    work->strengths = ew_floats(memory, columns);
    work->stretches = ew_arena_allocate(memory, columns, sizeof(uint32_t));
    if (!work->signs || !work->jitters || !work->strengths || !work->stretches)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < 2 * rows; i++)
        work->jitters[i] = JITTER * ((float)(ew_mix(i + 1) >> 40) * 0x1p-23F - 1);
    EW_TRY(ew_runtime_run(runtime, &pack_job, work, work->strips, error));
    EW_TRY(ew_runtime_run(runtime, &scan_job, work, work->strips, error));
    return propose(work, memory) ? EW_OK : EW_FAIL_MEMORY(error);
}

ew_status ew_scan_signs(ew_runtime *runtime, ew_sign_scan *scan, ew_error *error) {
    size_t depth = scan->rows.count / 4;
    scanner work = {.scan = scan,
                    .depth = depth,
                    .strips = ew_divide_up(scan->column_count, EW_SIGN_STRIP),
                    .strips_a_stretch = ew_divide_up(BYTES_A_STRETCH, depth * EW_SIGN_STRIP)};
    ew_arena memory = {0};
    scan->proposal_count = 0;
    ew_status status = run(runtime, &work, &memory, error);
    ew_arena_free(&memory);
    return status;
}
