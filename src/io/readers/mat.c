/* MATLAB files: chooses the variables that make the table, its target and its groups. */
#include "io/readers/mat.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "io/readers/matrix.h"

typedef struct mat_reading {
    ew_mat mat;
    ew_sheet *sheet;
    matvar_t **variables; /* their names and shapes only */
    size_t count, capacity;
    ew_tally listed;
} mat_reading;

static bool recognises_mat(ew_text start) {
    return start.length >= 128 && ew_text_starts_like(start, "MATLAB") &&
           (memcmp(start.start + 126, "IM", 2) == 0 || memcmp(start.start + 126, "MI", 2) == 0);
}

static ew_status list_variables(mat_reading *reading, ew_error *error) {
    const ew_mat *mat = &reading->mat;
    for (matvar_t *variable; (variable = mat->api.Mat_VarReadNextInfo(mat->file));) {
        if (reading->count == reading->capacity &&
            !ew_array_reserve(&reading->variables, &reading->capacity, reading->count + 1,
                              sizeof(matvar_t *))) {
            mat->api.Mat_VarFree(variable);
            return EW_FAIL_MEMORY(error);
        }
        reading->variables[reading->count++] = variable;
        if (!variable->name || !*variable->name)
            continue;
        char entry[128];
        if (variable->rank == 2 && variable->dims)
            snprintf(entry, sizeof entry, "%s (%zux%zu)", variable->name, variable->dims[0],
                     variable->dims[1]);
        else
            snprintf(entry, sizeof entry, "%s", variable->name);
        ew_tally_add(&reading->listed, entry);
    }
    return reading->count > 0 ? EW_OK : ew_mat_fail_damaged(&reading->sheet->name, error);
}

static matvar_t *find(const mat_reading *reading, const char *name) {
    matvar_t *like = NULL;
    for (size_t i = 0; name && i < reading->count; i++) {
        matvar_t *variable = reading->variables[i];
        if (!variable->name || !variable->dims)
            continue;
        if (strcmp(variable->name, name) == 0)
            return variable;
        if (ew_text_is_like(ew_text_of(variable->name), name))
            like = variable;
    }
    return like;
}

static ew_status read_table(mat_reading *reading, matvar_t *table, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    if (table->class_type == MAT_C_SPARSE && reading->mat.version == MAT_FT_MAT4)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: sparse matrices are not read from version 4 files; save it with -v7",
                       sheet->name.text);
    bool swapped;
    EW_TRY(ew_matrix_start(sheet, table->dims[0], table->dims[1], &swapped, error));
    EW_TRY(ew_mat_read_matrix(&reading->mat, table, sheet, error));
    if (swapped)
        EW_TRY(ew_sheet_turn(sheet, error));
    ew_sheet_flag_columns(sheet);
    for (size_t column = 0; column < sheet->header.count; column++) {
        /* Each pass unpacks the matrix again, which categories can do without. */
        if ((sheet->flags[column] & (EW_EXACT | EW_CATEGORICAL)) == EW_EXACT)
            EW_TRY(ew_mat_read_exact(&reading->mat, table, column, swapped, sheet,
                                     sheet->cells + column * sheet->rows, error));
    }
    return EW_OK;
}

/* Adds a variable with a value for each row as one more column. */
static ew_status add_labels(mat_reading *reading, matvar_t *labels, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    size_t column = sheet->header.count;
    size_t count = ew_mat_label_count(labels);
    if (count == 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: '%s' must be a vector of numbers or a cell array of strings (see "
                       "cellstr); name another with --target or --group among %s",
                       sheet->name.text, ew_show(labels->name).text,
                       ew_tally_list(&reading->listed).text);
    if (column > 0 && count != sheet->rows)
        return EW_FAIL(error, EW_BAD_INPUT, "%s: '%s' has %zu values, but the table has %zu rows%s",
                       sheet->name.text, ew_show(labels->name).text, count, sheet->rows,
                       count != sheet->header.last + 1     ? ""
                       : sheet->request->options.transpose ? "; try without --transpose"
                                                           : "; try --transpose");
    sheet->rows = count;
    size_t last = sheet->header.last;
    EW_TRY(ew_sheet_reserve(sheet, count, column + 1, error));
    EW_TRY(ew_sheet_add_column(sheet, ew_text_of(labels->name), EW_EXACT, error));
    sheet->header.last = last;
    return ew_mat_read_labels(&reading->mat, labels, sheet, sheet->cells + column * count, error);
}

static ew_status add_confounders(mat_reading *reading, const matvar_t *table, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    ew_fields names = {0};
    ew_status status = ew_fields_split_list(&names, sheet->request->options.adjust, error);
    for (size_t i = 0; status == EW_OK && i < names.count; i++) {
        matvar_t *variable = find(reading, ew_fields_at(&names, i));
        if (variable && variable != table &&
            ew_string_set_find(&sheet->header.names, ew_text_of(variable->name)) == EW_NONE)
            status = add_labels(reading, variable, error);
    }
    ew_fields_free(&names);
    return status;
}

/* Adds the variables that --target, --group and --adjust name, or else Y. */
static ew_status add_roles(mat_reading *reading, const matvar_t *table, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    const ew_read_options *options = &sheet->request->options;
    bool implied = !options->target && !options->labels && !options->without_target;
    matvar_t *target = find(reading, implied ? "Y" : options->target);
    matvar_t *group = find(reading, options->group);
    if (implied && !target && !table && reading->count == 1 && reading->variables[0]->name)
        target = find(reading, reading->variables[0]->name);
    bool unknown = options->target && !options->labels && !options->without_target && table &&
                   ew_header_find(&sheet->header, options->target) == EW_NONE;
    if (!target && (implied || unknown))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has no variable '%s'; name the labels with --target among %s, or use "
                       "--labels FILE, or --fitness kmeans for a table without labels",
                       sheet->name.text, implied ? "Y" : ew_show(options->target).text,
                       ew_tally_list(&reading->listed).text);
    if (target && target != table) {
        sheet->implied_target = (uint32_t)sheet->header.count;
        EW_TRY(add_labels(reading, target, error));
    }
    if (group && group != table && group != target)
        EW_TRY(add_labels(reading, group, error));
    return add_confounders(reading, table, error);
}

static ew_status read_variables(mat_reading *reading, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    const char *name = sheet->request->options.variable;
    EW_TRY(list_variables(reading, error));
    matvar_t *table = sheet->request->for_labels ? NULL : find(reading, name ? name : "X");
    if (!table && !name && !sheet->request->for_labels && reading->count == 1)
        table = find(reading, reading->variables[0]->name);
    if (table && table->class_type == MAT_C_EMPTY && reading->mat.version == MAT_FT_MAT73)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "%s: matio " MATIO_VERSION_STR " cannot tell the class of '%s', as happens with "
            "files from hdf5storage; save it with scipy.io.savemat, or build evowatt with "
            "matio 1.5.30 or later",
            sheet->name.text, ew_show(table->name).text);
    if (!sheet->request->for_labels && (!table || !ew_mat_is_numeric(table)))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has no real matrix named '%s'; name the table with --variable among %s",
                       sheet->name.text, ew_show(name ? name : "X").text,
                       ew_tally_list(&reading->listed).text);
    snprintf(sheet->format, sizeof sheet->format, "MATLAB variable %.70s",
             table ? ew_show(table->name).text : "");
    if (table)
        EW_TRY(read_table(reading, table, error));
    EW_TRY(add_roles(reading, table, error));
    return ew_header_number_repeats(&sheet->header) ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status read_mat(ew_input *input, const char *path, ew_sheet *sheet, ew_error *error) {
    mat_reading reading = {.sheet = sheet};
    EW_TRY(ew_mat_open(input, path, &reading.mat, error));
    ew_status status = read_variables(&reading, error);
    for (size_t i = 0; i < reading.count; i++)
        reading.mat.api.Mat_VarFree(reading.variables[i]);
    free(reading.variables);
    reading.mat.api.Mat_Close(reading.mat.file);
    return status;
}

const ew_reader ew_mat_reader = {.name = "mat",
                                 .extensions = " mat ",
                                 .can_transpose = true,
                                 .recognises = recognises_mat,
                                 .read = read_mat};
