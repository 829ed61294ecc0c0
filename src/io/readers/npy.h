/* The header of NumPy's .npy format, versions 1 to 3. */
#ifndef EW_IO_READERS_NPY_H
#define EW_IO_READERS_NPY_H

#include "io/input.h"

#define EW_NPY_SIGNATURE "\x93NUMPY"

typedef struct ew_npy_header {
    char kind; /* f, i, u, b; S or U for strings */
    size_t item_size;
    bool swapped; /* the byte order is not this machine's */
    bool by_columns;
    size_t rows, columns;
} ew_npy_header;

/* Leaves the input at the first value. */
ew_status ew_npy_read_header(ew_input *input, ew_npy_header *header, ew_error *error);

ew_status ew_npy_fail_truncated(const ew_input *input, ew_error *error);

#endif
