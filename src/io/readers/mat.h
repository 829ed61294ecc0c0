/* The parts of the reader for MATLAB files. */
#ifndef EW_IO_READERS_MAT_H
#define EW_IO_READERS_MAT_H

#include <matio.h>

#include "io/readers/reader.h"

/* Opens the file, or a temporary copy of a pipe or gzip file, since matio must seek. */
ew_status ew_mat_open(ew_input *input, const char *path, mat_t **file, ew_error *error);

/* Whether a variable is a real matrix, full or sparse. */
bool ew_mat_is_numeric(const matvar_t *variable);
/* The count of labels in a vector of numbers or cells, or in a matrix of characters; else 0. */
size_t ew_mat_label_count(const matvar_t *variable);

/* These take what Mat_VarReadInfo gave, and fill cells in MATLAB's order, column by column. */
ew_status ew_mat_read_matrix(mat_t *file, matvar_t *variable, ew_sheet *sheet, ew_error *error);
ew_status ew_mat_read_labels(mat_t *file, matvar_t *variable, ew_sheet *sheet, ew_cell *cells,
                             ew_error *error);
/* Reads one column of a matrix again, or one row, with all its digits. */
ew_status ew_mat_read_exact(mat_t *file, matvar_t *variable, size_t index, bool is_row,
                            ew_sheet *sheet, ew_cell *cells, ew_error *error);

ew_status ew_mat_fail_damaged(const ew_shown *name, ew_error *error);

#endif
