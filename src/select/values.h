/* Reads the values of a table, which may be dense or sparse. */
#ifndef EW_SELECT_VALUES_H
#define EW_SELECT_VALUES_H

#include <stdbool.h>

#include "evowatt/table.h"

/* Rows of the table. Whoever makes a list frees `rows`. */
typedef struct ew_row_list {
    uint32_t *rows;
    uint32_t count;
} ew_row_list;

/* What a transform made of a sparse feature's zeros. */
typedef struct ew_zero {
    float value;
    uint32_t has_gaps; /* 0 or 1: in the blank rows they are gaps instead */
} ew_zero;

typedef struct ew_zeros {
    ew_zero *features;
    ew_row_list blank_rows; /* ascending */
} ew_zeros;

/* The values that a table holds for one feature. */
typedef struct ew_stored {
    const float *values;
    const uint32_t *rows; /* NULL if the table is dense */
    size_t count;
    float rest;       /* the value of all other rows, */
    ew_row_list gaps; /* but for those among these */
} ew_stored;

/* Of a caller's table, before anything else reads it. */
ew_status ew_check_layout(const ew_table *table, ew_error *error);

static inline size_t ew_count_stored(const ew_table *table) {
    return table->starts ? table->starts[table->features] : table->rows * table->features;
}

/* Only for a dense table, as that of the confounders always is. */
static inline const float *ew_dense_values(const ew_table *table, size_t feature) {
    return table->values + feature * table->rows;
}

ew_stored ew_stored_values(const ew_table *table, size_t feature);

static inline size_t ew_stored_row(ew_stored stored, size_t place) {
    return stored.rows ? stored.rows[place] : place;
}

/* One for each row. `room` has space for them, and is used if the table is sparse. */
const float *ew_feature_values(const ew_table *table, size_t feature, float *room);

/* Writes one for each listed row. */
void ew_gather_values(const ew_table *table, size_t feature, ew_row_list list, float *values);

/* It searches a sparse table, so it is not for loops over all cells. */
float ew_feature_value(const ew_table *table, size_t feature, size_t row);

/* 0, unless the table is large and mostly zeros: then about its bytes when sparse. It is the same
 * however the table is held, so results may depend on it. */
size_t ew_find_sparse_bytes(const ew_table *table);

#endif
