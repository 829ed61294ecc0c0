#include "io/readers/matrices/name_files.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"

/* The first cell of each line; or the second, after the index that pandas and R write. */
typedef struct name_file {
    char path[PATH_MAX]; /* empty if there is none */
    ew_string_set texts;
    uint32_t *names;
    size_t count, capacity;
} name_file;

static bool find_with_prefix(name_file *file, ew_text prefix, const char *joint,
                             const char *const *nouns) {
    static const char *const endings[] = {".tsv", ".tsv.gz", ".txt", ".txt.gz", ".csv", ".csv.gz"};
    for (; *nouns; nouns++) {
        for (size_t i = 0; i < EW_COUNT(endings); i++) {
            snprintf(file->path, sizeof file->path, "%.*s%s%s%s", (int)prefix.length, prefix.start,
                     joint, *nouns, endings[i]);
            if (access(file->path, F_OK) == 0)
                return true;
        }
    }
    *file->path = '\0';
    return false;
}

/* Beside A_matrix.mtx lies A_genes.tsv; beside A.mtx, A_genes.tsv, A.genes.tsv or genes.tsv. */
static void find_file(name_file *file, const char *given, const char *matrix,
                      const char *const *nouns) {
    const char *slash = strrchr(matrix, '/'), *name = slash ? slash + 1 : matrix;
    const char *ending = strcasestr(name, ".mtx"), *usual = strcasestr(name, "matrix.mtx");
    snprintf(file->path, sizeof file->path, "%s", given ? given : "");
    if (given || !ending)
        return;
    ew_text stem = {matrix, (size_t)((usual ? usual : ending) - matrix)};
    if (usual)
        find_with_prefix(file, stem, "", nouns);
    else if (!find_with_prefix(file, stem, "_", nouns) && !find_with_prefix(file, stem, ".", nouns))
        find_with_prefix(file, (ew_text){matrix, (size_t)(name - matrix)}, "", nouns);
}

static ew_status read_lines(name_file *file, ew_input *input, ew_fields *fields,
                            const char *encoding, ew_error *error) {
    EW_TRY(ew_input_open(input, file->path, error));
    EW_TRY(ew_input_decode(input, encoding, error));
    EW_TRY(ew_input_start_text(input, error));
    char separator = strcasestr(file->path, ".csv") ? ',' : '\t';
    for (size_t cell = 0;;) {
        ew_text line;
        EW_TRY(ew_input_filled_line(input, &line, error));
        if (!line.start)
            return EW_OK;
        EW_TRY(ew_fields_split(fields, line, separator, input, error));
        cell += file->count == 0 && fields->count > 1 && !*ew_fields_at(fields, 0);
        uint32_t name = ew_string_set_add(
            &file->texts, cell < fields->count ? ew_fields_text(fields, cell) : ew_text_of(""));
        if (name == EW_NONE || !EW_RESERVE(file->names, file->capacity, file->count + 1))
            return EW_FAIL_MEMORY(error);
        file->names[file->count++] = name;
    }
}

static ew_status read_file(name_file *file, const char *encoding, ew_error *error) {
    ew_input input = {0};
    ew_fields fields = {0};
    ew_status status = *file->path ? read_lines(file, &input, &fields, encoding, error) : EW_OK;
    ew_input_close(&input);
    ew_fields_free(&fields);
    return status;
}

/* 2 if it has that many names, 1 if it may have a header too, and else 0. */
static int fit(const name_file *file, size_t count) {
    return !*file->path || file->count == count ? 2 : file->count == count + 1;
}

static ew_text name_at(const name_file *file, size_t count, size_t index) {
    return ew_text_of(*file->path
                          ? ew_string_set_at(&file->texts, file->names[file->count - count + index])
                          : "");
}

static ew_status name_sheet(const name_file *features, const name_file *samples, size_t rows,
                            size_t columns, ew_sheet *sheet, bool *swapped, ew_error *error) {
    int straight = fit(samples, rows) * fit(features, columns);
    int turned = fit(samples, columns) * fit(features, rows);
    if (!straight && !turned)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has %zu rows and %zu columns, but there are %zu names of features (%s) "
                       "and %zu of samples (%s); name the right files with --feature-names and "
                       "--sample-names",
                       sheet->name.text, rows, columns, features->count,
                       *features->path ? ew_show_path(features->path).text : "no file",
                       samples->count,
                       *samples->path ? ew_show_path(samples->path).text : "no file");
    /* Cell Ranger, whose files these names are from, writes a feature a row. */
    *swapped = straight == turned
                   ? sheet->request->options.transpose || strstr(samples->path, "barcodes")
                   : turned > straight;
    sheet->rows = *swapped ? columns : rows;
    columns = *swapped ? rows : columns;
    EW_TRY(ew_sheet_check_size(sheet, 1, columns + sheet->rows, error));
    for (size_t column = 0; column < columns; column++)
        EW_TRY(ew_sheet_add_column(sheet, name_at(features, columns, column), 0, error));
    if (!ew_header_number_repeats(&sheet->header))
        return EW_FAIL_MEMORY(error);
    ew_sheet_flag_columns(sheet);
    if (!*samples->path || sheet->request->for_labels)
        return EW_OK;
    ew_sheet *names = ew_sheet_annotations(sheet, sheet->rows);
    if (!names)
        return EW_FAIL_MEMORY(error);
    ew_cell *cells;
    names->in_order = true;
    names->name = ew_show_path(samples->path);
    EW_TRY(ew_sheet_append(names, ew_text_of("row names"), EW_ROW_NAMES, &cells, error));
    for (size_t row = 0; row < sheet->rows; row++)
        EW_TRY(ew_sheet_parse_cell(names, name_at(samples, sheet->rows, row), EW_EXACT | EW_NOMINAL,
                                   &cells[row], error));
    return EW_OK;
}

ew_status ew_read_name_files(const char *path, size_t rows, size_t columns, ew_sheet *sheet,
                             bool *swapped, ew_error *error) {
    static const char *const nouns[2][4] = {{"features", "genes"},
                                            {"barcodes", "cells", "samples"}};
    const ew_read_request *request = sheet->request;
    const char *given[2] = {request->options.feature_names, request->options.sample_names};
    name_file *files = calloc(2, sizeof *files);
    if (!files)
        return EW_FAIL_MEMORY(error);
    ew_status status = EW_OK;
    for (size_t i = 0; status == EW_OK && i < 2; i++) {
        find_file(&files[i], given[i], path, nouns[i]);
        status = read_file(&files[i], request->encoding, error);
        if (*files[i].path)
            ew_note(sheet->notes, "%s names the %s.", ew_show_path(files[i].path).text,
                    i ? "samples" : "features");
    }
    if (status == EW_OK)
        status = name_sheet(&files[0], &files[1], rows, columns, sheet, swapped, error);
    for (size_t i = 0; i < 2; i++) {
        ew_string_set_free(&files[i].texts);
        free(files[i].names);
    }
    free(files);
    return status;
}
