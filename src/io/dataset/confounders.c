/* Reads the columns of --adjust, as categories such as a batch or as numbers such as an age. */
#include "io/dataset/dataset.h"

#include <math.h>
#include <stdlib.h>

#include "io/array.h"

enum { FEW_CODES = 10, ROWS_A_CODE = 3 };

ew_text ew_plain_word(const char *text, ew_digits *digits) {
    double value = ew_number_parse(ew_text_of(text), '.');
    if (!(fabs(value) < 1e15))
        return ew_text_of(text);
    *digits = ew_format_double(value + 0.0);
    return ew_text_of(digits->text);
}

ew_status ew_read_numbers(const ew_assembly *assembly, ew_column column, const char *remedy,
                          float *values, ew_error *error) {
    for (size_t i = 0; i < assembly->dataset->table.rows; i++) {
        size_t row = assembly->kept[i];
        ew_cell cell = ew_column_cell(column, row);
        double value = ew_sheet_value(column.sheet, cell);
        ew_digits digits;
        if (isnan(value) && !ew_cell_is_missing(cell) &&
            isnan(value = ew_truth_value(ew_column_text(column, row, &digits))))
            return ew_column_fail_stray(column, row, remedy, error);
        values[i] = (float)value;
        if (isinf(values[i]))
            return ew_column_fail_infinite(column, row, error);
    }
    return EW_OK;
}

bool ew_allocate_confounders(ew_assembly *assembly) {
    ew_dataset *dataset = assembly->dataset;
    size_t count = assembly->confounder_count, rows = dataset->table.rows;
    dataset->confounder_values = calloc(count * rows + 1, sizeof(float));
    dataset->confounder_levels = calloc(count + 1, sizeof(uint32_t));
    dataset->confounder_words = calloc(count + 1, sizeof(ew_vocabulary));
    dataset->confounders = (ew_table){.rows = rows,
                                      .features = count,
                                      .values = dataset->confounder_values,
                                      .levels = dataset->confounder_levels};
    dataset->table.confounders = count ? &dataset->confounders : NULL;
    bool done =
        dataset->confounder_values && dataset->confounder_levels && dataset->confounder_words;
    for (size_t i = 0; done && i < count; i++) {
        dataset->confounder_words[i].name = strdup(ew_column_name(assembly->confounders[i]));
        done = dataset->confounder_words[i].name != NULL;
    }
    return done;
}

static bool is_declared(const ew_assembly *assembly, ew_column column) {
    const ew_fields *listed = &assembly->sheet.request->categorical;
    bool declared = column.sheet->flags[column.index] & (EW_CATEGORICAL | EW_NOMINAL | EW_DATE);
    for (size_t i = 0; i < listed->count; i++)
        declared |= ew_text_is_like(ew_fields_text(listed, i), ew_column_name(column));
    return declared;
}

static bool sounds_like_batch(const char *name) {
    static const char *const words[] = {"batch", "site",   "plate", "centre",  "center",  "scanner",
                                        "chip",  "cohort", "study", "session", "hospital"};
    for (size_t i = 0; i < EW_COUNT(words); i++)
        if (strcasestr(name, words[i]))
            return true;
    return ew_name_suggests_identifier(name) || ew_name_suggests_replicate(name);
}

/* Whole numbers are codes if they are few, or named so, or count up from 0 or 1 and repeat. */
static bool holds_codes(ew_column column, const ew_survey *survey, size_t rows) {
    size_t distinct = survey->distinct_numbers;
    if (survey->fractions || ROWS_A_CODE * distinct > survey->numbers)
        return false;
    bool counts_up = true;
    for (size_t row = 0; row < rows; row++) {
        double value = ew_sheet_value(column.sheet, ew_column_cell(column, row));
        counts_up &= !(value < 0 || value > (double)distinct);
    }
    return distinct <= FEW_CODES || counts_up || sounds_like_batch(ew_column_name(column));
}

static ew_status read_categories(const ew_assembly *assembly, ew_column column,
                                 ew_string_set *words, float *values, ew_error *error) {
    size_t rows = assembly->dataset->table.rows;
    for (size_t i = 0; i < rows; i++) {
        ew_digits digits, plain;
        const char *text = ew_column_text(column, assembly->kept[i], &digits);
        uint32_t code = *text ? ew_string_set_add(words, ew_plain_word(text, &plain)) : 0;
        if (code == EW_NONE)
            return EW_FAIL_MEMORY(error);
        values[i] = *text ? (float)code : NAN;
    }
    if (words->count > EW_MAX_LEVELS || 2 * words->count > rows)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "%s: --adjust '%s' has %zu categories in %zu rows; each needs a few rows, and "
            "the limit is %d. Merge some, or leave it out",
            column.sheet->name.text, ew_show(ew_column_name(column)).text, words->count, rows,
            EW_MAX_LEVELS);
    ew_note_lookalikes(&assembly->dataset->notes, ew_column_name(column), words);
    return EW_OK;
}

static ew_status read_confounder(ew_assembly *assembly, size_t index, ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    ew_column column = assembly->confounders[index];
    ew_shown name = ew_show(ew_column_name(column));
    float *values = dataset->confounder_values + index * dataset->table.rows;
    ew_survey survey;
    EW_TRY(ew_column_survey(column, assembly->sheet.rows, &survey, error));
    if (survey.numbers + survey.words == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "%s: --adjust '%s' has no values; leave it out",
                       column.sheet->name.text, name.text);
    bool categories = survey.words
                          ? !ew_survey_has_strays(&survey) && !ew_column_has_units(column, &survey)
                          : holds_codes(column, &survey, assembly->sheet.rows);
    if (!categories && !is_declared(assembly, column)) {
        ew_note(&dataset->notes, "Adjusting for '%s' as a number%s.", name.text,
                survey.fractions ? "" : "; if it names batches or sites, add it to --categorical");
        return ew_read_numbers(assembly, column, "or name the column in --categorical", values,
                               error);
    }
    ew_string_set *words = &dataset->confounder_words[index].words;
    EW_TRY(read_categories(assembly, column, words, values, error));
    dataset->confounder_levels[index] = (uint32_t)words->count;
    ew_note(&dataset->notes, "Adjusting for '%s', with %zu categor%s.", name.text, words->count,
            words->count == 1 ? "y" : "ies");
    return EW_OK;
}

ew_status ew_make_confounders(ew_assembly *assembly, ew_error *error) {
    if (!ew_allocate_confounders(assembly))
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < assembly->confounder_count; i++)
        EW_TRY(read_confounder(assembly, i, error));
    return EW_OK;
}
