#include "table/column.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "table/words.h"

/* As many whole numbers as this can be codes beside words, as in 2, 3, 4, "5 or more". */
enum { MOST_CODES = 10, FEW_VALUES = 4 };

const char *ew_cell_text(const ew_string_set *texts, ew_cell cell, ew_digits *digits) {
    if (ew_cell_is_text(cell))
        return ew_string_set_at(texts, ew_cell_text_index(cell));
    if (ew_cell_is_missing(cell))
        return "";
    /* A whole number may be an identifier, which needs all its digits. */
    *digits = cell.number == truncf(cell.number) ? ew_format_double(cell.number)
                                                 : ew_format_float(cell.number);
    return digits->text;
}

const char *ew_column_text(ew_grid_column column, size_t row, ew_digits *digits) {
    ew_cell cell = ew_column_cell(column, row);
    if (!column.grid->exact || isnan(cell.number))
        return ew_cell_text(column.grid->texts, cell, digits);
    *digits = ew_format_double(ew_column_value(column, row));
    return digits->text;
}

/* Longer numbers are identifiers that a double would merge, so they are compared as text. */
static bool is_short_number(double value) {
    return fabs(value) < 1e15;
}

ew_text ew_key_of(const char *text, double value, ew_digits *digits) {
    if (!is_short_number(value))
        return ew_text_of(text);
    *digits = ew_format_double(value + 0.0); /* adding zero turns -0 into 0 */
    return ew_text_of(digits->text);
}

ew_text ew_column_key(ew_grid_column column, size_t row, ew_digits *digits) {
    double value = ew_column_value(column, row);
    return ew_key_of(is_short_number(value) ? "" : ew_column_text(column, row, digits), value,
                     digits);
}

ew_place ew_column_place(ew_grid_column column, size_t row) {
    const ew_grid *grid = column.grid;
    size_t own = column.row_of && column.row_of[row] != EW_NONE ? column.row_of[row] : row;
    bool has_line = grid->lines && (grid->flipped || own < grid->rows);
    ew_place place;
    snprintf(place.text, sizeof place.text, "%.255s, %s %zu, %s '%.70s'", grid->name,
             has_line ? "line" : "row",
             has_line ? grid->lines[grid->flipped ? column.index : own]
                      : own + !grid->counts_from_zero,
             grid->flipped ? "feature" : "column", ew_show(ew_column_name(column)).text);
    if (grid->row_names && own < grid->rows) {
        ew_digits digits;
        size_t used = strlen(place.text);
        snprintf(place.text + used, sizeof place.text - used, ", column '%.70s'",
                 ew_show(ew_cell_text(grid->texts, grid->row_names[own], &digits)).text);
    }
    return place;
}

ew_place ew_how_to_ignore(ew_grid_column column) {
    ew_place advice;
    snprintf(advice.text, sizeof advice.text, "%s '%s'",
             column.grid->in_memory ? "dropping" : "--ignore",
             ew_show(ew_column_name(column)).text);
    return advice;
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

ew_status ew_column_survey(ew_grid_column column, ew_grid_rows rows, ew_survey *survey,
                           ew_error *error) {
    *survey = (ew_survey){.first_infinite = SIZE_MAX};
    size_t size = 16;
    while (2 * size < 3 * rows.count)
        size *= 2;
    uint64_t *slots = calloc(size, sizeof *slots);
    if (!slots)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = ew_row_at(rows, i);
        ew_cell cell = ew_column_cell(column, row);
        if (ew_cell_is_missing(cell))
            continue;
        double value = ew_column_value(column, row) + 0.0;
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

bool ew_column_words_pass(ew_grid_column column, ew_grid_rows rows, bool (*test)(const char *word),
                          size_t exceptions) {
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = ew_row_at(rows, i);
        ew_digits digits;
        if (ew_column_has_word(column, row) && !test(ew_column_text(column, row, &digits)) &&
            exceptions-- == 0)
            return false;
    }
    return true;
}

bool ew_column_has_units(ew_grid_column column, ew_grid_rows rows, const ew_survey *survey) {
    size_t distinct = survey->distinct_numbers + survey->distinct_words;
    bool varied = 2 * distinct > survey->words + survey->numbers && distinct > FEW_VALUES;
    return survey->words > 0 &&
           (ew_column_words_pass(column, rows, ew_has_unit, survey->words / 10) ||
            (varied && ew_column_words_pass(column, rows, ew_is_dressed_number, 0)));
}

ew_status ew_column_number(ew_grid_column column, size_t row, const char *remedy, double *value,
                           ew_error *error) {
    ew_digits digits;
    *value = ew_column_value(column, row);
    if (ew_column_has_word(column, row)) {
        *value = ew_truth_value(ew_column_text(column, row, &digits));
        if (isnan(*value))
            return ew_column_fail_stray(column, row, remedy, error);
    }
    return isinf((float)*value) ? ew_column_fail_infinite(column, row, error) : EW_OK;
}

ew_status ew_column_fail_stray(ew_grid_column column, size_t row, const char *remedy,
                               ew_error *error) {
    const ew_grid *grid = column.grid;
    ew_digits digits;
    ew_shown word = ew_show(ew_column_text(column, row, &digits));
    /* A word with a digit holds a value, which a gap would lose. */
    char as_gap[sizeof word + 48] = "";
    bool has_value =
        strpbrk(word.text, "0123456789") || strstr(word.text, "\xEF\xBC"); /* full width */
    if (!has_value)
        snprintf(as_gap, sizeof as_gap,
                 grid->in_memory ? "or make it NaN%.0s if it means no value, "
                                 : "or give --missing '%s' if it means no value, ",
                 word.text);
    const char *hint = "";
    if (grid->row_names)
        hint = " If the file's column is no sample, name it in --ignore, or give --samples.";
    else if (!grid->in_memory && strchr(word.text, ',') &&
             ew_is_digit(word.text[word.text[0] == '-']))
        hint = " For separators of thousands, give --decimal.";
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s: '%s' is not a number, in a column of numbers. %s, %s" EW_OWN_WORDS
                   "." EW_OWN_WORDS,
                   ew_column_place(column, row).text, word.text,
                   has_value ? "Write it as a plain number" : "Correct it", as_gap, remedy, hint);
}

ew_status ew_column_fail_infinite(ew_grid_column column, size_t row, ew_error *error) {
    ew_digits digits;
    ew_shown text = ew_show(ew_column_text(column, row, &digits));
    bool in_memory = column.grid->in_memory;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s: the value %s is infinite or beyond the float32 limit of 3.4e38. Rescale "
                   "the column, or %s%s to read it as no value",
                   ew_column_place(column, row).text, text.text,
                   in_memory ? "make it NaN" : "give --missing=", in_memory ? "" : text.text);
}
