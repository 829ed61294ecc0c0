/* Shows a caller's ew_raw_table as a grid. */
#ifndef EW_TABLE_RAW_H
#define EW_TABLE_RAW_H

#include "base/arena.h"
#include "evowatt/columns.h"
#include "table/column.h"

/* It points into itself, so it must not move. */
typedef struct ew_raw_grid {
    ew_grid grid;
    ew_sparse_places places;
    ew_string_set names; /* borrowed bytes, and never searched */
    ew_string_set texts;
    ew_arena memory;
} ew_raw_grid;

/* Checks the starts and rows of a sparse table; a dense one passes. `name` is for messages. */
ew_status ew_check_sparse(const char *name, const ew_table *table, ew_error *error);

/* `raw` may be NULL. Close the grid even when this fails. */
ew_status ew_raw_grid_open(ew_raw_grid *own, const ew_raw_table *raw, ew_error *error);
void ew_raw_grid_close(ew_raw_grid *own);

#endif
