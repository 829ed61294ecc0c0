#include "io/records/records.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/strings/notes.h"
#include "io/csv_cell.h"
#include "io/number.h"

static ew_status start(ew_records *records, const ew_read_request *request, ew_error *error) {
    ew_layout layout;
    EW_TRY(ew_layout_find(&records->input, request, &layout, error));
    records->separator = layout.separator;
    records->decimal = layout.decimal;
    records->line = records->header_line = layout.header_line;
    records->skips_row_names = layout.header_is_short;
    EW_TRY(ew_layout_split_line(&layout, &records->input, layout.header_line, &records->header,
                                error));
    records->width = ew_fields_filled(&records->header);
    for (ew_text line = ew_text_of(""); line.start && records->input.line + 1 < layout.data_line;)
        EW_TRY(ew_input_line(&records->input, &line, error));
    return EW_OK;
}

ew_status ew_records_start(ew_records *records, const char *const *known, ew_error *error) {
    return start(records, &(ew_read_request){.known_names = known}, error);
}

ew_status ew_records_start_numbers(ew_records *records, size_t count, ew_error *error) {
    /* Beside a single number, a comma can only be its decimal mark. */
    return start(records,
                 &(ew_read_request){.numbers_only = true, .separator = count == 1 ? '\t' : 0},
                 error);
}

ew_status ew_records_open(ew_records *records, const char *path, const char *encoding,
                          const char *const *known, ew_error *error) {
    *records = (ew_records){0};
    EW_TRY(ew_input_open(&records->input, path, error));
    EW_TRY(ew_input_decode(&records->input, encoding, error));
    EW_TRY(ew_input_start_text(&records->input, error));
    return ew_records_start(records, known, error);
}

void ew_records_close(ew_records *records) {
    ew_input_close(&records->input);
    ew_fields_free(&records->header);
    ew_fields_free(&records->row);
}

ew_status ew_records_find(const ew_records *records, const char *name, uint32_t *column,
                          ew_error *error) {
    *column = EW_NONE;
    for (uint32_t i = 0; i < records->width; i++) {
        if (!ew_same_name(ew_fields_at(&records->header, i), name))
            continue;
        if (*column != EW_NONE)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "%s, line %zu: columns %u and %u are both '%s'; remove one",
                           records->input.name.text, records->header_line, *column + 1, i + 1,
                           ew_show(name).text);
        *column = i;
    }
    return EW_OK;
}

ew_status ew_records_require(const ew_records *records, const char *name, uint32_t *column,
                             ew_error *error) {
    EW_TRY(ew_records_find(records, name, column, error));
    if (*column != EW_NONE)
        return EW_OK;
    ew_tally names = {0};
    for (size_t i = 0; i < records->width; i++)
        ew_tally_add(&names, ew_fields_at(&records->header, i));
    return EW_FAIL(error, EW_BAD_INPUT, "%s, line %zu: there is no column '%s' among %s; add it",
                   records->input.name.text, records->header_line, ew_show(name).text,
                   ew_tally_list(&names).text);
}

/* As in files that were joined end to end. */
static bool repeats_header(const ew_records *records) {
    for (uint32_t i = 0; i < records->width; i++)
        if (!ew_same_name(ew_records_cell(records, i), ew_fields_at(&records->header, i)))
            return false;
    return records->width > 0;
}

ew_status ew_records_next(ew_records *records, bool *found, ew_error *error) {
    for (*found = false; !*found;) {
        ew_text line;
        EW_TRY(ew_input_line(&records->input, &line, error));
        if (!line.start && records->rows == 0)
            return EW_FAIL(error, EW_BAD_INPUT, "%s has no rows%s", records->input.name.text,
                           records->header_line ? " below its header" : "");
        if (!line.start)
            return ew_decimal_check(&records->decimal, records->input.name.text, false, error);
        if (!records->header_line && ew_is_comment(line))
            continue;
        records->line = records->input.line;
        EW_TRY(ew_fields_split(&records->row, line, records->separator,
                               records->unquoted ? NULL : &records->input, error));
        if (records->skips_row_names && (line.start[0] == '"' || !records->header_line) &&
            records->row.count > records->width)
            memmove(records->row.starts, records->row.starts + 1,
                    --records->row.count * sizeof *records->row.starts);
        size_t filled = ew_fields_filled(&records->row);
        bool comment = filled == 1 && records->width > 1 && ew_records_cell(records, 0)[0] == '#';
        if (records->header_line && filled > records->width && !records->unquoted)
            return EW_FAIL_RECORD(records, error,
                                  "%zu cells under a header of %zu; put quotes around a cell that "
                                  "holds the separator",
                                  filled, records->width);
        *found = filled > 0 && !comment && !repeats_header(records);
    }
    records->rows++;
    return EW_OK;
}

const char *ew_records_cell(const ew_records *records, uint32_t column) {
    return column < records->row.count ? ew_fields_at(&records->row, column) : "";
}

static ew_status refuse_cell(const ew_records *records, uint32_t column, const char *cause,
                             ew_error *error) {
    ew_shown name;
    if (column < records->width)
        snprintf(name.text, sizeof name.text, "'%.250s'",
                 ew_show(ew_fields_at(&records->header, column)).text);
    else
        snprintf(name.text, sizeof name.text, "value %u", column + 1);
    const char *cell = ew_records_cell(records, column);
    if (!*cell)
        return EW_FAIL_RECORD(records, error, "%s is empty; fill it in or remove the row",
                              name.text);
    return EW_FAIL_RECORD(records, error, "%s is '%s', which %s", name.text, ew_show(cell).text,
                          cause);
}

ew_status ew_records_text(const ew_records *records, uint32_t column, const char **text,
                          ew_error *error) {
    ew_text cell = ew_csv_unguard(ew_text_of(ew_records_cell(records, column)));
    *text = cell.start;
    if (cell.length == 0 || !ew_text_is_utf8(cell))
        return refuse_cell(records, column,
                           "is not UTF-8; name the encoding, as in --encoding Windows-1252", error);
    return EW_OK;
}

ew_status ew_records_number(ew_records *records, uint32_t column, double *value, ew_error *error) {
    ew_text text = ew_text_of(ew_records_cell(records, column));
    *value = ew_decimal_parse(&records->decimal, text, records->line);
    return isfinite(*value)
               ? EW_OK
               : refuse_cell(records, column,
                             "is no finite number; write it in digits, without a unit", error);
}
