/* Weka's ARFF, dense and sparse. */
#include "io/readers/reader.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"

typedef struct attribute {
    size_t first_level, level_count; /* in `levels`; no levels unless it is nominal */
    ew_cell omitted;                 /* what a sparse row means by leaving it out */
} attribute;

typedef struct arff_reading {
    ew_input *input;
    ew_sheet *sheet;
    ew_fields fields;
    attribute *attributes;
    uint32_t *levels; /* indices of texts, ascending within an attribute */
    size_t level_count, attribute_capacity, level_capacity;
    bool weighted;
} arff_reading;

static bool recognises_arff(ew_text start) {
    ew_text line = ew_next_telling_line(&start, '%');
    return ew_text_starts_like(line, "@relation") || ew_text_starts_like(line, "@attribute");
}

static bool cell_is(const ew_fields *fields, size_t index, const char *word) {
    return index < fields->count && ew_text_is_like(ew_fields_text(fields, index), word);
}

/* Splits the next line that says something; there are no fields at the end of the file. */
static ew_status next_fields(arff_reading *reading, ew_error *error) {
    ew_text line;
    do {
        reading->fields.count = 0;
        EW_TRY(ew_input_line(reading->input, &line, error));
        if (line.start)
            EW_TRY(ew_fields_split_arff(&reading->fields, line, error));
    } while (line.start && reading->fields.count == 0);
    reading->sheet->line = reading->input->line;
    if (line.start && reading->fields.open_quote && !cell_is(&reading->fields, 0, "@relation"))
        return EW_FAIL_LINE(reading->input, error, "%s",
                            "a quote never closes; the file is truncated, or it is a stray one");
    return EW_OK;
}

static ew_status read_levels(arff_reading *reading, attribute *declared, ew_error *error) {
    const ew_fields *fields = &reading->fields;
    if (!cell_is(fields, fields->count - 1, "}"))
        return EW_FAIL_LINE(reading->input, error, "%s", "the list of values lacks its closing }");
    if (!EW_RESERVE(reading->levels, reading->level_capacity, reading->level_count + fields->count))
        return EW_FAIL_MEMORY(error);
    for (size_t i = 3; i + 1 < fields->count; i++) {
        ew_text text = ew_fields_text(fields, i);
        ew_cell level;
        EW_TRY(ew_sheet_text_cell(reading->sheet, text, ew_number_parse(text, '.'), &level, error));
        if (declared->level_count++ == 0)
            declared->omitted = level;
        reading->levels[reading->level_count++] = ew_cell_text_index(level);
    }
    qsort(reading->levels + declared->first_level, declared->level_count, sizeof(uint32_t),
          ew_compare_indices);
    return EW_OK;
}

static ew_status read_attribute(arff_reading *reading, ew_error *error) {
    const ew_fields *fields = &reading->fields;
    size_t column = reading->sheet->header.count;
    if (!EW_RESERVE(reading->attributes, reading->attribute_capacity, column + 1))
        return EW_FAIL_MEMORY(error);
    attribute *declared = &reading->attributes[column];
    *declared = (attribute){reading->level_count, 0, EW_MISSING_CELL};
    unsigned flags = EW_NOMINAL | EW_EXACT;
    if (cell_is(fields, 2, "{")) {
        EW_TRY(read_levels(reading, declared, error));
    } else if (cell_is(fields, 2, "numeric") || cell_is(fields, 2, "real") ||
               cell_is(fields, 2, "integer")) {
        flags = ew_name_suggests_identifier(ew_fields_at(fields, 1)) ? EW_EXACT : 0;
        EW_TRY(ew_sheet_number_cell(reading->sheet, 0, 0, &declared->omitted, error));
    } else if (cell_is(fields, 2, "date")) {
        flags = EW_DATE | EW_EXACT;
    } else if (!cell_is(fields, 2, "string")) {
        return EW_FAIL_LINE(reading->input, error,
                            "an attribute needs a name, quoted if it has spaces, and a type: "
                            "numeric, string, date or {values}; found '%s'",
                            ew_show(fields->count > 2 ? ew_fields_at(fields, 2) : "").text);
    }
    return ew_sheet_add_column(reading->sheet, ew_fields_text(fields, 1), flags, error);
}

static ew_status read_declarations(arff_reading *reading, ew_error *error) {
    const ew_fields *fields = &reading->fields;
    ew_sheet *sheet = reading->sheet;
    for (;;) {
        EW_TRY(next_fields(reading, error));
        if (fields->count == 0)
            return EW_FAIL(error, EW_BAD_INPUT, "%s ends before its @data line; is it truncated?",
                           sheet->name.text);
        if (cell_is(fields, 0, "@data") && sheet->header.count > 0)
            break;
        if (cell_is(fields, 0, "@attribute"))
            EW_TRY(read_attribute(reading, error));
        else if (!cell_is(fields, 0, "@relation"))
            return EW_FAIL_LINE(reading->input, error,
                                "expected @relation, @attribute lines and then @data, not '%s'",
                                ew_show(ew_fields_at(fields, 0)).text);
    }
    if (!ew_header_number_repeats(&sheet->header))
        return EW_FAIL_MEMORY(error);
    sheet->implied_target = (uint32_t)sheet->header.last;
    ew_sheet_flag_columns(sheet);
    return EW_OK;
}

static ew_status read_value(arff_reading *reading, size_t index, size_t column, ew_cell *cell,
                            ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    const attribute *declared = &reading->attributes[column];
    ew_text text = ew_fields_text(&reading->fields, index);
    unsigned flags = sheet->flags[column];
    if (!flags && ew_number_scan(text.start, '.', &cell->number) == text.start + text.length &&
        !ew_request_may_list(sheet->request, cell->number))
        return EW_OK;
    if (declared->level_count == 0 || flags & EW_IGNORED)
        return ew_sheet_parse_cell(sheet, text, flags, cell, error);
    /* A declared value such as NA is a category like any other. */
    *cell = EW_MISSING_CELL;
    if (ew_text_is(text, "?") || ew_request_lists_word(sheet->request, text))
        return EW_OK;
    EW_TRY(ew_sheet_text_cell(sheet, text, NAN, cell, error));
    uint32_t level = ew_cell_text_index(*cell);
    if (bsearch(&level, reading->levels + declared->first_level, declared->level_count,
                sizeof level, ew_compare_indices))
        return EW_OK;
    return EW_FAIL_LINE(reading->input, error,
                        "'%s' is not among the declared values of '%s'; correct it, declare it, "
                        "or list it in --missing",
                        ew_show_text(text).text,
                        ew_show(ew_header_name(&sheet->header, column)).text);
}

static ew_status read_sparse_row(arff_reading *reading, size_t count, ew_cell *row,
                                 ew_error *error) {
    const ew_fields *fields = &reading->fields;
    size_t columns = reading->sheet->header.count;
    if (count % 2 != 0 || !cell_is(fields, count - 1, "}"))
        return EW_FAIL_LINE(reading->input, error, "%s",
                            "a sparse row must read {index value, ...}; is the file truncated?");
    for (size_t column = 0; column < columns; column++)
        row[column] = reading->attributes[column].omitted;
    double previous = -1;
    for (size_t i = 1; i + 1 < count; i += 2) {
        double index = ew_number_parse(ew_fields_text(fields, i), EW_NO_MARK);
        if (!(index > previous && index < (double)columns && index == floor(index)))
            return EW_FAIL_LINE(reading->input, error,
                                "'%s' is out of place; indices must rise, from 0 to at most %zu",
                                ew_show(ew_fields_at(fields, i)).text, columns - 1);
        previous = index;
        EW_TRY(read_value(reading, i + 1, (size_t)index, &row[(size_t)index], error));
    }
    return EW_OK;
}

static ew_status read_row(arff_reading *reading, ew_cell *row, ew_error *error) {
    const ew_fields *fields = &reading->fields;
    size_t columns = reading->sheet->header.count;
    size_t count = fields->count;
    if (count > 3 && cell_is(fields, count - 1, "}") && cell_is(fields, count - 3, "{")) {
        reading->weighted = true;
        count -= 3;
    }
    if (cell_is(fields, 0, "{"))
        return read_sparse_row(reading, count, row, error);
    if (count != columns)
        return EW_FAIL_LINE(reading->input, error,
                            "the row has %zu value%s, but %zu attributes are declared; %s", count,
                            ew_plural(count), columns,
                            count < columns && reading->input->line_is_open
                                ? "the file ends in this row, so it looks truncated"
                                : "write ? for a missing value, and quote values with spaces");
    for (size_t column = 0; column < columns; column++)
        EW_TRY(read_value(reading, column, column, &row[column], error));
    return EW_OK;
}

static ew_status read_table(arff_reading *reading, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    snprintf(sheet->format, sizeof sheet->format, "ARFF");
    EW_TRY(read_declarations(reading, error));
    for (;; sheet->rows++) {
        EW_TRY(next_fields(reading, error));
        if (reading->fields.count == 0)
            break;
        ew_cell *row;
        EW_TRY(ew_sheet_next_row(sheet, &row, error));
        EW_TRY(read_row(reading, row, error));
    }
    if (reading->weighted)
        ew_note(sheet->notes, "The rows' weights are not used.");
    return ew_sheet_turn(sheet, error);
}

static ew_status read_arff(ew_input *input, const char *path, ew_sheet *sheet, ew_error *error) {
    (void)path;
    arff_reading reading = {.input = input, .sheet = sheet};
    ew_status status = read_table(&reading, error);
    ew_fields_free(&reading.fields);
    free(reading.attributes);
    free(reading.levels);
    return status;
}

const ew_reader ew_arff_reader = {.name = "arff",
                                  .extensions = " arff ",
                                  .is_text = true,
                                  .recognises = recognises_arff,
                                  .read = read_arff};
