/* What the readers of binary arrays share. */
#ifndef EW_IO_READERS_MATRIX_H
#define EW_IO_READERS_MATRIX_H

#include "io/sheet.h"

/* Sizes the sheet for an array of this shape and numbers its columns. *swapped says that the
   array's rows are the sheet's columns. */
ew_status ew_matrix_start(ew_sheet *sheet, size_t rows, size_t columns, bool *swapped,
                          ew_error *error);

/* Call it on floats from a file: it makes missing cells of listed codes and of every NaN, whose
   payload would otherwise pass for a text. */
void ew_matrix_mark_missing(const ew_sheet *sheet, ew_cell *cells, size_t count);

/* A cell that keeps all the digits of a 64-bit integer, which a double would not. */
ew_status ew_matrix_integer_cell(ew_sheet *sheet, uint64_t bits, bool is_signed, ew_cell *cell,
                                 ew_error *error);

/* A cell from a string in an encoding that iconv knows, padded with NULs or spaces. */
ew_status ew_matrix_wide_text_cell(ew_sheet *sheet, ew_text bytes, const char *encoding,
                                   ew_cell *cell, ew_error *error);

#endif
