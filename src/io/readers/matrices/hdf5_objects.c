#include "io/readers/matrices/hdf5_objects.h"

#include <string.h>

#include "base/memory.h"
#include "table/cell.h"

/* Names and annotations are small, so a larger claim is damage. */
enum { MOST_ARRAY_BYTES = 1 << 30 };

ew_status ew_hdf5_fail(const ew_hdf5 *file, const char *part, ew_error *error) {
    return EW_FAIL(
        error, EW_BAD_INPUT,
        "%s is truncated, damaged or not from anndata 0.7 or later: %s; copy it again, or "
        "save it with write_h5ad",
        file->name, part);
}

static ew_status open_path(const ew_input *input, const char *path, void *result, ew_error *error) {
    (void)input;
    ew_hdf5 *file = result;
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERSION_GE(1, 10, 7) && !H5_VERSION_GE(1, 11, 0))
    H5Pset_file_locking(access, false, true); /* many file systems of clusters have no locks */
#endif
    file->file = H5Fopen(path, H5F_ACC_RDONLY, access);
    H5Pclose(access);
    return file->file < 0 ? ew_hdf5_fail(file, "HDF5 cannot open it", error) : EW_OK;
}

ew_status ew_hdf5_open(ew_hdf5 *file, ew_input *input, const char *path, ew_error *error) {
    *file = (ew_hdf5){.name = input->name.text, .file = -1};
    return ew_input_open_by_path(input, path, open_path, file, error);
}

void ew_hdf5_close(ew_hdf5 *file) {
    if (file->file >= 0)
        H5Fclose(file->file);
    ew_arena_free(&file->memory);
}

hid_t ew_hdf5_child(hid_t parent, const char *name) {
    H5L_info_t link;
    if (parent < 0 || !*name || H5Lget_info(parent, name, &link, H5P_DEFAULT) < 0 ||
        link.type == H5L_TYPE_EXTERNAL)
        return -1;
    return H5Oopen(parent, name, H5P_DEFAULT);
}

int ew_hdf5_shape(hid_t object, size_t sizes[2]) {
    hsize_t all[H5S_MAX_RANK] = {0};
    hid_t space = object >= 0 && H5Iget_type(object) == H5I_DATASET ? H5Dget_space(object) : -1;
    int rank = space < 0 ? 0 : H5Sget_simple_extent_dims(space, all, NULL);
    if (space >= 0)
        H5Sclose(space);
    sizes[0] = all[0];
    sizes[1] = all[1];
    return rank < 0 ? 0 : rank;
}

static ew_status fail_reading(const ew_hdf5 *file, hid_t object, ew_error *error) {
    hid_t creation = H5Iget_type(object) == H5I_DATASET ? H5Dget_create_plist(object) : -1;
    bool lacks_filter = creation >= 0 && H5Pall_filters_avail(creation) == 0;
    if (creation >= 0)
        H5Pclose(creation);
    if (lacks_filter)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s is compressed in a way that HDF5 lacks here, such as lzf; save it with "
                       "write_h5ad(compression=\"gzip\")",
                       file->name);
    return ew_hdf5_fail(file, "an array cannot be read", error);
}

ew_status ew_hdf5_read(const ew_hdf5 *file, hid_t object, hid_t type, void *values,
                       ew_error *error) {
    herr_t outcome = H5Iget_type(object) == H5I_ATTR
                         ? H5Aread(object, type, values)
                         : H5Dread(object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    return outcome < 0 ? fail_reading(file, object, error) : EW_OK;
}

size_t ew_hdf5_band_height(hid_t matrix, size_t least) {
    hid_t creation = H5Dget_create_plist(matrix);
    hsize_t chunk[2];
    bool chunked = H5Pget_chunk(creation, 2, chunk) == 2 && chunk[0] > 0;
    H5Pclose(creation);
    return chunked ? ew_round_up(least, chunk[0]) : least;
}

ew_status ew_hdf5_read_rows(const ew_hdf5 *file, hid_t matrix, size_t first, size_t rows,
                            float *values, ew_error *error) {
    size_t sizes[2];
    ew_hdf5_shape(matrix, sizes);
    hsize_t start[2] = {first, 0}, count[2] = {rows, sizes[1]};
    hid_t stored = H5Dget_space(matrix), wanted = H5Screate_simple(2, count, NULL);
    bool done = H5Sselect_hyperslab(stored, H5S_SELECT_SET, start, NULL, count, NULL) >= 0 &&
                H5Dread(matrix, H5T_NATIVE_FLOAT, wanted, stored, H5P_DEFAULT, values) >= 0;
    H5Sclose(stored);
    H5Sclose(wanted);
    return done ? EW_OK : fail_reading(file, matrix, error);
}

static bool keep_text(ew_hdf5 *file, const char *text, size_t most, const char **kept) {
    size_t length = text ? strnlen(text, most) : 0;
    char *copy = ew_arena_allocate(&file->memory, length + 1, 1);
    *kept = copy && length ? memcpy(copy, text, length) : copy;
    return copy != NULL;
}

static ew_status read_texts(ew_hdf5 *file, hid_t object, hid_t type, ew_hdf5_array *array,
                            ew_error *error) {
    bool variable = H5Tis_variable_str(type) > 0, done = true;
    size_t size = variable ? sizeof(char *) : H5Tget_size(type);
    if (size == 0 || array->count > MOST_ARRAY_BYTES / size)
        return ew_hdf5_fail(file, "an array of names is too large", error);
    void *stored = ew_arena_allocate(&file->memory, array->count + 1, size);
    array->texts = ew_arena_allocate(&file->memory, array->count + 1, sizeof *array->texts);
    if (!stored || !array->texts)
        return EW_FAIL_MEMORY(error);
    EW_TRY(ew_hdf5_read(file, object, type, stored, error));
    for (size_t i = 0; i < array->count; i++) {
        char *text = variable ? ((char **)stored)[i] : (char *)stored + i * size;
        done &= keep_text(file, text, variable ? SIZE_MAX / 2 : size, &array->texts[i]);
        if (variable)
            H5free_memory(text);
    }
    return done ? EW_OK : EW_FAIL_MEMORY(error);
}

/* Closes the space and the type. */
static ew_status read_array(ew_hdf5 *file, hid_t object, hid_t space, hid_t type,
                            ew_hdf5_array *array, ew_error *error) {
    hssize_t count = H5Sget_simple_extent_npoints(space);
    H5T_class_t class = H5Tget_class(type);
    *array = (ew_hdf5_array){.count = (size_t)count, .is_boolean = class == H5T_ENUM};
    ew_status status;
    if (count < 0 || count > EW_MOST_TEXTS + 1)
        status = ew_hdf5_fail(file, "an array is missing, or has over 8 million values", error);
    else if (class == H5T_STRING)
        status = read_texts(file, object, type, array, error);
    else if (!(array->numbers = ew_arena_allocate(&file->memory, array->count + 1, sizeof(double))))
        status = EW_FAIL_MEMORY(error);
    else
        status =
            count ? ew_hdf5_read(file, object, H5T_NATIVE_DOUBLE, array->numbers, error) : EW_OK;
    H5Sclose(space);
    H5Tclose(type);
    return status;
}

ew_status ew_hdf5_read_array(ew_hdf5 *file, hid_t dataset, ew_hdf5_array *array, ew_error *error) {
    return read_array(file, dataset, H5Dget_space(dataset), H5Dget_type(dataset), array, error);
}

ew_status ew_hdf5_read_attribute(ew_hdf5 *file, hid_t object, const char *name,
                                 ew_hdf5_array *array, ew_error *error) {
    *array = (ew_hdf5_array){0};
    if (object < 0 || H5Aexists(object, name) <= 0)
        return EW_OK;
    hid_t own = H5Aopen(object, name, H5P_DEFAULT);
    ew_status status = read_array(file, own, H5Aget_space(own), H5Aget_type(own), array, error);
    H5Aclose(own);
    return status;
}
