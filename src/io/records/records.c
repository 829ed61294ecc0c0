#include "io/records/records.h"

#include <math.h>
#include <string.h>

#include "base/strings/notes.h"
#include "io/csv_cell.h"
#include "io/number.h"

enum { HEADER_LINES = 1000, SAMPLE_ROWS = 1000 };

static const char *next_significant(const char *name) {
    while (*name && !ew_is_letter(*name) && !ew_is_digit(*name))
        name++;
    return name;
}

bool ew_records_same_name(const char *first, const char *second) {
    for (;; first++, second++) {
        first = next_significant(first);
        second = next_significant(second);
        if (!*first || ew_fold_case(*first) != ew_fold_case(*second))
            return !*first && !*second;
    }
}

static size_t count_known(const ew_fields *fields, const char *const *known) {
    size_t count = 0;
    for (; *known; known++) {
        size_t column = 0;
        while (column < fields->count &&
               !ew_records_same_name(ew_fields_at(fields, column), *known))
            column++;
        count += column < fields->count;
    }
    return count;
}

static ew_status find_header(ew_records *records, const char *const *known, ew_error *error) {
    size_t most = 0;
    while (records->input.line < HEADER_LINES) {
        ew_text line;
        EW_TRY(ew_input_line(&records->input, &line, error));
        if (!line.start)
            break;
        /* Spaces come last, and only where nothing else splits: prose may list the names too. */
        bool split = false;
        for (const char *separator = ",;\t| "; *separator; separator++) {
            if (*separator == EW_WHITESPACE ? split : !memchr(line.start, *separator, line.length))
                continue;
            split |= *separator != '\t';
            EW_TRY(ew_fields_split(&records->row, line, *separator, NULL, error));
            size_t count = count_known(&records->row, known);
            if (count > most) {
                most = count;
                records->separator = *separator;
                records->header_line = records->input.line;
            }
        }
    }
    return EW_OK;
}

/* The decimal mark that a cell proves, or EW_NO_MARK: 1,234 and 1.234 prove nothing. */
static int mark_shown_by(ew_text text) {
    if (!strpbrk(text.start, ".,"))
        return EW_NO_MARK;
    bool point = !isnan(ew_number_parse(text, '.')) || !isnan(ew_number_parse_grouped(text, '.'));
    bool comma = !isnan(ew_number_parse(text, ',')) || !isnan(ew_number_parse_grouped(text, ','));
    return point == comma ? EW_NO_MARK : point ? '.' : ',';
}

/* A fault in these rows is reported when the caller reaches it, after any earlier one. */
static void find_mark(ew_records *records) {
    size_t points = 0, commas = 0;
    bool found = true;
    ew_input_mark start = ew_input_hold(&records->input);
    while (records->rows < SAMPLE_ROWS && ew_records_next(records, &found, NULL) == EW_OK && found)
        for (size_t column = 0; column < records->row.count; column++) {
            int mark = mark_shown_by(ew_fields_text(&records->row, column));
            points += mark == '.';
            commas += mark == ',';
        }
    ew_input_rewind(&records->input, start);
    records->rows = 0;
    records->line = records->header_line;
    records->mark = commas > points ? ',' : points > 0 ? '.' : EW_NO_MARK;
}

ew_status ew_records_start(ew_records *records, const char *const *known, ew_error *error) {
    ew_input_mark top = ew_input_hold(&records->input);
    EW_TRY(find_header(records, known, error));
    ew_input_rewind(&records->input, top);
    if (!records->header_line) {
        ew_tally names = {0};
        for (; *known; known++)
            ew_tally_add(&names, *known);
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has no header; start it with a row of names like %s",
                       records->input.name.text, ew_tally_list(&names).text);
    }
    ew_text line;
    do
        EW_TRY(ew_input_line(&records->input, &line, error));
    while (records->input.line < records->header_line);
    /* NumPy and gnuplot write the header as a comment. */
    if (records->separator == EW_WHITESPACE && line.start[0] == '#')
        line = ew_text_after(line, 1);
    EW_TRY(ew_fields_split(&records->header, line, records->separator, &records->input, error));
    records->width = ew_fields_filled(&records->header);
    find_mark(records);
    return EW_OK;
}

ew_status ew_records_open(ew_records *records, const char *path, const char *const *known,
                          ew_error *error) {
    *records = (ew_records){0};
    EW_TRY(ew_input_open(&records->input, path, error));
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
        if (!ew_records_same_name(ew_fields_at(&records->header, i), name))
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
        if (!ew_records_same_name(ew_records_cell(records, i), ew_fields_at(&records->header, i)))
            return false;
    return true;
}

ew_status ew_records_next(ew_records *records, bool *found, ew_error *error) {
    for (*found = false; !*found;) {
        ew_text line;
        EW_TRY(ew_input_line(&records->input, &line, error));
        if (!line.start && records->rows == 0)
            return EW_FAIL(error, EW_BAD_INPUT, "%s has no rows below its header",
                           records->input.name.text);
        if (!line.start)
            return EW_OK;
        records->line = records->input.line;
        EW_TRY(ew_fields_split(&records->row, line, records->separator,
                               records->unquoted ? NULL : &records->input, error));
        size_t filled = ew_fields_filled(&records->row);
        bool comment = filled == 1 && records->width > 1 && ew_records_cell(records, 0)[0] == '#';
        if (filled > records->width && !records->unquoted)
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
    ew_shown name = ew_show(column < records->width ? ew_fields_at(&records->header, column) : "");
    const char *cell = ew_records_cell(records, column);
    if (!*cell)
        return EW_FAIL_RECORD(records, error, "'%s' is empty; fill it in or remove the row",
                              name.text);
    return EW_FAIL_RECORD(records, error, "'%s' is '%s', which %s", name.text, ew_show(cell).text,
                          cause);
}

ew_status ew_records_text(const ew_records *records, uint32_t column, const char **text,
                          ew_error *error) {
    ew_text cell = ew_csv_unguard(ew_text_of(ew_records_cell(records, column)));
    *text = cell.start;
    if (cell.length == 0 || !ew_text_is_utf8(cell))
        return refuse_cell(records, column, "is not UTF-8; save the file as UTF-8", error);
    return EW_OK;
}

ew_status ew_records_number(ew_records *records, uint32_t column, double *value, ew_error *error) {
    ew_text text = ew_text_of(ew_records_cell(records, column));
    if (records->mark == EW_NO_MARK)
        records->mark = mark_shown_by(text);
    /* Unproven, a point is decimal except among semicolons, where it may group thousands. */
    int mark = records->mark == EW_NO_MARK && records->separator != ';' ? '.' : records->mark;
    *value = ew_number_parse(text, mark);
    if (isnan(*value) && records->mark != EW_NO_MARK)
        *value = ew_number_parse_grouped(text, mark);
    if (isfinite(*value))
        return EW_OK;
    if (!isfinite(ew_number_parse_any(text)))
        return refuse_cell(records, column,
                           "is no finite number; write it in digits, without a unit", error);
    return refuse_cell(records, column,
                       records->mark == EW_NO_MARK
                           ? "could be thousands or a decimal; drop the mark, or add a final 0"
                           : "has another decimal mark than the other numbers; use one mark",
                       error);
}
