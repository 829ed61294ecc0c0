#include "select/prepare/transform.h"

#include <float.h>
#include <strings.h>

#include "base/error.h"
#include "select/maths/logarithm.h"
#include "select/maths/matrix.h"
#include "select/prepare/counts.h"

/* The derivative is that of a parabola through this many columns on each side. */
enum { HALF_WINDOW = 5, LEAST_IN_A_ROW = 3 };
static const float BITS_A_NAT = 1.44269504F;
static const char *const NAMES[] = {"auto", "none", "log", "cpm", "snv", "derivative"};

const char *ew_transform_name(ew_transform transform) {
    return (size_t)transform < sizeof NAMES / sizeof *NAMES ? NAMES[transform] : NULL;
}

ew_status ew_transform_from_name(const char *name, ew_transform *transform, ew_error *error) {
    for (*transform = 0; ew_transform_name(*transform); ++*transform)
        if (strcasecmp(name, NAMES[*transform]) == 0)
            return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "--transform needs auto, none, log, cpm, snv or derivative, not '%s'", name);
}

/* 0 for a column with a negative value. Otherwise it is a power of two that is at most half the
 * least positive value, so it hardly depends on any one row. */
static float find_floor(const float *column, size_t rows) {
    float least = FLT_MAX;
    for (size_t row = 0; row < rows; row++) {
        if (column[row] < 0)
            return 0;
        least = column[row] > 0 && column[row] < least ? column[row] : least;
    }
    return fmaxf(FLT_MIN, ldexpf(0.5F, ilogbf(least)));
}

static ew_status settle(const ew_problem *problem, ew_arena *arena,
                        ew_transformation *transformation, ew_error *error) {
    const ew_table *table = problem->table;
    ew_transform kind = transformation->kind;
    float *floors = transformation->floors = ew_floats(arena, table->features);
    if (!floors)
        return EW_FAIL_MEMORY(error);
    bool logarithms = kind == EW_TRANSFORM_LOG || kind == EW_TRANSFORM_CPM;
    size_t count = 0, least = kind == EW_TRANSFORM_LOG ? 1 : LEAST_IN_A_ROW;
    for (size_t feature = 0; feature < table->features; feature++) {
        if (!ew_feature_levels(table, feature))
            floors[feature] =
                logarithms ? find_floor(ew_feature_values(table, feature), table->rows) : 1;
        count += floors[feature] > 0;
    }
    if (count < least)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the %s transform needs at least %zu of the features to be numbers%s; "
                       "leave --transform out",
                       NAMES[kind], least, logarithms ? " that are never negative" : "");
    return kind != EW_TRANSFORM_CPM || ew_settle_counts(problem, transformation)
               ? EW_OK
               : EW_FAIL_MEMORY(error);
}

ew_status ew_settle_transformation(const ew_table *table, const ew_select_options *options,
                                   ew_arena *arena, ew_transformation *transformation,
                                   ew_error *error) {
    *transformation = (ew_transformation){.kind = options->transform};
    if (!ew_transform_name(options->transform))
        return EW_FAIL(error, EW_BAD_INPUT, "the transform is none of ew_transform");
    if (options->transform == EW_TRANSFORM_AUTO)
        transformation->kind = ew_holds_counts(table) ? EW_TRANSFORM_CPM : EW_TRANSFORM_NONE;
    if (transformation->kind == EW_TRANSFORM_NONE)
        return EW_OK;
    ew_problem problem;
    ew_status status = ew_problem_init(&problem, table, &options->fitness, 0, error);
    if (status == EW_OK)
        status = settle(&problem, arena, transformation, error);
    ew_problem_free(&problem);
    return status;
}

/* The transformed columns, and what each row's values in them add up to. */
typedef struct whole_rows {
    const ew_table *table;
    uint32_t *columns;
    size_t count;
    double *sums, *counts, *squares; /* the last are about the mean */
} whole_rows;

static void sum_rows(const whole_rows *all, bool with_squares) {
    size_t rows = all->table->rows;
    for (size_t i = 0; i < all->count; i++) {
        const float *column = ew_feature_values(all->table, all->columns[i]);
        for (size_t row = 0; row < rows; row++) {
            all->sums[row] += isnan(column[row]) ? 0 : column[row];
            all->counts[row] += !isnan(column[row]);
        }
    }
    for (size_t i = 0; with_squares && i < all->count; i++) {
        const float *column = ew_feature_values(all->table, all->columns[i]);
        for (size_t row = 0; row < rows; row++) {
            double offset = column[row] - all->sums[row] / all->counts[row];
            all->squares[row] += isnan(offset) ? 0 : offset * offset;
        }
    }
}

static void take_logarithms(float *values, size_t rows, float floor) {
    for (size_t row = 0; row < rows; row++) {
        float logarithm = ew_rough_logarithm(values[row] > floor ? values[row] : floor);
        values[row] = isnan(values[row]) ? values[row] : BITS_A_NAT * logarithm;
    }
}

/* A row without any count says nothing, so it becomes gaps. */
static void count_per_million(const ew_transformation *transformation, const whole_rows *all,
                              size_t place, float *values) {
    for (size_t row = 0; row < all->table->rows; row++) {
        double count = transformation->gaps_are_zeros && isnan(values[row]) ? 0 : values[row];
        double depth = all->sums[row], most = transformation->most_depth;
        if (most > 0 && depth > most) {
            count = ew_thin_count(count, most / depth, place, depth);
            depth = most;
        }
        values[row] = depth > 0 ? (float)(count / depth * 1e6 + transformation->prior) : NAN;
    }
    take_logarithms(values, all->table->rows, FLT_MIN);
}

static void standardise_rows(const whole_rows *all, float *values) {
    for (size_t row = 0; row < all->table->rows; row++) {
        double offset = values[row] - all->sums[row] / all->counts[row];
        double variance = all->squares[row] / (all->counts[row] - 1);
        values[row] = (float)(variance > 0 ? offset / sqrt(variance) : offset);
    }
}

/* Savitzky and Golay's second derivative. At the ends, the window stays inside the row. */
static void differentiate(const whole_rows *all, size_t place, float *values) {
    size_t half = ew_min(HALF_WINDOW, (all->count - 1) / 2), width = 2 * half + 1;
    size_t first = ew_min(place - ew_min(place, half), all->count - width);
    double weights[2 * HALF_WINDOW + 1], squares = 0;
    for (size_t i = 0; i < width; i++) {
        double offset = (double)i - (double)half;
        weights[i] = 3 * offset * offset - (double)(half * (half + 1));
        squares += weights[i] * weights[i];
    }
    for (size_t row = 0; row < all->table->rows; row++) {
        double sum = 0;
        for (size_t i = 0; i < width; i++)
            sum += weights[i] * ew_feature_values(all->table, all->columns[first + i])[row];
        sum *= 6 / squares;
        values[row] = fabs(sum) <= FLT_MAX ? (float)sum : NAN;
    }
}

bool ew_transform_features(const ew_transformation *transformation, const ew_table *table,
                           ew_feature_list list, float *values) {
    ew_arena memory = {0};
    ew_transform kind = transformation->kind;
    whole_rows all = {.table = table,
                      .columns = ew_arena_allocate(&memory, table->features, sizeof(uint32_t)),
                      .sums = ew_arena_allocate(&memory, table->rows, sizeof(double)),
                      .counts = ew_arena_allocate(&memory, table->rows, sizeof(double)),
                      .squares = ew_arena_allocate(&memory, table->rows, sizeof(double))};
    bool ready = all.columns && all.sums && all.counts && all.squares;
    for (uint32_t feature = 0; ready && feature < table->features; feature++)
        if (ew_transforms(transformation, feature))
            all.columns[all.count++] = feature;
    if (ready && (kind == EW_TRANSFORM_CPM || kind == EW_TRANSFORM_SNV))
        sum_rows(&all, kind == EW_TRANSFORM_SNV);
    for (size_t i = 0, place = 0; ready && i < list.count; i++, values += table->rows) {
        size_t feature = list.features ? list.features[i] : i;
        memcpy(values, ew_feature_values(table, feature), table->rows * sizeof *values);
        if (!ew_transforms(transformation, feature))
            continue;
        while (all.columns[place] < feature)
            place++;
        if (kind == EW_TRANSFORM_LOG)
            take_logarithms(values, table->rows, transformation->floors[feature]);
        else if (kind == EW_TRANSFORM_CPM)
            count_per_million(transformation, &all, place, values);
        else if (kind == EW_TRANSFORM_SNV)
            standardise_rows(&all, values);
        else
            differentiate(&all, place, values);
    }
    ew_arena_free(&memory);
    return ready;
}
