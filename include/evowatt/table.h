/* The data that a selection works on. */
#ifndef EVOWATT_TABLE_H
#define EVOWATT_TABLE_H

#include <stddef.h>
#include <stdint.h>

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
    /* NULL, or one a row, never NaN: a class coded from 0, or the number to predict. */
    const double *target;
    /* The count of classes; 0 when the target is a number or absent. */
    uint32_t classes;
    /* NULL, or one a row, below `rows`. No fold and no neighbour crosses a group. */
    const uint32_t *groups;
} ew_table;

#endif
