/* AnnData's .h5ad. X has a sample a row, dense or as CSR or CSC; the frames obs and var describe
   its samples and features. */
#include <stdio.h>
#include <stdlib.h>

#include "io/readers/matrices/entries.h"
#include "io/readers/matrices/hdf5_objects.h"
#include "io/readers/matrix.h"
#include "io/readers/reader.h"
#include "io/transpose.h"

/* A dense matrix is turned in bands of rows that stay in the cache. */
enum { LEAST_BAND = 64 };

typedef struct h5ad_reading {
    ew_hdf5 file;
    ew_sheet *sheet;
    ew_entries entries;
} h5ad_reading;

/* A column of a frame. With categories, `values` are those and `codes` index them. */
typedef struct frame_column {
    size_t count;
    ew_hdf5_array values, codes, mask;
} frame_column;

static bool recognises_h5ad(ew_text start) {
    return ew_text_starts_like(start, "\x89HDF\r\n");
}

static ew_status read_column(ew_hdf5 *file, hid_t frame, const char *name, frame_column *column,
                             ew_error *error) {
    hid_t object = ew_hdf5_child(file, frame, name);
    bool is_group = ew_hdf5_is_group(file, object);
    /* Release 0.7 kept the categories apart. */
    hid_t categories = is_group
                           ? ew_hdf5_child(file, object, "categories")
                           : ew_hdf5_child(file, ew_hdf5_child(file, frame, "__categories"), name);
    hid_t values = categories >= 0 ? categories : object;
    *column = (frame_column){0};
    if (categories >= 0)
        EW_TRY(ew_hdf5_read_array(file, is_group ? ew_hdf5_child(file, object, "codes") : object,
                                  &column->codes, error));
    if (ew_hdf5_is_group(file, values)) {
        EW_TRY(ew_hdf5_read_array(file, ew_hdf5_child(file, values, "mask"), &column->mask, error));
        values = ew_hdf5_child(file, values, "values");
    }
    EW_TRY(ew_hdf5_read_array(file, values, &column->values, error));
    column->count = categories >= 0 ? column->codes.count : column->values.count;
    if (column->codes.texts || column->mask.texts ||
        (column->mask.numbers && column->mask.count != column->values.count))
        return ew_hdf5_fail(file, "a column's codes or mask do not fit its values", error);
    return EW_OK;
}

/* Empty for a gap. */
static ew_text text_at(const frame_column *column, size_t row, ew_digits *digits) {
    double place = column->codes.numbers ? column->codes.numbers[row] : (double)row;
    if (!(place >= 0 && place < (double)column->values.count))
        return ew_text_of("");
    size_t index = (size_t)place;
    if (column->mask.numbers && column->mask.numbers[index] != 0)
        return ew_text_of("");
    if (column->values.texts)
        return ew_text_of(column->values.texts[index]);
    double value = column->values.numbers[index];
    if (column->values.is_boolean)
        return ew_text_of(value != 0 ? "True" : "False");
    *digits = ew_format_double(value);
    return ew_text_of(isnan(value) ? "" : digits->text);
}

static ew_status read_index(ew_hdf5 *file, hid_t frame, frame_column *index, ew_error *error) {
    ew_hdf5_array name;
    *index = (frame_column){0};
    EW_TRY(ew_hdf5_read_attribute(file, frame, "_index", &name, error));
    if (!name.texts || name.count != 1)
        return ew_hdf5_fail(file, "it has no frames obs and var with an index", error);
    return read_column(file, frame, name.texts[0], index, error);
}

static ew_status add_annotation(ew_sheet *samples, const char *name, unsigned flags,
                                const frame_column *column, ew_error *error) {
    ew_cell *cells;
    EW_TRY(ew_sheet_append(samples, ew_text_of(name), flags, &cells, error));
    for (size_t row = 0; row < samples->rows; row++) {
        ew_digits digits;
        double plain = column->values.numbers && !column->codes.numbers && !column->mask.numbers &&
                               !column->values.is_boolean
                           ? column->values.numbers[row]
                           : NAN;
        EW_TRY(isnan(plain) ? ew_sheet_parse_cell(samples, text_at(column, row, &digits),
                                                  EW_EXACT | EW_NOMINAL, &cells[row], error)
                            : ew_sheet_number_cell(samples, plain, EW_EXACT, &cells[row], error));
    }
    return EW_OK;
}

static ew_status read_obs(h5ad_reading *reading, ew_error *error) {
    ew_hdf5 *file = &reading->file;
    hid_t frame = ew_hdf5_child(file, file->file, "obs");
    frame_column column;
    ew_hdf5_array names;
    EW_TRY(read_index(file, frame, &column, error));
    EW_TRY(ew_hdf5_read_attribute(file, frame, "column-order", &names, error));
    ew_sheet *samples = ew_sheet_annotations(reading->sheet, reading->sheet->rows = column.count);
    if (!samples)
        return EW_FAIL_MEMORY(error);
    samples->in_order = samples != reading->sheet;
    EW_TRY(add_annotation(samples, "obs_names", EW_ROW_NAMES, &column, error));
    for (size_t i = 0; names.texts && i < names.count; i++) {
        EW_TRY(read_column(file, frame, names.texts[i], &column, error));
        if (column.count != samples->rows)
            return ew_hdf5_fail(file, "the columns of obs differ in length", error);
        /* A numeric target whose type is a category is classes. */
        bool coded = column.codes.numbers && column.values.numbers;
        EW_TRY(add_annotation(samples, names.texts[i], coded ? EW_NOMINAL : 0, &column, error));
    }
    return ew_header_number_repeats(&samples->header) ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status read_var(h5ad_reading *reading, hid_t frame, ew_error *error) {
    frame_column index;
    EW_TRY(read_index(&reading->file, frame, &index, error));
    for (size_t i = 0; i < index.count; i++) {
        ew_digits digits;
        EW_TRY(ew_sheet_add_column(reading->sheet, text_at(&index, i, &digits), 0, error));
    }
    if (!ew_header_number_repeats(&reading->sheet->header))
        return EW_FAIL_MEMORY(error);
    ew_sheet_flag_columns(reading->sheet);
    return EW_OK;
}

static ew_status read_dense(h5ad_reading *reading, hid_t matrix, ew_error *error) {
    ew_hdf5 *file = &reading->file;
    ew_sheet *sheet = reading->sheet;
    size_t sizes[2];
    if (ew_hdf5_shape(file, matrix, sizes) != 2 || sizes[0] != sheet->rows ||
        sizes[1] != sheet->header.count)
        return ew_hdf5_fail(file, "its matrix does not fit obs and var", error);
    EW_TRY(ew_sheet_reserve(sheet, sizes[0], sizes[1], error));
    size_t height = ew_hdf5_band_height(file, matrix, LEAST_BAND);
    height = height < sizes[0] ? height : sizes[0];
    ew_cell *band = ew_arena_allocate(&file->memory, height * sizes[1], sizeof *band);
    if (!band)
        return EW_FAIL_MEMORY(error);
    for (size_t first = 0; first < sizes[0]; first += height) {
        size_t rows = height < sizes[0] - first ? height : sizes[0] - first;
        EW_TRY(ew_hdf5_read_rows(file, matrix, first, rows, &band->number, error));
        ew_matrix_mark_missing(sheet, band, rows * sizes[1]);
        ew_transpose_into(band, rows, sizes[1], sheet->cells + first, sizes[0]);
    }
    return EW_OK;
}

static bool take_pointers(const ew_hdf5_array *pointers, size_t lines, size_t count,
                          size_t *starts) {
    const double *given = pointers->numbers;
    if (!given || pointers->count != lines + 1 || given[0] != 0 || given[lines] != (double)count)
        return false;
    for (size_t line = 0; line < lines; line++) {
        if (!(given[line + 1] >= given[line] && given[line + 1] <= (double)count))
            return false;
        starts[line + 1] = (size_t)given[line + 1];
    }
    return true;
}

static bool are_below(const uint32_t *places, size_t count, uint32_t bound) {
    uint32_t beyond = 0;
    for (size_t i = 0; i < count; i++)
        beyond |= places[i] >= bound;
    return !beyond;
}

static ew_status read_sparse(h5ad_reading *reading, hid_t matrix, ew_error *error) {
    ew_hdf5 *file = &reading->file;
    ew_sheet *sheet = reading->sheet;
    ew_entries *entries = &reading->entries;
    ew_hdf5_array kind, pointers;
    EW_TRY(ew_hdf5_read_attribute(file, matrix, "encoding-type", &kind, error));
    bool by_rows = kind.texts && kind.count == 1 && strcmp(kind.texts[0], "csr_matrix") == 0;
    bool by_columns = kind.texts && kind.count == 1 && strcmp(kind.texts[0], "csc_matrix") == 0;
    hid_t values = ew_hdf5_child(file, matrix, "data"),
          indices = ew_hdf5_child(file, matrix, "indices");
    size_t count[2], other[2];
    if (by_rows == by_columns || ew_hdf5_shape(file, values, count) != 1 ||
        ew_hdf5_shape(file, indices, other) != 1 || count[0] != other[0])
        return ew_hdf5_fail(file, "its matrix is neither an array nor CSR or CSC", error);
    EW_TRY(ew_entries_reserve(entries, sheet, count[0], error));
    entries->count = count[0];
    uint32_t *places = by_rows ? entries->columns : entries->rows;
    size_t bound = by_rows ? sheet->header.count : sheet->rows;
    EW_TRY(ew_hdf5_read_array(file, ew_hdf5_child(file, matrix, "indptr"), &pointers, error));
    /* Read as signed, an index beyond either end stays beyond it. */
    EW_TRY(ew_hdf5_read(file, indices, *file->api.H5T_NATIVE_INT32_g, places, error));
    EW_TRY(ew_hdf5_read(file, values, *file->api.H5T_NATIVE_FLOAT_g, entries->values, error));
    size_t lines = by_rows ? sheet->rows : sheet->header.count;
    size_t *starts = calloc(lines + 1, sizeof *starts);
    if (!starts)
        return EW_FAIL_MEMORY(error);
    *(by_rows ? &entries->row_starts : &entries->column_starts) = starts;
    if (!are_below(places, count[0], (uint32_t)bound) ||
        !take_pointers(&pointers, lines, count[0], starts))
        return ew_hdf5_fail(file, "its matrix does not fit obs and var", error);
    return ew_entries_store(entries, sheet, error);
}

static herr_t list_layer(hid_t group, const char *name, const H5L_info_t *link, void *tally) {
    (void)group;
    (void)link;
    ew_tally_add(tally, name);
    return 0;
}

static ew_status read_study(h5ad_reading *reading, ew_error *error) {
    const ew_hdf5 *file = &reading->file;
    ew_sheet *sheet = reading->sheet;
    EW_TRY(read_obs(reading, error));
    if (sheet->request->for_labels || sheet->rows == 0)
        return EW_OK;
    const char *name = sheet->request->options.variable ? sheet->request->options.variable : "X";
    hid_t root = file->file, layers = ew_hdf5_child(file, root, "layers");
    hid_t raw = ew_hdf5_child(file, root, "raw"), matrix = ew_hdf5_child(file, layers, name);
    hid_t owner = matrix < 0 && strcmp(name, "raw") == 0 ? raw : root;
    if (strcmp(name, "X") == 0 || owner != root)
        matrix = ew_hdf5_child(file, owner, "X");
    ew_tally others = {0};
    if (ew_hdf5_child(file, raw, "X") >= 0)
        ew_tally_add(&others, "raw");
    if (layers >= 0)
        file->api.H5Literate(layers, H5_INDEX_NAME, H5_ITER_INC, NULL, list_layer, &others);
    if (matrix < 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has no matrix '%s'; besides X, --variable can name %s", sheet->name.text,
                       ew_show(name).text, others.count ? ew_tally_list(&others).text : "no layer");
    if (others.count && !sheet->request->options.variable)
        ew_note(sheet->notes, "%s has other matrices, which --variable reads: %s.",
                sheet->name.text, ew_tally_list(&others).text);
    snprintf(sheet->format, sizeof sheet->format, "AnnData, %.70s", ew_show(name).text);
    EW_TRY(read_var(reading, ew_hdf5_child(file, owner, "var"), error));
    if (sheet->header.count == 0)
        return EW_OK;
    return ew_hdf5_is_group(file, matrix) ? read_sparse(reading, matrix, error)
                                          : read_dense(reading, matrix, error);
}

static ew_status read_h5ad(ew_input *input, const char *path, ew_sheet *sheet, ew_error *error) {
    h5ad_reading reading = {.sheet = sheet};
    ew_status status = ew_hdf5_open(&reading.file, input, path, error);
    if (status == EW_OK)
        status = read_study(&reading, error);
    ew_entries_free(&reading.entries);
    ew_hdf5_close(&reading.file);
    return status;
}

const ew_reader ew_h5ad_reader = {
    .name = "h5ad", .extensions = " h5ad ", .recognises = recognises_h5ad, .read = read_h5ad};
