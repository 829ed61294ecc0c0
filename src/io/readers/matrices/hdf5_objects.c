#include "io/readers/matrices/hdf5_objects.h"

#include <string.h>

#include "base/memory.h"
#include "table/cell.h"

/* Names and annotations are small, so a larger claim is damage. */
enum { MOST_ARRAY_BYTES = 1 << 30 };
/* The macro H5F_ACC_RDONLY calls the library directly. */
enum { READ_ONLY = 0 };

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
    hid_t access = file->api.H5Pcreate(*file->api.H5P_CLS_FILE_ACCESS_ID_g);
    file->api.H5Pset_fclose_degree(access, H5F_CLOSE_STRONG);
#ifdef EW_HDF5_CAN_SKIP_LOCKS
    file->api.H5Pset_file_locking(access, false,
                                  true); /* many file systems of clusters have no locks */
#endif
    file->file = file->api.H5Fopen(path, READ_ONLY, access);
    file->api.H5Pclose(access);
    return file->file < 0 ? ew_hdf5_fail(file, "HDF5 cannot open it", error) : EW_OK;
}

ew_status ew_hdf5_open(ew_hdf5 *file, ew_input *input, const char *path, ew_error *error) {
    static const char *const names[] = {EW_HDF5_SYMBOLS(EW_SYMBOL_NAME) NULL};
    *file = (ew_hdf5){.name = input->name.text, .file = -1};
    EW_TRY(ew_load_for_input(input, "HDF5", EW_HDF5_SONAME, names, &file->api, error));
    file->api.H5open();
    /* HDF5 prints its errors unless it is told otherwise. */
    file->api.H5Eget_auto2(H5E_DEFAULT, &file->printer, &file->printer_context);
    file->api.H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    return ew_input_open_by_path(input, path, open_path, file, error);
}

void ew_hdf5_close(ew_hdf5 *file) {
    if (file->file >= 0)
        file->api.H5Fclose(file->file);
    if (file->printer)
        file->api.H5Eset_auto2(H5E_DEFAULT, file->printer, file->printer_context);
    ew_arena_free(&file->memory);
}

hid_t ew_hdf5_child(const ew_hdf5 *file, hid_t parent, const char *name) {
    H5L_info_t link;
    if (parent < 0 || !*name || file->api.H5Lget_info(parent, name, &link, H5P_DEFAULT) < 0 ||
        link.type == H5L_TYPE_EXTERNAL)
        return -1;
    return file->api.H5Oopen(parent, name, H5P_DEFAULT);
}

bool ew_hdf5_is_group(const ew_hdf5 *file, hid_t object) {
    return object >= 0 && file->api.H5Iget_type(object) == H5I_GROUP;
}

int ew_hdf5_shape(const ew_hdf5 *file, hid_t object, size_t sizes[2]) {
    hsize_t all[H5S_MAX_RANK] = {0};
    hid_t space = object >= 0 && file->api.H5Iget_type(object) == H5I_DATASET
                      ? file->api.H5Dget_space(object)
                      : -1;
    int rank = space < 0 ? 0 : file->api.H5Sget_simple_extent_dims(space, all, NULL);
    if (space >= 0)
        file->api.H5Sclose(space);
    sizes[0] = all[0];
    sizes[1] = all[1];
    return rank < 0 ? 0 : rank;
}

static ew_status fail_reading(const ew_hdf5 *file, hid_t object, ew_error *error) {
    hid_t creation =
        file->api.H5Iget_type(object) == H5I_DATASET ? file->api.H5Dget_create_plist(object) : -1;
    bool lacks_filter = creation >= 0 && file->api.H5Pall_filters_avail(creation) == 0;
    if (creation >= 0)
        file->api.H5Pclose(creation);
    if (lacks_filter)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s is compressed in a way that HDF5 lacks here, such as lzf; save it with "
                       "write_h5ad(compression=\"gzip\")",
                       file->name);
    return ew_hdf5_fail(file, "an array cannot be read", error);
}

ew_status ew_hdf5_read(const ew_hdf5 *file, hid_t object, hid_t type, void *values,
                       ew_error *error) {
    herr_t outcome = file->api.H5Iget_type(object) == H5I_ATTR
                         ? file->api.H5Aread(object, type, values)
                         : file->api.H5Dread(object, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values);
    return outcome < 0 ? fail_reading(file, object, error) : EW_OK;
}

size_t ew_hdf5_band_height(const ew_hdf5 *file, hid_t matrix, size_t least) {
    hid_t creation = file->api.H5Dget_create_plist(matrix);
    hsize_t chunk[2];
    bool chunked = file->api.H5Pget_chunk(creation, 2, chunk) == 2 && chunk[0] > 0;
    file->api.H5Pclose(creation);
    return chunked ? ew_round_up(least, chunk[0]) : least;
}

ew_status ew_hdf5_read_rows(const ew_hdf5 *file, hid_t matrix, size_t first, size_t rows,
                            float *values, ew_error *error) {
    size_t sizes[2];
    ew_hdf5_shape(file, matrix, sizes);
    hsize_t start[2] = {first, 0}, count[2] = {rows, sizes[1]};
    hid_t stored = file->api.H5Dget_space(matrix),
          wanted = file->api.H5Screate_simple(2, count, NULL);
    bool done =
        file->api.H5Sselect_hyperslab(stored, H5S_SELECT_SET, start, NULL, count, NULL) >= 0 &&
        file->api.H5Dread(matrix, *file->api.H5T_NATIVE_FLOAT_g, wanted, stored, H5P_DEFAULT,
                          values) >= 0;
    file->api.H5Sclose(stored);
    file->api.H5Sclose(wanted);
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
    bool variable = file->api.H5Tis_variable_str(type) > 0, done = true;
    size_t size = variable ? sizeof(char *) : file->api.H5Tget_size(type);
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
            file->api.H5free_memory(text);
    }
    return done ? EW_OK : EW_FAIL_MEMORY(error);
}

/* Closes the space and the type. */
static ew_status read_array(ew_hdf5 *file, hid_t object, hid_t space, hid_t type,
                            ew_hdf5_array *array, ew_error *error) {
    hssize_t count = file->api.H5Sget_simple_extent_npoints(space);
    H5T_class_t class = file->api.H5Tget_class(type);
    *array = (ew_hdf5_array){.count = (size_t)count, .is_boolean = class == H5T_ENUM};
    ew_status status;
    if (count < 0 || count > EW_MOST_TEXTS + 1)
        status = ew_hdf5_fail(file, "an array is missing, or has over 8 million values", error);
    else if (class == H5T_STRING)
        status = read_texts(file, object, type, array, error);
    else if (!(array->numbers = ew_arena_allocate(&file->memory, array->count + 1, sizeof(double))))
        status = EW_FAIL_MEMORY(error);
    else
        status = count ? ew_hdf5_read(file, object, *file->api.H5T_NATIVE_DOUBLE_g, array->numbers,
                                      error)
                       : EW_OK;
    file->api.H5Sclose(space);
    file->api.H5Tclose(type);
    return status;
}

ew_status ew_hdf5_read_array(ew_hdf5 *file, hid_t dataset, ew_hdf5_array *array, ew_error *error) {
    return read_array(file, dataset, file->api.H5Dget_space(dataset),
                      file->api.H5Dget_type(dataset), array, error);
}

ew_status ew_hdf5_read_attribute(ew_hdf5 *file, hid_t object, const char *name,
                                 ew_hdf5_array *array, ew_error *error) {
    *array = (ew_hdf5_array){0};
    if (object < 0 || file->api.H5Aexists(object, name) <= 0)
        return EW_OK;
    hid_t own = file->api.H5Aopen(object, name, H5P_DEFAULT);
    ew_status status = read_array(file, own, file->api.H5Aget_space(own),
                                  file->api.H5Aget_type(own), array, error);
    file->api.H5Aclose(own);
    return status;
}
