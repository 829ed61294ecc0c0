/* Decides from its name and cells whether a column is numbers, categories, or no feature. */
#include "table/typing.h"

#include <stdlib.h>

#include "table/names.h"
#include "table/words.h"

/* In fewer rows, real features count up or all differ by chance. */
enum { FEWEST_COUNTED_ROWS = 10, FEWEST_NAMED_ROWS = 4, MANY_NAMES = 20, MANY_REPLICATES = 20 };
enum { TELLING_CELLS = 8 };

static ew_grid_rows own_rows(ew_grid_column column) {
    return (ew_grid_rows){column.grid->rows, NULL};
}

static bool counts_replicates(ew_grid_column column, const ew_survey *survey) {
    if (survey->words > 0 || survey->fractions ||
        !ew_name_suggests_replicate(ew_column_name(column)))
        return false;
    double most = fmax(MANY_REPLICATES, 2.0 * (double)survey->distinct_numbers);
    for (size_t row = 0; row < column.grid->rows; row++) {
        double value = ew_column_value(column, row);
        if (value < 0 || value > most)
            return false;
    }
    return true;
}

/* A row number starts at 0 or 1, or anywhere in the first column. */
static bool counts_rows(ew_grid_column column) {
    double first = ew_column_value(column, 0);
    if (column.grid->rows < FEWEST_COUNTED_ROWS ||
        !(first == 0 || first == 1 || (column.index == 0 && first == floor(first))))
        return false;
    for (size_t row = 1; row < column.grid->rows; row++)
        if (ew_column_value(column, row) != first + (double)row)
            return false;
    return true;
}

static bool names_rows(ew_grid_column column, const ew_survey *survey) {
    size_t present = survey->numbers + survey->words;
    size_t distinct = survey->distinct_numbers + survey->distinct_words;
    if (ew_column_flags(column) & EW_ROW_NAMES)
        return true;
    /* Real identifiers have the odd repeat. */
    bool differ = distinct == present || (distinct >= MANY_NAMES && 10 * distinct >= 9 * present);
    if (ew_name_suggests_identifier(ew_column_name(column)))
        return differ && !survey->fractions;
    if (survey->words == 0)
        return counts_rows(column);
    return differ && present >= FEWEST_NAMED_ROWS && !ew_survey_has_strays(survey) &&
           !ew_column_words_pass(column, own_rows(column), ew_is_dressed_number, 0) &&
           !ew_column_has_units(column, own_rows(column), survey);
}

ew_status ew_column_is_identifier(ew_grid_column column, bool *is_identifier, ew_error *error) {
    ew_survey survey;
    EW_TRY(ew_column_survey(column, own_rows(column), &survey, error));
    *is_identifier = names_rows(column, &survey);
    return EW_OK;
}

static bool seems_whole(ew_grid_column column) {
    size_t seen = 0;
    for (size_t row = 0; row < column.grid->rows && seen < TELLING_CELLS; row++) {
        double value = ew_column_value(column, row);
        if (fabs(value) < 0x1p52 && value != (double)(int64_t)value)
            return false;
        seen += !ew_cell_is_missing(ew_column_cell(column, row));
    }
    return true;
}

/* Nearly every column of a large table is read only here, so the loops are ones that vectorise. */
static unsigned find_traits(ew_grid_column column) {
    const uint32_t exponent = 0x7F800000;
    const ew_grid *grid = column.grid;
    /* Zeros tell nothing here, so of a sparse column only the rest is read. */
    size_t first = grid->sparse ? grid->sparse->starts[column.index] : column.index * grid->rows;
    size_t rows = grid->sparse ? grid->sparse->starts[column.index + 1] - first : grid->rows;
    const ew_cell *cells = grid->cells + first;
    unsigned traits = seems_whole(column) ? EW_SEEMS_WHOLE : 0;
    if (column.grid->in_memory && ew_column_flags(column) & EW_EXACT)
        return traits;
    uint32_t odd = 0, as_first = 0, as_last = 0;
    for (size_t row = 0; row < rows; row++) {
        odd |= (cells[row].bits & exponent) == exponent;
        as_first += cells[row].bits == cells[0].bits;
        as_last += cells[row].bits == cells[rows - 1].bits;
    }
    if (grid->sparse && rows + 1 < grid->rows) {
        const uint32_t *places = grid->sparse->rows + first;
        as_first += rows == 0 || places[0] > 0 ? 2 : 0;
        as_last += rows == 0 || places[rows - 1] + 1 < grid->rows ? 2 : 0;
    }
    traits |= as_first > 1 && as_last > 1 ? EW_REPEATS : 0;
    if (!odd)
        return traits | EW_PLAIN | EW_COMPLETE;
    unsigned infinite = 0, text = 0;
    for (size_t row = 0; row < rows; row++) {
        infinite |= cells[row].bits << 1 == exponent << 1;
        text |= ew_cell_is_text(cells[row]);
    }
    return infinite || (text && !column.grid->in_memory) ? traits : traits | EW_PLAIN;
}

static ew_status check_unheaded(ew_grid_column column, const ew_survey *survey, ew_error *error) {
    if (!survey->fractions &&
        survey->distinct_numbers + survey->distinct_words == column.grid->rows)
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s: the rows have one cell more than the header, and the first column does "
                   "not hold row names; give every column a name",
                   column.grid->name);
}

static ew_status judge_words(ew_grid_column column, const ew_survey *survey, ew_column_kind *kind,
                             ew_error *error) {
    size_t distinct = survey->distinct_numbers + survey->distinct_words;
    if (!ew_column_is_declared(column) &&
        (ew_survey_has_strays(survey) || ew_column_has_units(column, own_rows(column), survey)))
        return ew_column_fail_stray(column, survey->first_word,
                                    column.grid->in_memory
                                        ? "or list the column in --categorical"
                                        : "or name the column in --categorical or --ignore",
                                    error);
    *kind = distinct > EW_MAX_LEVELS ? EW_KIND_FREE_TEXT : EW_KIND_CATEGORIES;
    return EW_OK;
}

/* The kind of a column that identifies rows, subjects or replicates; else EW_KIND_NUMBERS. */
static ew_column_kind kind_of_identifier(ew_grid_column column, const ew_survey *survey) {
    bool kept = ew_column_flags(column) & EW_KEPT;
    if (names_rows(column, survey))
        return kept && survey->words == 0 ? EW_KIND_NUMBERS : EW_KIND_IDENTIFIER;
    if (kept)
        return EW_KIND_NUMBERS;
    if (!survey->fractions && ew_name_suggests_identifier(ew_column_name(column)))
        return EW_KIND_REPEATED_IDENTIFIER;
    return counts_replicates(column, survey) ? EW_KIND_REPLICATE : EW_KIND_NUMBERS;
}

static bool may_identify(ew_grid_column column) {
    return counts_rows(column) || ew_name_suggests_identifier(ew_column_name(column)) ||
           ew_name_suggests_replicate(ew_column_name(column));
}

static ew_status find_kind(ew_grid_column column, unsigned traits, ew_column_kind *kind,
                           ew_error *error) {
    unsigned flags = ew_column_flags(column);
    *kind =
        flags & EW_IGNORED       ? EW_KIND_IGNORED
        : flags & EW_CATEGORICAL ? EW_KIND_CATEGORIES
        : flags & EW_DATE        ? EW_KIND_DATES
        : !(flags & EW_KEPT) && traits & EW_PLAIN && ew_name_suggests_tally(ew_column_name(column))
            ? EW_KIND_TALLY
            : EW_KIND_NUMBERS;
    if (*kind != EW_KIND_NUMBERS || (!(flags & ~EW_KEPT) && traits & EW_PLAIN &&
                                     !(traits & EW_SEEMS_WHOLE && may_identify(column))))
        return EW_OK;
    ew_survey survey;
    ew_grid_rows rows = own_rows(column);
    EW_TRY(ew_column_survey(column, rows, &survey, error));
    if (flags & EW_UNHEADED)
        EW_TRY(check_unheaded(column, &survey, error));
    if (survey.numbers + survey.words == 0)
        *kind = EW_KIND_EMPTY;
    else if (!(flags & (EW_NOMINAL | EW_ROW_NAMES)) && survey.numbers == 0 &&
             ew_column_words_pass(column, rows, ew_is_date_or_time, survey.words / 10))
        *kind = EW_KIND_DATES;
    else
        *kind = kind_of_identifier(column, &survey);
    if (*kind != EW_KIND_NUMBERS)
        return EW_OK;
    if (flags & EW_NOMINAL ||
        (survey.words > 0 &&
         (survey.distinct_numbers > 2 || !ew_column_words_pass(column, rows, ew_is_truth, 0))))
        return judge_words(column, &survey, kind, error);
    if (survey.first_infinite != SIZE_MAX)
        return ew_column_fail_infinite(column, survey.first_infinite, error);
    return EW_OK;
}

static void mark_role(ew_typed_grid *typed, ew_grid_column role) {
    if (role.grid == typed->grid)
        typed->kinds[role.index] = EW_KIND_ROLE;
}

ew_status ew_find_kinds(ew_typing *typing, ew_typed_grid *typed, ew_error *error) {
    typed->kinds = calloc(typed->grid->columns, 1);
    typed->traits = calloc(typed->grid->columns, 1);
    if (!typed->kinds || !typed->traits)
        return EW_FAIL_MEMORY(error);
    mark_role(typed, typing->target);
    mark_role(typed, typing->group);
    mark_role(typed, typing->event);
    for (size_t i = 0; i < typing->confounder_count; i++)
        mark_role(typed, typing->confounders[i]);
    for (size_t index = 0; index < typed->grid->columns; index++) {
        if (typed->kinds[index] == EW_KIND_ROLE)
            continue;
        ew_grid_column column = {typed->grid, index, NULL};
        ew_column_kind kind;
        typed->traits[index] = (unsigned char)find_traits(column);
        ew_status status = find_kind(column, typed->traits[index], &kind, error);
        if (status == EW_BAD_INPUT && (typing->for_model || typed != &typing->table))
            kind = EW_KIND_FREE_TEXT;
        else if (status != EW_OK)
            return status;
        typed->kinds[index] = (unsigned char)kind;
    }
    return EW_OK;
}

void ew_typing_free(ew_typing *typing) {
    free(typing->table.kinds);
    free(typing->table.traits);
    for (size_t i = 0; i < typing->sheet_count; i++) {
        free(typing->sheets[i].kinds);
        free(typing->sheets[i].traits);
    }
    free(typing->kept);
    free(typing->values);
    free(typing->class_rows);
    free(typing->groups);
}
