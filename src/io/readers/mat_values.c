/* Turns MATLAB variables into cells. */
#include "io/readers/mat.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "io/readers/matrix.h"

bool ew_mat_is_numeric(const matvar_t *variable) {
    return variable->rank == 2 && !variable->isComplex && variable->class_type >= MAT_C_SPARSE &&
           variable->class_type <= MAT_C_UINT64 && variable->dims[0] <= INT_MAX &&
           variable->dims[1] <= INT_MAX;
}

size_t ew_mat_label_count(const matvar_t *variable) {
    if (variable->rank != 2)
        return 0;
    size_t rows = variable->dims[0];
    size_t columns = variable->dims[1];
    if (variable->class_type == MAT_C_CHAR && rows != 1)
        return rows;
    bool usable = ew_mat_is_numeric(variable) || variable->class_type == MAT_C_CELL ||
                  variable->class_type == MAT_C_CHAR;
    return usable && (rows == 1 || columns == 1) ? rows * columns : 0;
}

static double number_at(const void *data, enum matio_types type, size_t index) {
    switch (type) {
    case MAT_T_DOUBLE:
        return ((const double *)data)[index];
    case MAT_T_SINGLE:
        return ((const float *)data)[index];
    case MAT_T_INT8:
        return ((const int8_t *)data)[index];
    case MAT_T_UINT8:
        return ((const uint8_t *)data)[index];
    case MAT_T_INT16:
        return ((const int16_t *)data)[index];
    case MAT_T_UINT16:
        return ((const uint16_t *)data)[index];
    case MAT_T_INT32:
        return ((const int32_t *)data)[index];
    case MAT_T_UINT32:
        return ((const uint32_t *)data)[index];
    case MAT_T_INT64:
        return (double)((const int64_t *)data)[index];
    case MAT_T_UINT64:
        return (double)((const uint64_t *)data)[index];
    default:
        return NAN;
    }
}

/* A block of rows and columns. */
typedef struct slab {
    int start[2], edge[2];
} slab;

static slab whole(const matvar_t *variable) {
    return (slab){{0, 0}, {(int)variable->dims[0], (int)variable->dims[1]}};
}

/* matio converts to the variable's class as it reads. Asking for another class gets floats from a
   file of doubles in one pass, with no copy at twice the size. */
static bool read_slab_as(const ew_mat *mat, matvar_t *variable, slab part,
                         enum matio_classes class_type, void *data) {
    enum matio_classes own = variable->class_type;
    variable->class_type = class_type;
    /* In files before version 7.3, matio takes whole columns from the first, whatever the start. */
    bool linear = part.start[1] > 0 && mat->version != MAT_FT_MAT73;
    size_t start = (size_t)part.start[1] * variable->dims[0];
    int failed =
        linear ? start > INT_MAX || mat->api.Mat_VarReadDataLinear(mat->file, variable, data,
                                                                   (int)start, 1, part.edge[0])
               : mat->api.Mat_VarReadData(mat->file, variable, data, part.start, (int[]){1, 1},
                                          part.edge);
    variable->class_type = own;
    return !failed;
}

static ew_status read_sparse(const ew_mat *mat, matvar_t *variable, slab part, unsigned flags,
                             ew_sheet *sheet, ew_cell *cells, ew_error *error) {
    if (!variable->data &&
        (mat->api.Mat_VarReadDataAll(mat->file, variable) != 0 || !variable->data))
        return ew_mat_fail_damaged(&sheet->name, error);
    const mat_sparse_t *sparse = variable->data;
    if (sparse->njc <= (size_t)part.start[1] + (size_t)part.edge[1])
        return ew_mat_fail_damaged(&sheet->name, error);
    size_t height = (size_t)part.edge[0];
    for (int column = part.start[1]; column < part.start[1] + part.edge[1]; column++) {
        EW_TRY(ew_sheet_number_cell(sheet, 0, 0, cells, error));
        for (size_t row = 1; row < height; row++)
            cells[row] = cells[0];
        for (size_t i = sparse->jc[column]; i < sparse->jc[column + 1]; i++) {
            if (i >= sparse->nir || i >= sparse->ndata || sparse->ir[i] >= variable->dims[0])
                return ew_mat_fail_damaged(&sheet->name, error);
            size_t row = sparse->ir[i] - (size_t)part.start[0];
            if (row < height)
                EW_TRY(ew_sheet_number_cell(sheet, number_at(sparse->data, variable->data_type, i),
                                            flags, &cells[row], error));
        }
        cells += height;
    }
    return EW_OK;
}

ew_status ew_mat_read_matrix(const ew_mat *mat, matvar_t *variable, ew_sheet *sheet,
                             ew_error *error) {
    if (variable->class_type == MAT_C_SPARSE)
        return read_sparse(mat, variable, whole(variable), 0, sheet, sheet->cells, error);
    if (!read_slab_as(mat, variable, whole(variable), MAT_C_SINGLE, sheet->cells))
        return ew_mat_fail_damaged(&sheet->name, error);
    ew_matrix_mark_missing(sheet, sheet->cells, variable->dims[0] * variable->dims[1]);
    return EW_OK;
}

ew_status ew_mat_read_exact(const ew_mat *mat, matvar_t *variable, size_t index, bool is_row,
                            ew_sheet *sheet, ew_cell *cells, ew_error *error) {
    slab part = whole(variable);
    part.start[!is_row] = (int)index;
    part.edge[!is_row] = 1;
    enum matio_classes own = variable->class_type;
    if (own == MAT_C_SPARSE)
        return read_sparse(mat, variable, part, EW_EXACT, sheet, cells, error);
    size_t count = (size_t)part.edge[is_row];
    bool integers = own == MAT_C_INT64 || own == MAT_C_UINT64;
    union {
        double number;
        uint64_t bits;
    } *values = calloc(count, sizeof *values);
    if (!values)
        return EW_FAIL_MEMORY(error);
    ew_status status = read_slab_as(mat, variable, part, integers ? own : MAT_C_DOUBLE, values)
                           ? EW_OK
                           : ew_mat_fail_damaged(&sheet->name, error);
    for (size_t i = 0; i < count && status == EW_OK; i++)
        status = integers
                     ? ew_matrix_integer_cell(sheet, values[i].bits, own == MAT_C_INT64, &cells[i],
                                              error)
                     : ew_sheet_number_cell(sheet, values[i].number, EW_EXACT, &cells[i], error);
    free(values);
    return status;
}

/* Reads string `index` of `count`, whose characters alternate with those of the others. */
static ew_status read_string(const ew_mat *mat, const matvar_t *variable, size_t index,
                             size_t count, ew_sheet *sheet, ew_cell *cell, ew_error *error) {
    size_t unit = mat->api.Mat_SizeOf(variable->data_type);
    const char *data = variable->data;
    size_t units = unit && data ? variable->nbytes / unit : 0;
    /* UTF-8 takes up to four units a character, so it has to be walked from the start. */
    bool varies =
        variable->data_type == MAT_T_UTF8 && units != variable->dims[0] * variable->dims[1];
    char *bytes = calloc((varies ? units : units / count + 1) * unit + 1, 1);
    if (!bytes)
        return EW_FAIL_MEMORY(error);
    size_t length = 0;
    size_t characters = 0;
    for (size_t i = varies ? 0 : index; i < units; i += varies ? 1 : count) {
        characters += (data[i] & 0xC0) != 0x80;
        if (!varies || (characters - 1) % count == index)
            memcpy(bytes + unit * length++, data + i * unit, unit);
    }
    bool little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    ew_status status = unit == 2
                           ? ew_matrix_wide_text_cell(sheet, (ew_text){bytes, length * unit},
                                                      little ? "UTF-16LE" : "UTF-16BE", cell, error)
                           : ew_sheet_parse_cell(sheet, ew_text_of(bytes), EW_EXACT, cell, error);
    free(bytes);
    return status;
}

static ew_status read_element(const ew_mat *mat, const matvar_t *element, ew_sheet *sheet,
                              ew_cell *cell, ew_error *error) {
    *cell = EW_MISSING_CELL;
    if (!element || !element->data || element->nbytes == 0)
        return EW_OK;
    if (element->class_type == MAT_C_CHAR)
        return read_string(mat, element, 0, 1, sheet, cell, error);
    if (element->class_type == MAT_C_SPARSE || !ew_mat_is_numeric(element) ||
        ew_mat_label_count(element) != 1)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: each cell of the labels must hold one string or one number",
                       sheet->name.text);
    return ew_sheet_number_cell(sheet, number_at(element->data, element->data_type, 0), EW_EXACT,
                                cell, error);
}

ew_status ew_mat_read_labels(const ew_mat *mat, matvar_t *variable, ew_sheet *sheet, ew_cell *cells,
                             ew_error *error) {
    if (ew_mat_is_numeric(variable))
        return ew_mat_read_exact(mat, variable, 0, variable->dims[0] == 1, sheet, cells, error);
    size_t count = ew_mat_label_count(variable);
    if (mat->api.Mat_VarReadDataAll(mat->file, variable) != 0 || !variable->data)
        return ew_mat_fail_damaged(&sheet->name, error);
    for (size_t i = 0; i < count; i++)
        EW_TRY(variable->class_type == MAT_C_CHAR
                   ? read_string(mat, variable, i, count, sheet, &cells[i], error)
                   : read_element(mat, mat->api.Mat_VarGetCell(variable, (int)i), sheet, &cells[i],
                                  error));
    return EW_OK;
}
