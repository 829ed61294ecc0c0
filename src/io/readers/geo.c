/* GEO series matrices. Lines that start with ! describe the series and its samples, and the table
   lies between two marks. */
#include <stdio.h>
#include <stdlib.h>

#include "base/record.h"
#include "io/readers/csv.h"

static const char BEGIN[] = "!series_matrix_table_begin", END[] = "!series_matrix_table_end";
static const char SAMPLE[] = "!Sample_", CHARACTERISTICS[] = "characteristics_";

typedef struct geo_reading {
    ew_input *input;
    ew_sheet *sheet, *samples;
    char separator;
    bool marked;       /* the table has the mark before it, and so must have the one after */
    ew_record pending; /* a line about the samples, and those that a line break in a cell made */
    size_t pending_line;
    ew_fields fields;
} geo_reading;

static bool recognises_geo(ew_text start) {
    ew_text line = ew_next_telling_line(&start, '\0');
    return ew_text_starts_like(line, "!Series_") || ew_text_starts_like(line, SAMPLE);
}

/* The column of this name whose cell for the sample is still free. A key may come twice. */
static ew_status find_cell(ew_sheet *samples, const char *name, unsigned flags, size_t sample,
                           ew_cell **cell, ew_error *error) {
    const ew_header *header = &samples->header;
    uint32_t index = ew_string_set_find(&header->names, ew_text_of(name));
    if (index == EW_NONE)
        index = ew_string_set_find_like(&header->names, ew_text_of(name));
    for (size_t column = 0; index < EW_SEVERAL && column < header->count; column++) {
        *cell = samples->cells + column * samples->rows + sample;
        if (header->name_of[column] == index && ew_cell_is_missing(**cell))
            return EW_OK;
    }
    EW_TRY(ew_sheet_append(samples, ew_text_of(name), flags, cell, error));
    *cell += sample;
    return EW_OK;
}

/* The first outside brackets, or NULL. */
static const char *find_colon(ew_text text) {
    size_t depth = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.start[i] == ':' && depth == 0)
            return text.start + i;
        depth += (size_t)(text.start[i] == '(') - (text.start[i] == ')' && depth > 0);
    }
    return memchr(text.start, ':', text.length);
}

/* A characteristic is "key: value", and goes by its key. The other fields, such as the protocol or
 * the date of submission, are used only where an option names them. */
static ew_status take_cell(ew_sheet *samples, const char *field, ew_text text, size_t sample,
                           ew_error *error) {
    bool characteristic = ew_text_starts_like(ew_text_of(field), CHARACTERISTICS);
    const char *colon = characteristic ? find_colon(text) : NULL;
    char name[160];
    snprintf(name, sizeof name, "%.140s", ew_show(field).text);
    if (colon && colon > text.start) {
        const char *channel = field + strlen(CHARACTERISTICS);
        bool first = ew_text_is_like(ew_text_of(channel), "ch1");
        ew_text key = ew_text_trim((ew_text){text.start, (size_t)(colon - text.start)});
        snprintf(name, sizeof name, "%.140s%s%.8s", ew_show_text(key).text, first ? "" : "_",
                 first ? "" : ew_show(channel).text);
        text = ew_text_after(text, (size_t)(colon + 1 - text.start));
    }
    /* GEO's free text is in any encoding, and is no reason to refuse the file. */
    if (ew_text_trim(text).length == 0 || (!characteristic && !ew_text_is_utf8(text)))
        return EW_OK;
    ew_cell *cell;
    EW_TRY(find_cell(samples, name, characteristic ? 0 : EW_IGNORED, sample, &cell, error));
    return ew_sheet_parse_cell(samples, text, EW_EXACT, cell, error);
}

/* Older series have several characteristics in one cell, between semicolons. */
static ew_status take_parts(ew_sheet *samples, const char *field, ew_text text, size_t sample,
                            ew_error *error) {
    for (size_t i = 0; ew_text_starts_like(ew_text_of(field), CHARACTERISTICS) && i < text.length;
         i++) {
        ew_text before = {text.start, i}, after = ew_text_after(text, i + 1);
        if (text.start[i] == ';' && memchr(before.start, ':', i) &&
            after.start[strcspn(after.start, ":;")] == ':' &&
            (!memchr(before.start, '(', i) || memchr(before.start, ')', i))) {
            EW_TRY(take_cell(samples, field, before, sample, error));
            text = after;
            i = 0;
        }
    }
    return take_cell(samples, field, text, sample, error);
}

static ew_status take_pending(geo_reading *reading, ew_error *error) {
    const ew_fields *fields = &reading->fields;
    if (reading->pending.failed)
        return EW_FAIL_MEMORY(error);
    if (reading->pending.size == 0)
        return EW_OK;
    ew_text line = {(const char *)reading->pending.bytes, reading->pending.size};
    reading->pending.size = 0;
    /* GEO puts quotes around a cell, and does not double those within. */
    EW_TRY(reading->separator == '\t'
               ? ew_fields_split_plainly(&reading->fields, line, '\t', error)
               : ew_fields_split(&reading->fields, line, reading->separator, NULL, error));
    if (!reading->samples) {
        ew_cell *ids;
        if (!(reading->samples =
                  ew_sheet_annotations(reading->sheet, ew_fields_filled(fields) - 1)))
            return EW_FAIL_MEMORY(error);
        EW_TRY(ew_sheet_append(reading->samples, ew_text_of("geo_accession"), EW_ROW_NAMES, &ids,
                               error));
    }
    ew_sheet *samples = reading->samples;
    samples->line = reading->pending_line;
    if (fields->count <= samples->rows || ew_fields_filled(fields) > samples->rows + 1)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s, line %zu: %s has %zu values for %zu samples, so the file is truncated "
                       "or was edited; download it again",
                       samples->name.text, samples->line, ew_show(ew_fields_at(fields, 0)).text,
                       fields->count - 1, samples->rows);
    const char *field = ew_text_after(ew_fields_text(fields, 0), strlen(SAMPLE)).start;
    for (size_t sample = 0; sample < samples->rows; sample++)
        EW_TRY(take_parts(samples, field, ew_fields_text(fields, sample + 1), sample, error));
    return EW_OK;
}

static ew_status read_annotations(geo_reading *reading, ew_error *error) {
    for (;;) {
        ew_text line;
        /* Someone may have removed the mark before the header. */
        EW_TRY(ew_input_peek(reading->input, sizeof "\"ID_REF", &line, error));
        if (ew_text_starts_like(line, "ID_REF") || ew_text_starts_like(line, "\"ID_REF"))
            return take_pending(reading, error);
        EW_TRY(ew_input_line(reading->input, &line, error));
        if (!line.start)
            return EW_FAIL_LINE(reading->input, error,
                                "the file ends before %s, so it is truncated; download it again",
                                BEGIN);
        bool starts = line.start[0] == '!';
        if (starts)
            EW_TRY(take_pending(reading, error));
        if ((reading->marked = ew_text_starts_like(line, BEGIN)))
            return EW_OK;
        size_t key = strcspn(line.start, "\t,;\r\n");
        if (ew_text_starts_like(line, SAMPLE) && key < line.length) {
            reading->separator = line.start[key];
            reading->pending_line = reading->input->line;
        } else if (starts || reading->pending.size == 0 ||
                   strspn(line.start, "\t,; ") >= line.length) {
            continue;
        } else {
            ew_record_bytes(&reading->pending, (char[]){' '}, 1);
        }
        ew_record_bytes(&reading->pending, (char *)line.start, line.length);
    }
}

static ew_status read_series(geo_reading *reading, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    EW_TRY(read_annotations(reading, error));
    if (reading->samples && !ew_header_number_repeats(&reading->samples->header))
        return EW_FAIL_MEMORY(error);
    /* The first column has the accessions, by which the samples are matched. */
    if (sheet->annotations && sheet->annotations->rows > 0 &&
        ew_cell_is_missing(sheet->annotations->cells[0]))
        ew_sheet_drop_annotations(sheet);
    if (!sheet->request->for_labels) {
        ew_layout layout;
        EW_TRY(ew_csv_declare(reading->input, sheet->request, 1, &layout, error));
        layout.end_mark = reading->marked ? END : NULL;
        EW_TRY(ew_csv_read_declared(reading->input, &layout, sheet, error));
        if (sheet->rows == 0)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "%s has no values, as is usual for sequencing; give the series' file of "
                           "counts as the table, and this one as --labels",
                           sheet->name.text);
    }
    snprintf(sheet->format, sizeof sheet->format, "GEO series matrix");
    return EW_OK;
}

static ew_status read_geo(ew_input *input, const char *path, ew_sheet *sheet, ew_error *error) {
    (void)path;
    geo_reading reading = {.input = input, .sheet = sheet};
    ew_status status = read_series(&reading, error);
    free(reading.pending.bytes);
    ew_fields_free(&reading.fields);
    return status;
}

const ew_reader ew_geo_reader = {.name = "geo",
                                 .extensions = " geo ",
                                 .is_text = true,
                                 .can_transpose = true,
                                 .recognises = recognises_geo,
                                 .read = read_geo};
