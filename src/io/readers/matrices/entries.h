/* The cells of a sparse matrix, on their way into a sheet. */
#ifndef EW_IO_READERS_MATRICES_ENTRIES_H
#define EW_IO_READERS_MATRICES_ENTRIES_H

#include "io/sheet.h"

/* In any order; those of one place add up. All zero is empty. */
typedef struct ew_entries {
    size_t count, capacity;
    uint32_t *rows, *columns;
    ew_cell *values;
    /* A CSR or CSC matrix sets one of these, to where each row or column starts and the last ends.
     * It is freed with the rest, and stands for `rows` or `columns`, which stay unwritten. */
    size_t *row_starts, *column_starts;
} ew_entries;

/* Makes room for that many in all, or refuses them for the memory. */
ew_status ew_entries_reserve(ew_entries *entries, const ew_sheet *sheet, size_t count,
                             ew_error *error);
void ew_entries_free(ew_entries *entries);

/* Makes them the cells of a sheet that has its rows and its header, and within which they must lie.
 * It stays sparse if it is large and mostly 0. */
ew_status ew_entries_store(ew_entries *entries, ew_sheet *sheet, ew_error *error);

#endif
