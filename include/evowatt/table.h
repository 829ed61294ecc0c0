/* The data that a selection works on. */
#ifndef EVOWATT_TABLE_H
#define EVOWATT_TABLE_H

#include <stddef.h>
#include <stdint.h>

#include "evowatt/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The most categories in one text feature: each adds a dimension to every distance. */
#define EW_MAX_LEVELS 256

/* A view of the caller's arrays, which must stay unchanged during a call. */
typedef struct ew_table {
    size_t rows;
    size_t features;
    /* Feature by feature: values[feature * rows + row]. NaN is missing; infinities are refused. */
    const float *values;
    /* NULL, or one a feature: 0 for a number, else its count of categories, coded from 0. */
    const uint32_t *levels;
    /* NULL, or one a row, never NaN: a class coded from 0, the number to predict, or with `events`
     * the time. */
    const double *target;
    /* The count of classes; 0 when the target is a number or absent. */
    uint32_t classes;
    /* NULL, or one a row, below `rows`. A group's rows stay in one fold, and are never each other's
     * nearest neighbours. */
    const uint32_t *groups;
    /* NULL, or a table of the same rows whose features, such as batch, site or age, have their
     * effects removed from every feature. It must be dense, and only its values and levels are
     * read. */
    const struct ew_table *confounders;
    /* NULL, or the table is sparse, as SciPy's CSC matrices are. A feature then has the values from
     * values[starts[feature]] up to values[starts[feature + 1]], in the ascending rows that
     * `value_rows` has at those places, and 0 in all other rows. The first start is 0. Results are
     * those of the same table held dense, bit for bit. */
    const size_t *starts;
    const uint32_t *value_rows;
    const struct ew_zeros *zeros; /* NULL, except in a table that the library has transformed */
    /* NULL, or the task is survival. One a row: 1 if the event happened at the time in `target`,
     * and 0 if the row was censored then. Times are not negative, and `classes` is 0. */
    const uint8_t *events;
    /* NULL, or how the user named the events. The frozen model keeps it, for reading new tables. */
    const char *event_name;
    EW_RESERVED(5);
} ew_table;

/* Writes a feature's value in every row, whether the table is dense or sparse. */
EW_API void ew_table_read_feature(const ew_table *table, size_t feature, float *values);

/* Features that are chosen together, such as the bands of an EEG channel. Group i is
 * features[starts[i]] up to features[starts[i + 1]]. Groups may overlap, and a feature in none is
 * never chosen. With a count of 0, each feature is a group of its own, under its own number. */
typedef struct ew_feature_groups {
    size_t count;
    const size_t *starts;
    const uint32_t *features;
} ew_feature_groups;

#ifdef __cplusplus
}
#endif
#endif
