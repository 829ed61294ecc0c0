#include "table/coder.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "table/words.h"

enum { RECENT_CELLS = 31 };

/* The place of the text's code, which is EW_NONE if the text is new. NULL without memory. */
static uint32_t *code_of(ew_code_set *set, ew_text text) {
    size_t known = set->texts.count;
    if (!EW_RESERVE(set->codes, set->capacity, known + 1))
        return NULL;
    set->codes[known] = EW_NONE;
    uint32_t index = ew_string_set_add(&set->texts, text);
    return index == EW_NONE ? NULL : &set->codes[index];
}

/* Case is the whole meaning of a single letter, or of a genotype such as Aa or AaBb. */
static bool case_matters(ew_text word) {
    bool paired = word.length % 2 == 0;
    for (size_t i = 0; paired && i < word.length; i += 2)
        paired = ew_fold_case(word.start[i]) == ew_fold_case(word.start[i + 1]);
    return paired || word.length == 1;
}

static uint32_t *code_of_plain_spelling(ew_coder *coder, ew_text word) {
    char *plain = strndup(word.start, word.length);
    if (!plain)
        return NULL;
    ew_make_plain(plain);
    size_t length = strlen(plain);
    if (length > 1 && plain[length - 1] == '.')
        plain[length - 1] = '\0';
    if (!case_matters(ew_text_of(plain)))
        for (char *letter = plain; *letter; letter++)
            *letter = (char)ew_fold_case(*letter);
    uint32_t *code = code_of(&coder->plain, ew_text_of(plain));
    free(plain);
    return code;
}

static uint32_t add_code(ew_coder *coder, uint32_t row) {
    if (!EW_RESERVE(coder->first_rows, coder->row_capacity, (size_t)coder->count + 1))
        return EW_NONE;
    coder->first_rows[coder->count] = row;
    return coder->count++;
}

bool ew_coder_teach(ew_coder *coder, const char *word) {
    ew_digits digits;
    ew_text key = ew_key_of(word, ew_number_parse(ew_text_of(word), '.'), &digits);
    uint32_t *written = code_of(&coder->written, key), *plain = code_of_plain_spelling(coder, key);
    uint32_t code = add_code(coder, EW_NONE);
    if (!written || !plain || code == EW_NONE)
        return false;
    if (*written == EW_NONE) {
        *written = code;
        /* Where training kept two spellings apart, a third is neither. */
        *plain = *plain == EW_NONE ? code : EW_SEVERAL;
    }
    return true;
}

uint32_t ew_coder_code(ew_coder *coder, ew_grid_column column, size_t row) {
    ew_digits digits;
    ew_text key = ew_column_key(column, row, &digits);
    uint32_t *written = code_of(&coder->written, key);
    if (!written || *written != EW_NONE)
        return written ? *written : EW_NONE;
    uint32_t *plain = coder->exact ? written : code_of_plain_spelling(coder, key);
    if (!plain)
        return EW_NONE;
    if (*plain >= EW_SEVERAL) {
        *written = add_code(coder, (uint32_t)row);
        *plain = *plain == EW_NONE ? *written : *plain;
        return *written;
    }
    if (!coder->respelt) {
        coder->respelt = true;
        coder->respelt_row = row;
        coder->respelt_code = *plain;
    }
    return *written = *plain;
}

bool ew_coder_code_rows(ew_coder *coder, ew_grid_column column, ew_grid_rows rows,
                        uint32_t *codes) {
    /* Most cells repeat a recent one, which saves looking up their text. */
    struct {
        ew_cell cell;
        uint32_t code;
        double value;
    } recent[RECENT_CELLS];
    for (size_t i = 0; i < RECENT_CELLS; i++)
        recent[i].cell = EW_MISSING_CELL;
    for (size_t i = 0; i < rows.count; i++) {
        size_t row = ew_row_at(rows, i);
        ew_cell cell = ew_column_cell(column, row);
        codes[i] = EW_NONE;
        if (ew_cell_is_missing(cell))
            continue;
        size_t slot = cell.bits % RECENT_CELLS;
        double value = ew_cell_is_text(cell) ? 0 : ew_column_value(column, row);
        if (recent[slot].cell.bits != cell.bits || recent[slot].value != value) {
            recent[slot].cell = cell;
            recent[slot].value = value;
            recent[slot].code = ew_coder_code(coder, column, row);
        }
        codes[i] = recent[slot].code;
        if (codes[i] == EW_NONE)
            return false;
    }
    return true;
}

bool ew_coder_note_spellings(const ew_coder *coder, ew_grid_column column, const char *what,
                             ew_notes *notes) {
    if (!coder->respelt)
        return false;
    ew_digits first, second;
    ew_shown name = ew_show(ew_column_name(column));
    ew_note(notes, "In '%s', %s spelt as nearly alike as '%s' and '%s' count as one; %s.",
            name.text, what,
            ew_show(ew_column_text(column, coder->first_rows[coder->respelt_code], &first)).text,
            ew_show(ew_column_text(column, coder->respelt_row, &second)).text,
            column.grid->in_memory ? "a column of type category keeps them apart"
                                   : "naming it in --categorical keeps them apart");
    return true;
}

void ew_coder_free(ew_coder *coder) {
    ew_string_set_free(&coder->written.texts);
    ew_string_set_free(&coder->plain.texts);
    free(coder->written.codes);
    free(coder->plain.codes);
    free(coder->first_rows);
}

static bool lacks_label(const ew_coder *coder, ew_grid_column column, size_t row) {
    ew_digits digits;
    double value = ew_column_value(column, row);
    /* The class 9 may be new, but hardly the class 99 of a model with few. */
    bool absent = isnan(value) ? ew_absence_of(ew_column_text(column, row, &digits)) != EW_PRESENT
                               : coder->count > 0 && fabs(value) > 10.0 * coder->count &&
                                     ew_is_like_missing_code(value);
    return absent && ew_string_set_find_like(&coder->written.texts,
                                             ew_column_key(column, row, &digits)) == EW_NONE;
}

ew_status ew_column_recode(ew_grid_column column, size_t rows, ew_coder *coder, bool is_target,
                           double *values, ew_error *error) {
    bool numbers = coder->count == 0;
    for (size_t row = 0; row < rows; row++) {
        values[row] = NAN;
        if (ew_cell_is_missing(ew_column_cell(column, row)) ||
            (is_target && lacks_label(coder, column, row)))
            continue;
        if (numbers) {
            EW_TRY(ew_column_number(column, row, "since the model was trained on numbers here",
                                    &values[row], error));
            continue;
        }
        uint32_t code = ew_coder_code(coder, column, row);
        if (code == EW_NONE)
            return EW_FAIL_MEMORY(error);
        values[row] = code;
    }
    return EW_OK;
}
