/* Finds a column that is no knob, and yet sets time or power, such as a batch size. Rows that
 * differ in it would be averaged as repeats. */
#ifndef EW_IO_SAMPLES_OTHER_COLUMNS_H
#define EW_IO_SAMPLES_OTHER_COLUMNS_H

#include "base/string_set.h"
#include "evowatt/plan.h"

/* Start from zero, but for `index`. */
typedef struct ew_other_column {
    uint32_t index; /* in the file */
    ew_string_set values;
    uint8_t *levels; /* of each row; no longer kept once the values are too many for a setting */
    size_t capacity;
} ew_other_column;

/* False without memory. */
bool ew_other_column_add(ew_other_column *column, size_t row, const char *cell);
void ew_other_column_free(ew_other_column *column);

/* Sets `found` to the first such column, or to NULL. */
ew_status ew_find_hidden_knob(const ew_samples *samples, const ew_other_column *columns,
                              size_t count, const ew_other_column **found, ew_error *error);

#endif
