#include "select/prepare/transform.h"

#include <float.h>
#include <stdlib.h>
#include <strings.h>

#include "base/array.h"
#include "base/error.h"
#include "base/limits.h"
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
static float find_floor(ew_stored stored) {
    float least = FLT_MAX;
    for (const float *value = stored.values; value < stored.values + stored.count; value++) {
        if (*value < 0)
            return 0;
        least = *value > 0 && *value < least ? *value : least;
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
            floors[feature] = logarithms ? find_floor(ew_stored_values(table, feature)) : 1;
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
    ew_status status = ew_problem_init(&problem, table, NULL, &options->fitness, 0, error);
    if (status == EW_OK)
        status = settle(&problem, arena, transformation, error);
    ew_problem_free(&problem);
    return status;
}

/* The transformed columns, and what each row's values in them add up to. */
typedef struct whole_rows {
    const ew_transformation *transformation;
    const ew_table *table;
    uint32_t *columns;
    size_t count;
    double *sums, *counts, *squares; /* the last are about the mean */
    float *room;                     /* for a column */
    ew_arena memory;
} whole_rows;

static void find_spreads(const whole_rows *all) {
    size_t rows = all->table->rows;
    for (size_t i = 0; i < all->count; i++) {
        const float *column = ew_feature_values(all->table, all->columns[i], all->room);
        for (size_t row = 0; row < rows; row++)
            all->counts[row] += !isnan(column[row]);
    }
    for (size_t i = 0; i < all->count; i++) {
        const float *column = ew_feature_values(all->table, all->columns[i], all->room);
        for (size_t row = 0; row < rows; row++) {
            double offset = column[row] - all->sums[row] / all->counts[row];
            all->squares[row] += isnan(offset) ? 0 : offset * offset;
        }
    }
}

/* Free its memory even when this fails. */
static bool sum_rows(whole_rows *all, const ew_transformation *transformation,
                     const ew_table *table) {
    ew_transform kind = transformation->kind;
    *all = (whole_rows){.transformation = transformation, .table = table};
    all->columns = ew_arena_allocate(&all->memory, table->features, sizeof(uint32_t));
    all->sums = ew_arena_allocate(&all->memory, 3 * table->rows, sizeof(double));
    all->room = ew_floats(&all->memory, table->rows);
    if (!all->columns || !all->sums || !all->room)
        return false;
    all->counts = all->sums + table->rows;
    all->squares = all->counts + table->rows;
    for (uint32_t feature = 0; feature < table->features; feature++)
        if (ew_transforms(transformation, feature))
            all->columns[all->count++] = feature;
    for (size_t i = 0; (kind == EW_TRANSFORM_CPM || kind == EW_TRANSFORM_SNV) && i < all->count;
         i++)
        ew_add_counts(ew_stored_values(table, all->columns[i]), all->sums);
    if (kind == EW_TRANSFORM_SNV)
        find_spreads(all);
    return true;
}

static void take_logarithms(float *values, size_t rows, float floor) {
    for (size_t row = 0; row < rows; row++) {
        float logarithm = ew_rough_logarithm(values[row] > floor ? values[row] : floor);
        values[row] = isnan(values[row]) ? values[row] : BITS_A_NAT * logarithm;
    }
}

/* A row without any count says nothing, so it becomes gaps. */
static void count_per_million(const whole_rows *all, size_t place, ew_stored stored,
                              float *values) {
    const ew_transformation *transformation = all->transformation;
    for (size_t i = 0; i < stored.count; i++) {
        double count = transformation->gaps_are_zeros && isnan(values[i]) ? 0 : values[i];
        double depth = all->sums[ew_stored_row(stored, i)], most = transformation->most_depth;
        if (most > 0 && depth > most) {
            count = ew_thin_count(count, most / depth, place, depth);
            depth = most;
        }
        values[i] = depth > 0 ? (float)(count / depth * 1e6 + transformation->prior) : NAN;
    }
    take_logarithms(values, stored.count, FLT_MIN);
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
    size_t rows = all->table->rows;
    double *sums = memset(all->sums, 0, rows * sizeof *sums);
    for (size_t i = 0; i < width; i++) {
        const float *column = ew_feature_values(all->table, all->columns[first + i], all->room);
        for (size_t row = 0; row < rows; row++)
            sums[row] += weights[i] * column[row];
    }
    for (size_t row = 0; row < rows; row++) {
        double sum = sums[row] * (6 / squares);
        values[row] = fabs(sum) <= FLT_MAX ? (float)sum : NAN;
    }
}

/* In place. `stored` says which rows the values are of; the last two kinds need all. */
static void transform_values(const whole_rows *all, uint32_t feature, ew_stored stored,
                             float *values) {
    const uint32_t *found =
        bsearch(&feature, all->columns, all->count, sizeof feature, ew_compare_indices);
    ew_transform kind = all->transformation->kind;
    if (!found)
        return;
    if (kind == EW_TRANSFORM_LOG)
        take_logarithms(values, stored.count, all->transformation->floors[feature]);
    else if (kind == EW_TRANSFORM_CPM)
        count_per_million(all, (size_t)(found - all->columns), stored, values);
    else if (kind == EW_TRANSFORM_SNV)
        standardise_rows(all, values);
    else
        differentiate(all, (size_t)(found - all->columns), values);
}

bool ew_transform_features(const ew_transformation *transformation, const ew_table *table,
                           ew_feature_list list, float *values) {
    whole_rows all;
    bool ready = sum_rows(&all, transformation, table);
    for (uint32_t i = 0; ready && i < list.count; i++, values += table->rows) {
        uint32_t feature = list.features ? list.features[i] : i;
        ew_table_read_feature(table, feature, values);
        transform_values(&all, feature, (ew_stored){.count = table->rows}, values);
    }
    ew_arena_free(&all.memory);
    return ready;
}

/* A logarithm makes one value of a feature's zeros. NULL without memory. */
static const ew_zeros *transform_zeros(const whole_rows *all, ew_arena *arena) {
    const ew_transformation *transformation = all->transformation;
    const ew_table *table = all->table;
    bool counts = transformation->kind == EW_TRANSFORM_CPM;
    ew_zeros *zeros = ew_arena_allocate(arena, 1, sizeof *zeros);
    ew_zero *features = ew_arena_allocate(arena, table->features, sizeof *features);
    ew_row_list blank = {ew_arena_allocate(arena, table->rows, sizeof(uint32_t)), 0};
    if (!zeros || !features || !blank.rows)
        return NULL;
    for (uint32_t row = 0; counts && row < table->rows; row++)
        if (!(all->sums[row] > 0))
            blank.rows[blank.count++] = row;
    for (size_t i = 0; i < all->count; i++) {
        ew_zero *own = &features[all->columns[i]];
        *own = (ew_zero){counts ? (float)transformation->prior : 0, counts};
        take_logarithms(&own->value, 1, counts ? FLT_MIN : transformation->floors[all->columns[i]]);
    }
    *zeros = (ew_zeros){features, blank};
    return zeros;
}

/* The result shares the table's starts and rows. */
static bool transform_stored(const ew_transformation *transformation, const ew_table *table,
                             float *values, ew_arena *arena, ew_table *result) {
    whole_rows all;
    bool ready =
        sum_rows(&all, transformation, table) && (result->zeros = transform_zeros(&all, arena));
    for (uint32_t feature = 0; ready && feature < table->features; feature++) {
        ew_stored stored = ew_stored_values(table, feature);
        memcpy(values, stored.values, stored.count * sizeof *values);
        transform_values(&all, feature, stored, values);
        values += stored.count;
    }
    ew_arena_free(&all.memory);
    return ready;
}

ew_status ew_transform_table(const ew_transformation *transformation, const ew_table *table,
                             ew_arena *arena, ew_table *result, ew_error *error) {
    ew_transform kind = transformation->kind;
    *result = *table;
    if (kind != EW_TRANSFORM_LOG && kind != EW_TRANSFORM_CPM) {
        result->starts = NULL;
        result->value_rows = NULL;
    }
    size_t count = ew_count_stored(result), megabytes = count / ((1 << 20) / sizeof(float));
    if (table->starts && !result->starts && megabytes > ew_allowed_memory() >> 20)
        return EW_FAIL(error, EW_NO_MEMORY,
                       "the %s transform makes this sparse table dense, which needs %zu MB, more "
                       "than there is; leave --transform out, or use fewer rows or columns",
                       NAMES[kind], megabytes);
    float *values = ew_arena_allocate(arena, count, sizeof *values);
    result->values = values;
    bool done =
        values &&
        (result->starts ? transform_stored(transformation, table, values, arena, result)
                        : ew_transform_features(transformation, table,
                                                (ew_feature_list){NULL, table->features}, values));
    return done ? EW_OK : EW_FAIL_MEMORY(error);
}
