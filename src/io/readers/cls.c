/* GenePattern's CLS, which labels samples by their order. Classes take a line of counts, a # line
   of names and the labels. Numbers take "#numeric", and then a # line and the values of each
   profile. */
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "io/readers/reader.h"

enum { SAMPLES, CLASSES, ONE, SIZES };

typedef struct cls_reading {
    ew_input *input;
    ew_sheet *sheet;
    ew_fields names, words;
    ew_cell *cells;
    size_t count, capacity;
} cls_reading;

static bool is_numeric(ew_text line) {
    return ew_text_is_like(ew_text_trim(line), "#numeric");
}

static bool recognises_cls(ew_text start) {
    ew_text first = ew_next_telling_line(&start, '\0'), second = ew_next_telling_line(&start, '\0');
    size_t sizes[SIZES];
    return second.length > 0 && second.start[0] == '#' &&
           (is_numeric(first) || (ew_parse_sizes(first, sizes, SIZES) == SIZES && sizes[ONE] == 1));
}

/* Reads values up to the next # line, which it leaves in *line. */
static ew_status read_values(cls_reading *reading, ew_text *line, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    for (reading->count = 0;;) {
        EW_TRY(ew_input_filled_line(reading->input, line, error));
        if (!line->start || line->start[0] == '#')
            return EW_OK;
        sheet->line = reading->input->line;
        EW_TRY(ew_fields_split(&reading->words, *line, EW_WHITESPACE, NULL, error));
        if (!EW_RESERVE(reading->cells, reading->capacity, reading->count + reading->words.count))
            return EW_FAIL_MEMORY(error);
        for (size_t i = 0; i < reading->words.count; i++)
            EW_TRY(ew_sheet_parse_cell(sheet, ew_fields_text(&reading->words, i), EW_EXACT,
                                       &reading->cells[reading->count++], error));
    }
}

static ew_status add_values(const cls_reading *reading, const char *name, unsigned flags,
                            ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    if (reading->count != sheet->rows || sheet->rows == 0)
        return EW_FAIL_LINE(
            reading->input, error,
            "there are %zu values for %zu samples; the file is truncated, or a count is wrong",
            reading->count, sheet->rows);
    ew_cell *cells;
    EW_TRY(ew_sheet_append(sheet, ew_text_of(name), flags, &cells, error));
    memcpy(cells, reading->cells, sheet->rows * sizeof *cells);
    return EW_OK;
}

static ew_status read_profiles(cls_reading *reading, ew_text line, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    while (line.start) {
        ew_shown name = ew_show_text(ew_text_trim(ew_text_after(line, 1)));
        EW_TRY(read_values(reading, &line, error));
        sheet->rows = sheet->header.count ? sheet->rows : reading->count;
        EW_TRY(add_values(reading, name.text, 0, error));
    }
    return ew_header_number_repeats(&sheet->header) ? EW_OK : EW_FAIL_MEMORY(error);
}

static size_t place_of_name(const cls_reading *reading, ew_cell label) {
    ew_digits digits;
    ew_text text = ew_text_of(ew_sheet_text(reading->sheet, label, &digits));
    size_t place = 0;
    while (place < reading->names.count &&
           !ew_text_is_like(text, ew_fields_at(&reading->names, place)))
        place++;
    return place;
}

/* A label is a class's name, or its number from 0, or else takes the next name when it first comes.
 */
static ew_status name_labels(cls_reading *reading, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    size_t classes = reading->names.count;
    bool named = true, numbered = true, in_order = true;
    ew_string_set seen = {0};
    for (size_t i = 0; i < reading->count; i++) {
        ew_cell label = reading->cells[i];
        double value = ew_sheet_value(sheet, label);
        named &= ew_cell_is_missing(label) || place_of_name(reading, label) < classes;
        numbered &= ew_cell_is_missing(label) ||
                    (value >= 0 && value < (double)classes && value == (double)(size_t)value);
    }
    ew_status status = EW_OK;
    for (size_t i = 0; status == EW_OK && !named && i < reading->count; i++) {
        ew_digits digits;
        ew_cell *label = &reading->cells[i];
        if (ew_cell_is_missing(*label))
            continue;
        size_t order = ew_string_set_add(&seen, ew_text_of(ew_sheet_text(sheet, *label, &digits)));
        size_t place = numbered ? (size_t)ew_sheet_value(sheet, *label) : order;
        in_order &= place == order;
        status = place < classes
                     ? ew_sheet_text_cell(sheet, ew_fields_text(&reading->names, place), NAN, label,
                                          error)
                     : EW_FAIL_LINE(reading->input, error,
                                    "there are more labels than the %zu classes", classes);
    }
    ew_string_set_free(&seen);
    if (!in_order)
        ew_note(
            sheet->notes,
            "In %s, label 0 is taken for '%s', as GenePattern does. GSEA would give that name to "
            "the first sample's class; check which is meant.",
            sheet->name.text, ew_show(ew_fields_at(&reading->names, 0)).text);
    return status;
}

static ew_status read_labels(cls_reading *reading, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    ew_text line;
    size_t sizes[SIZES];
    if (!sheet->request->for_labels)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s is a CLS file, which holds only labels; give it as --labels",
                       sheet->name.text);
    EW_TRY(ew_input_filled_line(reading->input, &line, error));
    bool numeric = line.start && is_numeric(line);
    if (!line.start || (!numeric && ew_parse_sizes(line, sizes, SIZES) != SIZES))
        return EW_FAIL_LINE(
            reading->input, error, "%s",
            "a CLS file starts with #numeric, or with the counts of samples and classes and a 1");
    EW_TRY(ew_input_filled_line(reading->input, &line, error));
    if (!line.start || line.start[0] != '#')
        return EW_FAIL_LINE(reading->input, error, "%s", "expected a # and then the names");
    if (numeric)
        return read_profiles(reading, line, error);
    EW_TRY(ew_fields_split(&reading->names, ew_text_after(line, 1), EW_WHITESPACE, NULL, error));
    if (reading->names.count != sizes[CLASSES])
        return EW_FAIL_LINE(reading->input, error,
                            "there are %zu names for %zu classes; write each name as one word",
                            reading->names.count, sizes[CLASSES]);
    sheet->rows = sizes[SAMPLES];
    sheet->implied_target = 0;
    EW_TRY(read_values(reading, &line, error));
    EW_TRY(name_labels(reading, error));
    return add_values(reading, "class", EW_NOMINAL, error);
}

static ew_status read_cls(ew_input *input, const char *path, ew_sheet *sheet, ew_error *error) {
    (void)path;
    cls_reading reading = {.input = input, .sheet = sheet};
    ew_status status = read_labels(&reading, error);
    ew_fields_free(&reading.names);
    ew_fields_free(&reading.words);
    free(reading.cells);
    return status;
}

const ew_reader ew_cls_reader = {.name = "cls",
                                 .extensions = " cls ",
                                 .is_text = true,
                                 .can_transpose = true,
                                 .recognises = recognises_cls,
                                 .read = read_cls};
