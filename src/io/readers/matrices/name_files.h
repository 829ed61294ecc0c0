/* The two files that name the features and the samples of a Matrix Market file. */
#ifndef EW_IO_READERS_MATRICES_NAME_FILES_H
#define EW_IO_READERS_MATRICES_NAME_FILES_H

#include "io/sheet.h"

/* Gives the sheet its rows, its header and the names of its samples, for a matrix of this shape at
 * `path`. *swapped says that the matrix has a feature a row. */
ew_status ew_read_name_files(const char *path, size_t rows, size_t columns, ew_sheet *sheet,
                             bool *swapped, ew_error *error);

#endif
