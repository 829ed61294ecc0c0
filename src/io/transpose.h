#ifndef EW_IO_TRANSPOSE_H
#define EW_IO_TRANSPOSE_H

#include <stddef.h>

#include "table/cell.h"

/* The cells that ew_transpose needs the array to have room for: a little over rows * columns. */
size_t ew_transpose_room(size_t rows, size_t columns);

/* Reorders cells from row by row to column by column, in place. It borrows at most an eighth of
   their size, and gives false, with nothing changed, if that is not to be had. */
bool ew_transpose(ew_cell *cells, size_t rows, size_t columns);

/* Copies cells that lie row by row into columns that start `stride` apart. */
void ew_transpose_into(const ew_cell *from, size_t rows, size_t columns, ew_cell *to,
                       size_t stride);

#endif
