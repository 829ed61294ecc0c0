/* Reads the arrays and attributes of an HDF5 file. What is opened or allocated here lasts until the
 * file is closed. */
#ifndef EW_IO_READERS_MATRICES_HDF5_OBJECTS_H
#define EW_IO_READERS_MATRICES_HDF5_OBJECTS_H

#include <hdf5.h>

#include "base/arena.h"
#include "io/readers/on_demand.h"

#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
#define EW_HDF5_CAN_SKIP_LOCKS
#define EW_HDF5_NEWER_SYMBOLS(X) X(H5Pset_file_locking)
#else
#define EW_HDF5_NEWER_SYMBOLS(X)
#endif

/* Those that end in _g are the variables behind macros such as H5T_NATIVE_FLOAT. */
#define EW_HDF5_SYMBOLS(X)                                                                         \
    X(H5Aclose)                                                                                    \
    X(H5Aexists)                                                                                   \
    X(H5Aget_space)                                                                                \
    X(H5Aget_type)                                                                                 \
    X(H5Aopen)                                                                                     \
    X(H5Aread)                                                                                     \
    X(H5Dget_create_plist)                                                                         \
    X(H5Dget_space)                                                                                \
    X(H5Dget_type)                                                                                 \
    X(H5Dread)                                                                                     \
    X(H5Eget_auto2)                                                                                \
    X(H5Eset_auto2)                                                                                \
    X(H5Fclose)                                                                                    \
    X(H5Fopen)                                                                                     \
    X(H5Iget_type)                                                                                 \
    X(H5Lget_info)                                                                                 \
    X(H5Literate)                                                                                  \
    X(H5Oopen)                                                                                     \
    X(H5P_CLS_FILE_ACCESS_ID_g)                                                                    \
    X(H5Pall_filters_avail)                                                                        \
    X(H5Pclose)                                                                                    \
    X(H5Pcreate)                                                                                   \
    X(H5Pget_chunk)                                                                                \
    X(H5Pset_fclose_degree)                                                                        \
    X(H5Sclose)                                                                                    \
    X(H5Screate_simple)                                                                            \
    X(H5Sget_simple_extent_dims)                                                                   \
    X(H5Sget_simple_extent_npoints)                                                                \
    X(H5Sselect_hyperslab)                                                                         \
    X(H5T_NATIVE_DOUBLE_g)                                                                         \
    X(H5T_NATIVE_FLOAT_g)                                                                          \
    X(H5T_NATIVE_INT32_g)                                                                          \
    X(H5Tclose)                                                                                    \
    X(H5Tget_class)                                                                                \
    X(H5Tget_size)                                                                                 \
    X(H5Tis_variable_str)                                                                          \
    X(H5free_memory)                                                                               \
    X(H5open)                                                                                      \
    EW_HDF5_NEWER_SYMBOLS(X)

typedef struct ew_hdf5 {
    struct {
        EW_HDF5_SYMBOLS(EW_SYMBOL_POINTER)
    } api;
    const char *name;
    hid_t file;
    ew_arena memory;
    H5E_auto2_t printer; /* of errors, which closing puts back */
    void *printer_context;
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
hid_t ew_hdf5_child(const ew_hdf5 *file, hid_t parent, const char *name);
bool ew_hdf5_is_group(const ew_hdf5 *file, hid_t object);
/* The count of a dataset's dimensions, of which the first two are written; 0 for anything else. */
int ew_hdf5_shape(const ew_hdf5 *file, hid_t object, size_t sizes[2]);

/* Reads the whole dataset as `type` into `values`, which must have room. */
ew_status ew_hdf5_read(const ew_hdf5 *file, hid_t object, hid_t type, void *values,
                       ew_error *error);
/* Some rows of a matrix. A band of this height has `least` or more, and splits no compressed chunk.
 */
size_t ew_hdf5_band_height(const ew_hdf5 *file, hid_t matrix, size_t least);
ew_status ew_hdf5_read_rows(const ew_hdf5 *file, hid_t matrix, size_t first, size_t rows,
                            float *values, ew_error *error);
ew_status ew_hdf5_read_array(ew_hdf5 *file, hid_t dataset, ew_hdf5_array *array, ew_error *error);
/* The array is empty if the object has no such attribute. */
ew_status ew_hdf5_read_attribute(ew_hdf5 *file, hid_t object, const char *name,
                                 ew_hdf5_array *array, ew_error *error);

/* `part` says what is wrong, as in "its obs has no index". */
ew_status ew_hdf5_fail(const ew_hdf5 *file, const char *part, ew_error *error);

#endif
