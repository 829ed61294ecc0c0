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
                           "%s%s: '%s' is not UTF-8 text; name the encoding, as in --encoding "
                           "Windows-1252, or save the table as UTF-8",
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

static double parse_number(ew_sheet *sheet, ew_text text, unsigned flags) {
    if (flags & (EW_NOMINAL | EW_DATE) || (flags & EW_CATEGORICAL && !sheet->decimal.given))
        return ew_number_parse(text, '.');
    return ew_decimal_parse(&sheet->decimal, text, sheet->line);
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
