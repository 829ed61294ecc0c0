/* GenePattern's GCT: a version, the sizes, a header and a feature a line. Version 1.2 has one
   column of descriptions; 1.3 has any number of them, and lines that describe the samples. */
#include <stdio.h>

#include "io/readers/csv.h"

enum { FEATURES, SAMPLES, FEATURE_FIELDS, SAMPLE_FIELDS, SIZES };

typedef struct gct_reading {
    ew_input *input;
    ew_sheet *sheet;
    size_t sizes[SIZES];
    ew_layout layout;
    ew_fields fields;
} gct_reading;

static bool recognises_gct(ew_text start) {
    return (ew_text_starts_like(start, "#1.2") || ew_text_starts_like(start, "#1.3")) &&
           start.length > 4 && strchr(" \t,;\r\n", start.start[4]);
}

static ew_status read_sizes(gct_reading *reading, ew_error *error) {
    ew_text line;
    EW_TRY(ew_input_filled_line(reading->input, &line, error));
    if (!line.start || !(ew_text_starts_like(line, "#1.2") || ew_text_starts_like(line, "#1.3")))
        return EW_FAIL_LINE(
            reading->input, error, "%s",
            "a GCT file starts with #1.2 or #1.3; for a plain table, give --format csv");
    size_t wanted = line.start[3] == '2' ? 2 : SIZES;
    reading->sizes[FEATURE_FIELDS] = 1;
    EW_TRY(ew_input_filled_line(reading->input, &line, error));
    size_t found = line.start ? ew_parse_sizes(line, reading->sizes, SIZES) : 0;
    if (found != wanted && found != 2)
        return EW_FAIL_LINE(
            reading->input, error,
            "expected %zu whole numbers, the first two counting features and samples", wanted);
    /* Some writers give version 1.3 only two sizes where it has no annotation. */
    reading->sizes[FEATURE_FIELDS] -= found < wanted;
    return EW_OK;
}

/* The header and each line after it that describes the samples become a column. */
static ew_status read_annotations(gct_reading *reading, ew_sheet *samples, ew_error *error) {
    const ew_fields *fields = &reading->fields;
    size_t first = reading->layout.annotation_columns, width = first + samples->rows;
    for (size_t index = 0; index <= reading->sizes[SAMPLE_FIELDS]; index++) {
        ew_text line;
        EW_TRY(ew_input_filled_line(reading->input, &line, error));
        EW_TRY(ew_fields_split(&reading->fields, line.start ? line : ew_text_of(""),
                               reading->layout.separator, reading->input, error));
        if (fields->count < width || ew_fields_filled(fields) > width)
            return EW_FAIL_LINE(
                reading->input, error,
                "the line has %zu cells, but the sizes at the top say %zu; the file "
                "is truncated, or those are wrong",
                fields->count, width);
        ew_cell *cells;
        samples->line = reading->input->line;
        EW_TRY(ew_sheet_append(samples, ew_text_of(index ? ew_fields_at(fields, 0) : "sample"),
                               index ? 0 : EW_ROW_NAMES, &cells, error));
        for (size_t sample = 0; sample < samples->rows; sample++) {
            ew_text text = ew_fields_text(fields, first + sample);
            /* CMap's code for no value. */
            if (index == 0 || !ew_text_is(text, "-666"))
                EW_TRY(ew_sheet_parse_cell(samples, text, EW_EXACT, &cells[sample], error));
        }
    }
    reading->layout.data_line = reading->input->line + 1;
    return ew_header_number_repeats(&samples->header) ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status read_table(gct_reading *reading, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    EW_TRY(read_sizes(reading, error));
    EW_TRY(ew_csv_declare(reading->input, sheet->request, 1 + reading->sizes[FEATURE_FIELDS],
                          &reading->layout, error));
    ew_sheet *samples = ew_sheet_annotations(sheet, reading->sizes[SAMPLES]);
    if (!samples)
        return EW_FAIL_MEMORY(error);
    ew_input_mark top = ew_input_hold(reading->input);
    EW_TRY(read_annotations(reading, samples, error));
    ew_input_rewind(reading->input, top);
    if (sheet->request->for_labels)
        return EW_OK;
    EW_TRY(ew_csv_read_declared(reading->input, &reading->layout, sheet, error));
    size_t features = sheet->rows ? sheet->header.count - 1 : 0;
    snprintf(sheet->format, sizeof sheet->format, "GCT");
    if (features == reading->sizes[FEATURES])
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s has %zu features, but the sizes at its top say %zu; it is truncated, or "
                   "those need correcting",
                   sheet->name.text, features, reading->sizes[FEATURES]);
}

static ew_status read_gct(ew_input *input, const char *path, ew_sheet *sheet, ew_error *error) {
    (void)path;
    gct_reading reading = {.input = input, .sheet = sheet};
    ew_status status = read_table(&reading, error);
    ew_fields_free(&reading.fields);
    return status;
}

const ew_reader ew_gct_reader = {.name = "gct",
                                 .extensions = " gct ",
                                 .is_text = true,
                                 .can_transpose = true,
                                 .recognises = recognises_gct,
                                 .read = read_gct};
