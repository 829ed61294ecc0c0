#include "select/screen/curves.h"

enum { BINS = 16, BINS_A_DEVIATION = 4, ROWS_A_PASS = 256 };

/* The weighted sum of squares that the bins' means explain, less what a line does. */
static double explain(const ew_kernels *kernels, const float *column, uint32_t rows,
                      const float *values, const float *weights, uint32_t *filled) {
    float sums[BINS + 1] = {0}, totals[BINS + 1] = {0}, products[ROWS_A_PASS];
    double along = 0, squares = 1e-30, between = 0;
    for (size_t first = 0; first < rows; first += ROWS_A_PASS) {
        int16_t bins[ROWS_A_PASS];
        size_t count = ew_min(ROWS_A_PASS, ew_round_up(rows - first, EW_TILE));
        kernels->quantise(column + first, BINS_A_DEVIATION, BINS / 2.0F, bins, count);
        for (size_t i = 0; i < count; i++) {
            sums[bins[i] + BINS / 2] += weights[first + i] * values[first + i];
            totals[bins[i] + BINS / 2] += weights[first + i];
        }
        for (size_t i = 0; i < count; i++)
            products[i] = weights[first + i] * column[first + i];
        along += ew_dot(kernels, products, values + first, count);
        squares += ew_dot(kernels, products, column + first, count);
    }
    *filled = 0;
    for (size_t bin = 0; bin <= BINS; bin++) {
        between += totals[bin] > 0 ? sums[bin] * sums[bin] / totals[bin] : 0;
        *filled += totals[bin] > 0;
    }
    return between - along * along / squares;
}

typedef struct scan {
    const ew_kernels *kernels;
    ew_columns columns;
    uint32_t rows;
    const ew_coded_target *target;
    float *scores;
} scan;

/* The root of a chi-square exceeds that of its degrees of freedom by z no more often than a normal
 * variable exceeds z. */
static bool scan_columns(const void *context, size_t begin, size_t end) {
    const scan *work = context;
    const ew_kernels *kernels = work->kernels;
    const ew_coded_target *target = work->target;
    uint32_t rows = work->rows;
    float *scores = work->scores;
    double effective_rows = 1 / ew_dot(kernels, target->weights, target->weights, rows);
    double freedom = fmax(1, target->outputs - 1);
    for (size_t column = begin; column < end; column++) {
        double explained = 0;
        uint32_t filled = 0;
        for (size_t output = 0; output < target->outputs; output++)
            explained += explain(kernels, ew_column_at(work->columns, column), rows,
                                 target->values + output * target->width, target->weights, &filled);
        double z =
            sqrt(fmax(0, explained * effective_rows * freedom)) - sqrt(freedom * (filled - 1));
        scores[column] = filled > 2 && z > scores[column] ? (float)z : scores[column];
    }
    return true;
}

void ew_scan_curves(const ew_kernels *kernels, ew_columns columns, uint32_t rows,
                    const ew_coded_target *target, float *scores) {
    enum { COST_A_VALUE = 32 };
    scan work = {kernels, columns, rows, target, NULL};
    work.scores = scores;
    ew_run_ranges(kernels->runtime, scan_columns, &work, columns.count,
                  (double)COST_A_VALUE * rows * target->outputs);
}
