/* Finds a column that is no knob, and yet sets time or power, such as a batch size. Rows that
 * differ in it would be averaged as repeats. */
#ifndef EW_CLI_PLAN_OTHER_COLUMNS_H
#define EW_CLI_PLAN_OTHER_COLUMNS_H

#include "base/string_set.h"
#include "evowatt/plan.h"

/* Start from zero, but for `index`. */
typedef struct other_column {
    uint32_t index; /* in the file */
    ew_string_set values;
    uint8_t *levels; /* of each row; no longer kept once the values are too many for a setting */
    size_t capacity;
} other_column;

/* False without memory. */
bool add_cell(other_column *column, size_t row, const char *cell);
void free_other_column(other_column *column);

/* Sets `found` to the first such column, or to NULL. */
ew_status find_hidden_knob(const ew_samples *samples, const other_column *columns, size_t count,
                           const other_column **found, ew_error *error);

#endif
