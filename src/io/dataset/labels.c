/* Finds what the sample sheets offer: the columns that name the samples, and the target. */
#include "io/dataset/dataset.h"

#include "base/array.h"

static bool has_role(const ew_assembly *assembly, ew_grid_column column) {
    const ew_typing *typing = &assembly->typing;
    bool found = ew_column_is(typing->target, column.grid, column.index) ||
                 ew_column_is(typing->event, column.grid, column.index);
    for (size_t i = 0; i < typing->confounder_count; i++)
        found |= ew_column_is(assembly->confounders[i], column.grid, column.index);
    return found;
}

bool ew_shares_name(ew_grid_column column, const ew_sheet *other) {
    ew_text name = ew_text_of(ew_column_name(column));
    /* Names such as x1, or pandas' 0, are shared by chance. */
    bool generated = ew_is_digit(name.start[name.start[0] == 'x']);
    return !generated && ew_string_set_find_like(&other->header.names, name) != EW_NONE;
}

bool ew_is_row_index(ew_grid_column column) {
    double first = ew_column_value(column, 0);
    bool counts =
        ew_column_flags(column) & EW_ROW_NAMES && (first == 0 || first == 1) && !column.row_of;
    for (size_t row = 1; counts && row < column.grid->rows; row++)
        counts = ew_column_value(column, row) == first + (double)row;
    return counts;
}

/* Different whole numbers that nearly fill their range, as those of tubes do. */
static ew_status numbers_rows(ew_grid_column column, bool *does, ew_error *error) {
    enum { FEWEST_ROWS = 10 };
    size_t rows = column.grid->rows;
    ew_survey survey;
    EW_TRY(ew_column_survey(column, (ew_grid_rows){rows, NULL}, &survey, error));
    double least = INFINITY, most = -INFINITY;
    for (size_t row = 0; row < rows; row++) {
        least = fmin(least, ew_column_value(column, row));
        most = fmax(most, ew_column_value(column, row));
    }
    *does = rows >= FEWEST_ROWS && survey.distinct_numbers == rows && !survey.fractions &&
            most - least < 1.25 * (double)rows;
    return EW_OK;
}

static ew_status may_name_samples(const ew_assembly *assembly, ew_grid_column column, bool *may,
                                  ew_error *error) {
    *may = column.index == 0 && (ew_shares_name(column, &assembly->sheet) ||
                                 ew_name_suggests_identifier(ew_column_name(column)));
    if (!*may)
        EW_TRY(ew_column_is_identifier(column, may, error));
    if (!*may && column.index == 0)
        EW_TRY(numbers_rows(column, may, error));
    *may &= column.grid->columns > 1 || ew_sheet_of(column) == assembly->sheet.annotations;
    return EW_OK;
}

ew_status ew_find_sample_ids(const ew_assembly *assembly, const ew_sheet *sheet, ew_id_columns *ids,
                             ew_error *error) {
    for (size_t index = 0; index < sheet->header.count && ids->count < EW_MOST_ID_COLUMNS;
         index++) {
        bool may;
        ew_grid_column column = ew_sheet_column(sheet, index);
        EW_TRY(may_name_samples(assembly, column, &may, error));
        if (may && !has_role(assembly, column) &&
            !ew_list_covers(&assembly->sheet.request->ignore, ew_column_name(column)))
            ids->columns[ids->count++] = column;
    }
    return EW_OK;
}

ew_status ew_choose_target(ew_assembly *assembly, ew_error *error) {
    ew_typing *typing = &assembly->typing;
    ew_tally candidates = {0};
    ew_grid_column last = {0};
    /* A file's own annotations count only where there is no sample sheet. */
    size_t sheets = assembly->label_count ? assembly->label_count : assembly->sheet_count;
    for (size_t i = 0; i < sheets; i++) {
        for (size_t index = 0; index < assembly->sheets[i]->header.count; index++) {
            bool names;
            ew_grid_column column = ew_sheet_column(assembly->sheets[i], index);
            EW_TRY(may_name_samples(assembly, column, &names, error));
            if (names || has_role(assembly, column) || ew_column_flags(column) & EW_IGNORED ||
                ew_column_is(typing->group, column.grid, index))
                continue;
            ew_tally_add(&candidates, ew_column_name(column));
            last = column;
        }
    }
    if (candidates.count == 1 && assembly->label_count > 0) {
        typing->target = last;
        return EW_OK;
    }
    if (candidates.count == 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has no column that could be the target; name one with --target, or give "
                       "a sample sheet that has it as --labels",
                       assembly->sheets[0]->name.text);
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s: name the column to predict with --target; the candidates are %s",
                   assembly->sheets[0]->name.text, ew_tally_list(&candidates).text);
}
