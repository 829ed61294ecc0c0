#include "select/screen/robust_test.h"

double ew_normalise(const ew_kernels *kernels, float *column, size_t rows) {
    ew_moments moments;
    kernels->sum_moments(column, column, ew_round_up(rows, EW_TILE), &moments);
    double mean = moments.sum[0] / (double)rows, squares = moments.squares - mean * moments.sum[0];
    float shift = (float)mean;
    float factor = squares > 1e-6 * fmax(1, moments.squares) ? (float)(1 / sqrt(squares)) : 0;
    for (size_t i = 0; i < rows; i++)
        column[i] = (column[i] - shift) * factor;
    return squares;
}

double ew_project_out(const ew_kernels *kernels, const float *unit, float *column, size_t width) {
    float weight = -(float)ew_dot(kernels, unit, column, width);
    kernels->combine((ew_columns){(float *)unit, 1, (uint32_t)width, (uint32_t)width},
                     (ew_weights){&weight, 1, 1, 0}, column);
    return -weight;
}

/* Leaves in `firsts` the first row of each row's unit, and marks that row if the unit has several
 * targets. */
static void find_clusters(const ew_robust_test *test, const ew_problem *problem, uint32_t *places,
                          uint32_t *firsts, bool *mixed) {
    const uint32_t *rows = test->rows.rows;
    for (uint32_t i = 0; i < test->rows.count; i++) {
        uint32_t *place = &places[problem->units[rows[i]]];
        *place = *place ? *place : i + 1;
        firsts[i] = *place - 1;
        mixed[firsts[i]] |=
            problem->table->target[rows[i]] != problem->table->target[rows[firsts[i]]];
    }
}

static void centre_in_units(const ew_robust_test *test, const uint32_t *firsts, const bool *mixed,
                            float *column) {
    size_t count = test->rows.count;
    double *sums = memset(test->sums, 0, 2 * count * sizeof *sums), *sizes = sums + count;
    for (size_t i = 0; i < count; i++) {
        sums[firsts[i]] += column[i];
        sizes[firsts[i]]++;
    }
    for (size_t i = 0; i < count; i++)
        if (mixed[firsts[i]])
            column[i] -= (float)(sums[firsts[i]] / sizes[firsts[i]]);
}

bool ew_robust_test_init(ew_robust_test *test, const ew_problem *problem, const ew_scaler *scaler,
                         ew_row_list rows, bool time_ordered, ew_arena *arena) {
    const ew_adjustment *adjustment = &scaler->adjustment;
    size_t count = rows.count;
    *test = (ew_robust_test){.kernels = scaler->kernels,
                             .rows = rows,
                             .time_ordered = time_ordered,
                             .clusters = ew_arena_allocate(arena, count, sizeof(uint32_t)),
                             .sums = ew_arena_allocate(arena, 2 * count, sizeof(double))};
    uint32_t *places = ew_arena_allocate(arena, problem->unit_count, sizeof *places);
    bool *mixed = ew_arena_allocate(arena, count, sizeof *mixed);
    float *effects = ew_floats(arena, ew_effect_floats(adjustment));
    void *scratch = ew_floats(arena, ew_adjustment_scratch_bytes(adjustment, count) / 4);
    ew_coded_target coded;
    if (!test->clusters || !test->sums || !places || !mixed || !effects || !scratch ||
        !problem->target->code(problem, rows, arena, &coded))
        return false;
    uint32_t *firsts = test->clusters;
    find_clusters(test, problem, places, firsts, mixed);
    test->target = (ew_columns){coded.values, coded.outputs, coded.width, coded.width};
    for (size_t output = 0; output < coded.outputs; output++) {
        float *column = ew_column_at(test->target, output);
        if (adjustment->confounders) {
            ew_fit_effects(adjustment, rows, column, effects, scratch);
            ew_remove_effects(adjustment, rows, effects, column);
        }
        ew_normalise(test->kernels, column, count);
        centre_in_units(test, firsts, mixed, column);
    }
    return true;
}

/* The factor by which a recording's dependence raises the variance of a sum, after Bartlett. */
static double time_factor(const ew_robust_test *test, const float *column, const float *residuals) {
    double lagged[2] = {0}, squares[2] = {1e-30, 1e-30};
    for (size_t i = 1; i < test->rows.count; i++) {
        lagged[0] += (double)column[i] * column[i - 1];
        lagged[1] += (double)residuals[i] * residuals[i - 1];
        squares[0] += (double)column[i] * column[i];
        squares[1] += (double)residuals[i] * residuals[i];
    }
    /* Noise hides how slowly a column drifts, so its lasting part counts as that of the target. */
    double own = fmin(0.999, fmax(0, lagged[0] / squares[0]));
    double other = fmin(0.999, fmax(0, lagged[1] / squares[1]));
    return 1 + 2 * own * other / (1 - other * sqrt(own));
}

double ew_robust_z(const ew_robust_test *test, const float *column, const float *residuals) {
    size_t count = test->rows.count;
    double *sums = memset(test->sums, 0, count * sizeof *sums);
    double total = 0, by_rows = 1e-30, by_clusters = 0;
    for (size_t i = 0; i < count; i++) {
        double product = (double)column[i] * residuals[i];
        sums[test->clusters[i]] += product;
        total += product;
        by_rows += product * product;
    }
    for (size_t i = 0; i < count; i++)
        by_clusters += sums[i] * sums[i];
    double plain = ew_dot(test->kernels, column, column, count) *
                   ew_dot(test->kernels, residuals, residuals, count) / (double)count;
    double variance = fmax(plain, by_rows);
    if (test->time_ordered)
        variance *= time_factor(test, column, residuals);
    return fabs(total) / sqrt(fmax(variance, by_clusters));
}
