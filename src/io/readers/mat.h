/* The parts of the reader for MATLAB files. */
#ifndef EW_IO_READERS_MAT_H
#define EW_IO_READERS_MAT_H

#include <matio.h>

#include "io/readers/on_demand.h"
#include "io/readers/reader.h"

#define EW_MATIO_SYMBOLS(X)                                                                        \
    X(Mat_Close)                                                                                   \
    X(Mat_GetVersion)                                                                              \
    X(Mat_LogInitFunc)                                                                             \
    X(Mat_Open)                                                                                    \
    X(Mat_SizeOf)                                                                                  \
    X(Mat_VarFree)                                                                                 \
    X(Mat_VarGetCell)                                                                              \
    X(Mat_VarReadData)                                                                             \
    X(Mat_VarReadDataAll)                                                                          \
    X(Mat_VarReadDataLinear)                                                                       \
    X(Mat_VarReadNextInfo)

typedef struct ew_mat {
    struct {
        EW_MATIO_SYMBOLS(EW_SYMBOL_POINTER)
    } api;
    mat_t *file;
    enum mat_ft version;
} ew_mat;

/* Opens the file, or a temporary copy of a pipe or gzip file, since matio must seek. */
ew_status ew_mat_open(ew_input *input, const char *path, ew_mat *mat, ew_error *error);

/* Whether a variable is a real matrix, full or sparse. */
bool ew_mat_is_numeric(const matvar_t *variable);
/* The count of labels in a vector of numbers or cells, or in a matrix of characters; else 0. */
size_t ew_mat_label_count(const matvar_t *variable);

/* These take what Mat_VarReadInfo gave, and fill cells in MATLAB's order, column by column. */
ew_status ew_mat_read_matrix(const ew_mat *mat, matvar_t *variable, ew_sheet *sheet,
                             ew_error *error);
ew_status ew_mat_read_labels(const ew_mat *mat, matvar_t *variable, ew_sheet *sheet, ew_cell *cells,
                             ew_error *error);
/* Reads one column of a matrix again, or one row, with all its digits. */
ew_status ew_mat_read_exact(const ew_mat *mat, matvar_t *variable, size_t index, bool is_row,
                            ew_sheet *sheet, ew_cell *cells, ew_error *error);

ew_status ew_mat_fail_damaged(const ew_shown *name, ew_error *error);

#endif
