/* Reads the arrays and attributes of an HDF5 file. What is opened or allocated here lasts until the
 * file is closed. */
#ifndef EW_IO_READERS_MATRICES_HDF5_OBJECTS_H
#define EW_IO_READERS_MATRICES_HDF5_OBJECTS_H

#include <hdf5.h>

#include "base/arena.h"
#include "io/input.h"

typedef struct ew_hdf5 {
    const char *name;
    hid_t file;
    ew_arena memory;
} ew_hdf5;

/* A dataset or an attribute. */
typedef struct ew_hdf5_array {
    size_t count;
    const char **texts; /* NULL unless it holds strings */
    double *numbers;
    bool is_boolean;
} ew_hdf5_array;

/* Close the file even when this fails. */
ew_status ew_hdf5_open(ew_hdf5 *file, ew_input *input, const char *path, ew_error *error);
void ew_hdf5_close(ew_hdf5 *file);

/* A group or a dataset in the file itself; negative if there is none, or `parent` is negative. */
hid_t ew_hdf5_child(hid_t parent, const char *name);
/* The count of a dataset's dimensions, of which the first two are written; 0 for anything else. */
int ew_hdf5_shape(hid_t object, size_t sizes[2]);

/* Reads the whole dataset as `type` into `values`, which must have room. */
ew_status ew_hdf5_read(const ew_hdf5 *file, hid_t object, hid_t type, void *values,
                       ew_error *error);
/* Some rows of a matrix. A band of this height has `least` or more, and splits no compressed chunk.
 */
size_t ew_hdf5_band_height(hid_t matrix, size_t least);
ew_status ew_hdf5_read_rows(const ew_hdf5 *file, hid_t matrix, size_t first, size_t rows,
                            float *values, ew_error *error);
ew_status ew_hdf5_read_array(ew_hdf5 *file, hid_t dataset, ew_hdf5_array *array, ew_error *error);
/* The array is empty if the object has no such attribute. */
ew_status ew_hdf5_read_attribute(ew_hdf5 *file, hid_t object, const char *name,
                                 ew_hdf5_array *array, ew_error *error);

/* `part` says what is wrong, as in "its obs has no index". */
ew_status ew_hdf5_fail(const ew_hdf5 *file, const char *part, ew_error *error);

#endif
