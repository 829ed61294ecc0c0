/* Running totals over time, in bounded memory. A row's first number is its second. When the series
 * is full, every other row goes, and later rows are kept that much further apart. */
#ifndef EW_BASE_SERIES_H
#define EW_BASE_SERIES_H

#include <stdbool.h>
#include <stddef.h>

/* Set the first three members, and zero the rest. */
typedef struct ew_series {
    size_t width, most_rows; /* at least 1 and 2 */
    double spacing;          /* the least seconds between rows */
    size_t count, capacity;
    double *numbers;
} ew_series;

/* Keeps a copy of the row if it is due. The `last` is always due, and replaces one just before it.
 * Without memory, the series only gets coarser. */
void ew_series_offer(ew_series *series, const double *row, bool last);
void ew_series_free(ew_series *series);

static inline double *ew_series_row(const ew_series *series, size_t row) {
    return series->numbers + row * series->width;
}

#endif
