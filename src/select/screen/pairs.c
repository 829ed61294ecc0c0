#include "select/screen/pairs.h"

#include "select/logarithm.h"

/* A pass adds up 1,024 products of at most 2^7 by 2^13, which fits in 32 bits. */
enum { STEPS = 50, LIMIT = 125, GREATEST_FACTOR = 64, PAIRS_A_PASS = 512 };
static const double MULTIPLICATIONS = 1.5e9;

size_t ew_affordable_pair_columns(const ew_coded_target *target) {
    return (size_t)sqrt(2 * MULTIPLICATIONS / target->width / target->outputs);
}

float ew_significant_pair_z(size_t columns, const ew_coded_target *target) {
    return (float)sqrt(
        2 * ew_logarithm((double)columns * ((double)columns + 1) / 2 * target->outputs) + 2);
}

typedef struct scan {
    const ew_kernels *kernels;
    ew_columns columns;
    ew_pair *plain, *weighted; /* all tiles, and one */
    int16_t *factors;          /* of each row in the weighted tile */
    int16_t *spare;
    float bound, unit; /* of z */
    float *scores;
} scan;

/* Tails are cut, or one wild row could make a pair. */
static void pack(const scan *work, size_t first) {
    ew_columns columns = work->columns;
    ew_pair *tile = work->plain + first * columns.width / 2;
    for (size_t lane = 0; lane < EW_TILE && first + lane < columns.count; lane++) {
        work->kernels->quantise(ew_column_at(columns, first + lane), STEPS, LIMIT, work->spare,
                                columns.width);
        for (size_t pair = 0; pair < columns.width / 2; pair++)
            memcpy(&tile[pair * EW_TILE + lane], work->spare + 2 * pair, sizeof *tile);
    }
}

static void weigh_tile(const ew_pair *restrict from, const int16_t *factors, size_t depth,
                       ew_pair *restrict to) {
    for (size_t pair = 0; pair < depth; pair++, from += EW_TILE, to += EW_TILE)
#pragma GCC unroll 1 /* unrolled, it would not be vectorised */
        for (size_t lane = 0; lane < EW_TILE; lane++)
            for (size_t term = 0; term < 2; term++)
                to[lane].terms[term] = (int16_t)(from[lane].terms[term] * factors[2 * pair + term]);
}

static void test_tile(const scan *work, size_t later, size_t earlier) {
    size_t depth = work->columns.width / 2;
    float sums[EW_TILE * EW_TILE] = {0}, least = work->bound * work->unit;
    for (size_t done = 0; done < depth; done += PAIRS_A_PASS)
        work->kernels->multiply_pairs(work->weighted + done * EW_TILE,
                                      work->plain + earlier * depth + done * EW_TILE,
                                      ew_min(PAIRS_A_PASS, depth - done), sums, EW_TILE);
    int any = 0;
    for (size_t i = 0; i < (size_t)EW_TILE * EW_TILE; i++)
        any |= fabsf(sums[i]) > least;
    for (size_t i = 0; any && i < (size_t)EW_TILE * EW_TILE; i++) {
        size_t one = later + i / EW_TILE, other = earlier + i % EW_TILE;
        /* A square varies more than a product does. */
        float z = fabsf(sums[i]) / work->unit * (one == other ? 0.75F : 1);
        if (z > work->bound && one < work->columns.count && other <= one) {
            work->scores[one] = z > work->scores[one] ? z : work->scores[one];
            work->scores[other] = z > work->scores[other] ? z : work->scores[other];
        }
    }
}

static void scan_output(scan *work, const float *values, const float *weights) {
    size_t width = work->columns.width;
    float greatest = 1e-30F;
    for (size_t row = 0; row < width; row++)
        greatest = fmaxf(greatest, fabsf(values[row] * weights[row]));
    double squares = 1;
    for (size_t row = 0; row < width; row++) {
        work->factors[row] =
            (int16_t)lrintf(values[row] * weights[row] / greatest * GREATEST_FACTOR);
        squares += work->factors[row] * work->factors[row];
    }
    work->unit = STEPS * STEPS * (float)sqrt(squares);
    for (size_t later = 0; later < work->columns.count; later += EW_TILE) {
        weigh_tile(work->plain + later * width / 2, work->factors, width / 2, work->weighted);
        for (size_t earlier = 0; earlier <= later; earlier += EW_TILE)
            test_tile(work, later, earlier);
    }
}

bool ew_scan_pairs(const ew_kernels *kernels, ew_columns columns, const ew_coded_target *target,
                   float least_z, float *scores) {
    ew_arena memory = {0};
    size_t depth = columns.width / 2;
    scan work = {.kernels = kernels,
                 .columns = columns,
                 .plain =
                     (ew_pair *)ew_floats(&memory, ew_round_up(columns.count, EW_TILE) * depth),
                 .weighted = (ew_pair *)ew_floats(&memory, EW_TILE * depth),
                 .factors = ew_arena_allocate(&memory, columns.width, sizeof(int16_t)),
                 .spare = ew_arena_allocate(&memory, columns.width, sizeof(int16_t)),
                 .bound = least_z};
    work.scores = scores;
    bool ready = work.plain && work.weighted && work.factors && work.spare;
    for (size_t first = 0; ready && first < columns.count; first += EW_TILE)
        pack(&work, first);
    for (size_t output = 0; ready && output < target->outputs; output++)
        scan_output(&work, target->values + output * target->width, target->weights);
    ew_arena_free(&memory);
    return ready;
}
