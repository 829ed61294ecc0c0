/* Turns what a file holds into cells. */
#include "io/sheet.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "io/csv_cell.h"

ew_status ew_sheet_clean_text(const ew_sheet *sheet, ew_text *text, char **copy, ew_error *error) {
    *copy = NULL;
    bool plain = true;
    for (size_t i = 0; i < text->length; i++)
        plain &= text->start[i] >= ' ' && text->start[i] <= '~';
    if (!plain) {
        if (!ew_text_is_utf8(*text)) {
            char line[32] = "";
            if (sheet->line > 0)
                snprintf(line, sizeof line, ", line %zu", sheet->line);
            return EW_FAIL(error, EW_BAD_INPUT,
                           "%s%s: '%s' is not UTF-8 text; if this is a table, save it as UTF-8",
                           sheet->name.text, line, ew_show_text(*text).text);
        }
        *copy = malloc(text->length + 1);
        if (!*copy)
            return EW_FAIL_MEMORY(error);
        memcpy(*copy, text->start, text->length);
        ew_blank_controls(*copy, text->length);
        text->start = *copy;
        char *composed;
        bool done = ew_text_compose(text, &composed);
        if (composed || !done) {
            free(*copy);
            *copy = composed;
        }
        if (!done)
            return EW_FAIL_MEMORY(error);
    }
    *text = ew_csv_unguard(ew_text_trim(*text));
    return EW_OK;
}

ew_status ew_sheet_text_cell(ew_sheet *sheet, ew_text text, double value, ew_cell *cell,
                             ew_error *error) {
    char *clean;
    EW_TRY(ew_sheet_clean_text(sheet, &text, &clean, error));
    size_t known = sheet->texts.count;
    uint32_t index = ew_string_set_add(&sheet->texts, text);
    free(clean);
    if (index == EW_NONE || !EW_RESERVE(sheet->text_values, sheet->value_capacity, known + 1))
        return EW_FAIL_MEMORY(error);
    if (index >= EW_MOST_TEXTS)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has over %u different names, labels and words; leave out columns of "
                       "text with --ignore, or take fewer rows",
                       sheet->name.text, EW_MOST_TEXTS);
    if (index == known)
        sheet->text_values[index] = value;
    *cell = ew_cell_of_text(index);
    return EW_OK;
}

/* Reads a number with either mark, and remembers which it had. */
static double parse_with_evidence(ew_sheet *sheet, ew_text text) {
    ew_decimal_evidence *seen = &sheet->decimal;
    double value = ew_number_parse(text, '.');
    if (!isnan(value)) {
        if (!memchr(text.start, '.', text.length))
            return value;
        if (!seen->point_line) {
            seen->point_line = sheet->line;
            seen->point = ew_show_text(text);
        }
        if (!seen->points_may_group || isnan(ew_number_parse_grouped(text, ',')))
            seen->mark = '.';
        return value;
    }
    value = ew_number_parse(text, ',');
    if (!isnan(value) && !seen->comma_line) {
        seen->comma_line = sheet->line;
        seen->comma = ew_show_text(text);
    }
    /* 1,234 could also be a thousand and more. */
    if (!isnan(value) && seen->mark == EW_NO_MARK && isnan(ew_number_parse_grouped(text, '.')))
        seen->mark = ',';
    return value;
}

static double parse_number(ew_sheet *sheet, ew_text text, unsigned flags) {
    int mark = (unsigned char)sheet->request->decimal;
    if (flags & (EW_NOMINAL | EW_DATE))
        return ew_number_parse(text, '.');
    if (!mark)
        return flags & EW_CATEGORICAL ? ew_number_parse(text, '.')
                                      : parse_with_evidence(sheet, text);
    double value = ew_number_parse(text, mark);
    return isnan(value) ? ew_number_parse_grouped(text, mark) : value;
}

ew_status ew_sheet_parse_cell(ew_sheet *sheet, ew_text text, unsigned flags, ew_cell *cell,
                              ew_error *error) {
    *cell = EW_MISSING_CELL;
    text = ew_text_trim(text);
    if (flags & EW_IGNORED || ew_is_missing_word(text) ||
        ew_request_lists_word(sheet->request, text))
        return EW_OK;
    double value = parse_number(sheet, text, flags);
    if (ew_request_lists_number(sheet->request, value))
        return EW_OK;
    /* A value beyond float32 keeps its text for the message. */
    if (flags & EW_EXACT || !isfinite((float)value))
        return ew_sheet_text_cell(sheet, text, value, cell, error);
    cell->number = (float)value;
    return EW_OK;
}

ew_status ew_sheet_number_cell(ew_sheet *sheet, double value, unsigned flags, ew_cell *cell,
                               ew_error *error) {
    *cell = EW_MISSING_CELL;
    if (flags & EW_IGNORED || isnan(value) || ew_request_lists_number(sheet->request, value))
        return EW_OK;
    if ((flags & EW_EXACT || isinf((float)value)) && value != (float)value) {
        ew_digits digits = ew_format_double(value);
        return ew_sheet_text_cell(sheet, ew_text_of(digits.text), value, cell, error);
    }
    cell->number = (float)value;
    return EW_OK;
}

ew_status ew_sheet_check_decimal(const ew_sheet *sheet, ew_error *error) {
    const ew_decimal_evidence *seen = &sheet->decimal;
    if (seen->comma_line && seen->point_line)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: line %zu has '%s' and line %zu has '%s'; say which is the decimal "
                       "mark with --decimal . or --decimal ,",
                       sheet->name.text, seen->point_line, seen->point.text, seen->comma_line,
                       seen->comma.text);
    if (seen->comma_line && seen->mark != ',')
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s, line %zu: the comma in '%s' may mark decimals or thousands; give "
                       "--decimal , for decimals or --decimal . for thousands",
                       sheet->name.text, seen->comma_line, seen->comma.text);
    if (seen->point_line && seen->mark != '.')
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s, line %zu: the point in '%s' may mark decimals or thousands; give "
                       "--decimal . for decimals or --decimal , for thousands",
                       sheet->name.text, seen->point_line, seen->point.text);
    return EW_OK;
}
