#include "io/dataset/column.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* As many whole numbers as this can be codes beside words, as in 2, 3, 4, "5 or more". */
enum { MOST_CODES = 10 };

const char *ew_column_text(ew_column column, size_t row, ew_digits *digits) {
    return ew_sheet_text(column.sheet, ew_column_cell(column, row), digits);
}

/* Longer numbers are identifiers that a double would merge, so they are compared as text. */
static bool is_short_number(double value) {
    return fabs(value) < 1e15;
}

ew_text ew_column_key(ew_column column, size_t row, ew_digits *digits) {
    double value = ew_sheet_value(column.sheet, ew_column_cell(column, row));
    if (!is_short_number(value))
        return ew_text_of(ew_column_text(column, row, digits));
    *digits = ew_format_double(value + 0.0); /* adding zero turns -0 into 0 */
    return ew_text_of(digits->text);
}

ew_place ew_column_place(ew_column column, size_t row) {
    const ew_sheet *sheet = column.sheet;
    size_t own = column.row_of && column.row_of[row] != EW_NONE ? column.row_of[row] : row;
    bool has_line = sheet->lines && (sheet->flipped || own < sheet->rows);
    ew_place place;
    snprintf(place.text, sizeof place.text, "%s, %s %zu, %s '%.70s'", sheet->name.text,
             has_line ? "line" : "row",
             has_line ? sheet->lines[sheet->flipped ? column.index : own] : own + 1,
             sheet->flipped ? "feature" : "column", ew_show(ew_column_name(column)).text);
    return place;
}

/* A set of 64-bit keys that only counts them. Zero marks a free slot. */
static bool is_new(uint64_t *slots, size_t mask, uint64_t key) {
    size_t slot = (size_t)((key ^ key >> 32) * 0x9E3779B97F4A7C15U >> 32) & mask;
    while (slots[slot] && slots[slot] != key)
        slot = (slot + 1) & mask;
    bool fresh = !slots[slot];
    slots[slot] = key;
    return fresh;
}

ew_status ew_column_survey(ew_column column, size_t rows, ew_survey *survey, ew_error *error) {
    *survey = (ew_survey){.first_infinite = SIZE_MAX};
    size_t size = 16;
    while (2 * size < 3 * rows)
        size *= 2;
    uint64_t *slots = calloc(size, sizeof *slots);
    if (!slots)
        return EW_FAIL_MEMORY(error);
    for (size_t row = 0; row < rows; row++) {
        ew_cell cell = ew_column_cell(column, row);
        if (ew_cell_is_missing(cell))
            continue;
        double value = ew_sheet_value(column.sheet, cell) + 0.0;
        uint64_t key = cell.bits;
        if (is_short_number(value))
            memcpy(&key, &value, sizeof key);
        bool fresh = is_new(slots, size - 1, ~key);
        if (isnan(value)) {
            if (survey->words++ == 0)
                survey->first_word = row;
            survey->distinct_words += fresh;
            continue;
        }
        survey->numbers++;
        survey->distinct_numbers += fresh;
        survey->fractions |= value != floor(value);
        if (isinf((float)value) && survey->first_infinite == SIZE_MAX)
            survey->first_infinite = row;
    }
    free(slots);
    return EW_OK;
}

bool ew_survey_has_strays(const ew_survey *survey) {
    if (survey->words == 0 || survey->numbers == 0)
        return false;
    bool few_numbers = survey->distinct_numbers <= survey->distinct_words ||
                       (!survey->fractions && survey->distinct_numbers <= MOST_CODES);
    return survey->numbers >= survey->words || !few_numbers;
}

ew_status ew_column_fail_stray(ew_column column, size_t row, const char *remedy, ew_error *error) {
    ew_digits digits;
    ew_shown word = ew_show(ew_column_text(column, row, &digits));
    const char *hint = "";
    if (strchr(word.text, ',') && ew_is_digit(word.text[word.text[0] == '-']))
        hint = " For separators of thousands, give --decimal.";
    else if (row == 0 && column.sheet->lines && !column.sheet->flipped)
        hint = " If the line holds units or more names, remove it.";
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s: '%s' is not a number, in a column of numbers. Correct it, or give "
                   "--missing '%s' if it means no value, %s.%s",
                   ew_column_place(column, row).text, word.text, word.text, remedy, hint);
}

ew_status ew_column_fail_infinite(ew_column column, size_t row, ew_error *error) {
    ew_digits digits;
    ew_shown text = ew_show(ew_column_text(column, row, &digits));
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s: the value %s is infinite or beyond the float32 limit of 3.4e38. Rescale "
                   "the column, or give --missing=%s to read it as no value",
                   ew_column_place(column, row).text, text.text, text.text);
}

bool ew_note_lookalikes(ew_notes *notes, const char *column, const ew_string_set *texts) {
    for (size_t i = 0; i < texts->count; i++) {
        ew_text text = ew_text_of(ew_string_set_at(texts, i));
        bool dotted = text.length > 1 && text.start[text.length - 1] == '.';
        text.length -= dotted;
        uint32_t found = ew_string_set_find_like(texts, text);
        if (dotted ? found == EW_NONE : found != EW_SEVERAL)
            continue;
        size_t other = 0;
        while (other == i || !ew_text_is_like(text, ew_string_set_at(texts, other)))
            other++;
        ew_note(notes,
                "In '%s', '%s' and '%s' count as different values; if they are one, spell them "
                "alike.",
                ew_show(column).text, ew_show(ew_string_set_at(texts, i)).text,
                ew_show(ew_string_set_at(texts, other)).text);
        return true;
    }
    return false;
}
