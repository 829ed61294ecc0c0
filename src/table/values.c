/* Reads features and confounders as numbers, or as the codes of their categories. */
#include "table/typing.h"

#include <stdlib.h>
#include <string.h>

#include "table/names.h"

enum { FEW_CODES = 10, ROWS_A_CODE = 3 };

static ew_status read_numbers(const ew_typing *typing, ew_grid_column column, float *values,
                              ew_error *error) {
    for (size_t row = 0; row < typing->rows; row++) {
        double value;
        EW_TRY(ew_column_number(column, typing->kept[row], "or name the column in --categorical",
                                &value, error));
        values[row] = (float)value;
    }
    return EW_OK;
}

static ew_status code_categories(ew_typing *typing, ew_grid_column column, ew_coder *coder,
                                 uint32_t *codes, ew_error *error) {
    coder->exact = ew_column_is_declared(column);
    if (!codes || !ew_coder_code_rows(coder, column, ew_kept_rows(typing), codes))
        return EW_FAIL_MEMORY(error);
    if (!typing->noted_spellings)
        typing->noted_spellings =
            ew_coder_note_spellings(coder, column, "categories", typing->notes);
    return EW_OK;
}

static ew_status read_categories(ew_typing *typing, ew_grid_column column, ew_coder *coder,
                                 float *values, ew_error *error) {
    uint32_t *codes = calloc(typing->rows, sizeof *codes);
    ew_status status = code_categories(typing, column, coder, codes, error);
    for (size_t row = 0; status == EW_OK && row < typing->rows; row++)
        values[row] = codes[row] == EW_NONE ? NAN : (float)codes[row];
    free(codes);
    return status;
}

ew_status ew_read_feature(ew_typing *typing, size_t index, ew_coder *coder, float *values,
                          ew_error *error) {
    ew_grid_column column = ew_typed_column_at(&typing->table, index);
    if (typing->table.kinds[index] == EW_KIND_NUMBERS)
        return read_numbers(typing, column, values, error);
    EW_TRY(read_categories(typing, column, coder, values, error));
    if (coder->count > EW_MAX_LEVELS)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: the column has over %d categories; merge some, or take it out of "
                       "--categorical",
                       ew_column_place(column, coder->first_rows[EW_MAX_LEVELS]).text,
                       EW_MAX_LEVELS);
    return EW_OK;
}

/* Whole numbers are codes if they are few, or named so, or count up from 0 or 1 and repeat. */
static bool holds_codes(ew_grid_column column, const ew_survey *survey, size_t rows) {
    size_t distinct = survey->distinct_numbers;
    if (survey->fractions || ROWS_A_CODE * distinct > survey->numbers)
        return false;
    bool counts_up = true;
    for (size_t row = 0; row < rows; row++) {
        double value = ew_column_value(column, row);
        counts_up &= !(value < 0 || value > (double)distinct);
    }
    return distinct <= FEW_CODES || counts_up || ew_name_suggests_batch(ew_column_name(column));
}

ew_status ew_read_confounder(ew_typing *typing, size_t index, ew_coder *coder, float *values,
                             ew_error *error) {
    ew_grid_column column = typing->confounders[index];
    ew_shown name = ew_show(ew_column_name(column));
    ew_grid_rows all = {typing->table.grid->rows, NULL};
    ew_survey survey;
    EW_TRY(ew_column_survey(column, all, &survey, error));
    if (survey.numbers + survey.words == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "%s: --adjust '%s' has no values; leave it out",
                       column.grid->name, name.text);
    bool categories =
        survey.words ? !ew_survey_has_strays(&survey) && !ew_column_has_units(column, all, &survey)
                     : holds_codes(column, &survey, all.count);
    if (!categories && !(ew_column_flags(column) & (EW_CATEGORICAL | EW_NOMINAL | EW_DATE))) {
        ew_note(typing->remarks, "Adjusting for '%s' as a number%s.", name.text,
                survey.fractions ? "" : "; if it names batches or sites, add it to --categorical");
        return read_numbers(typing, column, values, error);
    }
    EW_TRY(read_categories(typing, column, coder, values, error));
    if (coder->count > EW_MAX_LEVELS || 2 * (size_t)coder->count > typing->rows)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: --adjust '%s' has %u categories in %zu rows; each needs a few rows, "
                       "and the limit is %d. Merge some, or leave it out",
                       column.grid->name, name.text, coder->count, typing->rows, EW_MAX_LEVELS);
    ew_note(typing->remarks, "Adjusting for '%s', with %u categor%s.", name.text, coder->count,
            coder->count == 1 ? "y" : "ies");
    return EW_OK;
}
