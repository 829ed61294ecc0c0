#include "select/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "table/raw.h"

/* A search for one row takes about as long as writing this many out. */
enum { ROWS_A_SEARCH = 256 };
enum { LARGE_CELLS = 1 << 26, SAMPLED_FEATURES = 256, FILL_LANES = 16 };

ew_status ew_check_layout(const ew_table *table, ew_error *error) {
    if (table->rows > INT32_MAX || table->features > INT32_MAX)
        return EW_FAIL(error, EW_BAD_INPUT, "a table may have at most %d rows and features",
                       INT32_MAX);
    if (table->zeros)
        return EW_FAIL(error, EW_BAD_INPUT, "a table's `zeros` must be NULL");
    if (table->confounders && table->confounders->starts)
        return EW_FAIL(error, EW_BAD_INPUT, "the table of confounders must be dense");
    return ew_check_sparse("the table", table, error);
}

ew_stored ew_stored_values(const ew_table *table, size_t feature) {
    if (!table->starts)
        return (ew_stored){.values = ew_dense_values(table, feature), .count = table->rows};
    size_t first = table->starts[feature];
    ew_zero zero = table->zeros ? table->zeros->features[feature] : (ew_zero){0};
    return (ew_stored){table->values + first, table->value_rows + first,
                       table->starts[feature + 1] - first, zero.value,
                       zero.has_gaps ? table->zeros->blank_rows : (ew_row_list){0}};
}

static void fill(float *values, size_t count, float value) {
    size_t done = 0;
    for (; done + FILL_LANES <= count; done += FILL_LANES)
        for (size_t lane = 0; lane < FILL_LANES; lane++)
            values[done + lane] = value;
    for (; done < count; done++)
        values[done] = value;
}

const float *ew_feature_values(const ew_table *table, size_t feature, float *room) {
    ew_stored stored = ew_stored_values(table, feature);
    if (!stored.rows)
        return stored.values;
    fill(room, table->rows, stored.rest);
    for (size_t i = 0; i < stored.gaps.count; i++)
        room[stored.gaps.rows[i]] = NAN;
    for (size_t i = 0; i < stored.count; i++)
        room[stored.rows[i]] = stored.values[i];
    return room;
}

void ew_table_read_feature(const ew_table *table, size_t feature, float *values) {
    const float *column = ew_feature_values(table, feature, values);
    if (column != values)
        memcpy(values, column, table->rows * sizeof *values);
}

static const uint32_t *find_row(const uint32_t *rows, size_t count, uint32_t row) {
    return count ? bsearch(&row, rows, count, sizeof row, ew_compare_indices) : NULL;
}

float ew_feature_value(const ew_table *table, size_t feature, size_t row) {
    ew_stored stored = ew_stored_values(table, feature);
    if (!stored.rows)
        return stored.values[row];
    const uint32_t *found = find_row(stored.rows, stored.count, (uint32_t)row);
    if (found)
        return stored.values[found - stored.rows];
    return find_row(stored.gaps.rows, stored.gaps.count, (uint32_t)row) ? NAN : stored.rest;
}

/* Searching also serves when there is no memory to write the column out, so this cannot fail. */
void ew_gather_values(const ew_table *table, size_t feature, ew_row_list list, float *values) {
    bool many = table->starts && (size_t)list.count * ROWS_A_SEARCH > table->rows;
    float *room = many ? malloc(table->rows * sizeof *room) : NULL;
    if (table->starts && !room) {
        for (size_t i = 0; i < list.count; i++)
            values[i] = ew_feature_value(table, feature, list.rows[i]);
        return;
    }
    const float *column =
        room ? ew_feature_values(table, feature, room) : ew_dense_values(table, feature);
#pragma GCC unroll 4
    for (size_t i = 0; i < list.count; i++)
        values[i] = column[list.rows[i]];
    free(room);
}

/* A transform leaves zeros as a feature's least value. */
static size_t count_other_than_zeros(const ew_table *table, size_t feature) {
    ew_stored stored = ew_stored_values(table, feature);
    size_t rest = table->rows - stored.count, above = 0, nonzero = 0;
    for (size_t i = 0; i < stored.gaps.count; i++)
        rest -= !find_row(stored.rows, stored.count, stored.gaps.rows[i]);
    float least = rest ? stored.rest : INFINITY;
    for (size_t i = 0; i < stored.count; i++)
        least = stored.values[i] < least ? stored.values[i] : least;
    for (size_t i = 0; i < stored.count; i++) {
        above += stored.values[i] > least;
        nonzero += fabsf(stored.values[i]) > 0;
    }
    return ew_min(above + (stored.rest > least ? rest : 0),
                  nonzero + (stored.rest != 0 ? rest : 0));
}

size_t ew_find_sparse_bytes(const ew_table *table) {
    size_t cells = table->rows * table->features, count = 0;
    if (cells <= LARGE_CELLS)
        return 0;
    size_t step = ew_divide_up(table->features, SAMPLED_FEATURES);
    for (size_t feature = 0; feature < table->features; feature += step)
        count += count_other_than_zeros(table, feature);
    count = ew_max(1, count / ew_divide_up(table->features, step)) * table->features;
    return 2 * count < cells ? count * (sizeof(float) + sizeof(uint32_t)) : 0;
}
