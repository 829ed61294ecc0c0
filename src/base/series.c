#include "base/series.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static bool grow(ew_series *series) {
    size_t capacity = ew_min(series->most_rows, 2 * series->capacity + 64);
    double *grown = capacity > series->capacity
                        ? realloc(series->numbers, capacity * series->width * sizeof *grown)
                        : NULL;
    if (grown) {
        series->numbers = grown;
        series->capacity = capacity;
    }
    return grown;
}

static void thin(ew_series *series) {
    series->count /= 2;
    for (size_t i = 0; i < series->count; i++)
        memcpy(ew_series_row(series, i), ew_series_row(series, 2 * i + 1),
               series->width * sizeof(double));
    series->spacing =
        fmax(series->spacing, *ew_series_row(series, series->count - 1) / (double)series->count);
}

void ew_series_offer(ew_series *series, const double *row, bool last) {
    double latest = series->count ? *ew_series_row(series, series->count - 1) : 0;
    if (!last && *row - latest < series->spacing)
        return;
    /* A very short step would show the sensors' ticks and not the power. */
    if (last && series->count &&
        *row - latest < fmax(series->spacing, latest / (double)series->count / 2))
        series->count--;
    if (series->count == series->capacity && !grow(series)) {
        if (series->count < 2)
            return;
        thin(series);
    }
    memcpy(ew_series_row(series, series->count++), row, series->width * sizeof *row);
}

void ew_series_free(ew_series *series) {
    free(series->numbers);
    *series = (ew_series){0};
}
