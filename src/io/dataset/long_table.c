/* Long tables, which have a line for each sample and feature. */
#include "io/dataset/dataset.h"

#include <stdio.h>
#include <stdlib.h>

#include "table/names.h"

/* A few measurements at several visits have that shape too, so a long table must have far more
 * features than columns of values. */
enum { MOST_COLUMNS = 80, FEW_VALUE_COLUMNS = 3, FEWEST_SAMPLES = 4 };
enum { FEWEST_NAMED_FEATURES = 5, FEWEST_NUMBERED_FEATURES = 20 };

typedef struct crossing {
    const ew_assembly *assembly;
    ew_grid_column samples, features;
    ew_tally values;
    size_t sample_count, feature_count;
    uint32_t *room; /* for two lists of rows */
} crossing;

static size_t count_distinct(ew_grid_column column, ew_grid_rows rows) {
    ew_survey survey;
    /* Without memory, the table is not found to be long. */
    return ew_column_survey(column, rows, &survey, NULL) == EW_OK
               ? survey.distinct_numbers + survey.distinct_words
               : 0;
}

static ew_grid_rows rows_like_first(ew_grid_column column, uint32_t *list) {
    const ew_cell *cells = ew_column_cells(column);
    size_t count = 0;
    for (uint32_t row = 0; row < column.grid->rows; row++)
        if (cells[row].bits == cells[0].bits)
            list[count++] = row;
    return (ew_grid_rows){count, list};
}

/* Lists the numbers that vary within a sample and within a feature. */
static size_t count_values(crossing *work, ew_grid_rows of_sample) {
    const ew_sheet *sheet = &work->assembly->sheet;
    ew_grid_rows of_feature = rows_like_first(work->features, work->room + sheet->rows);
    work->values = (ew_tally){0};
    for (size_t index = 0; index < sheet->header.count; index++) {
        ew_grid_column column = ew_sheet_column(sheet, index);
        if (!ew_column_has_word(column, 0) && count_distinct(column, of_sample) > 1 &&
            count_distinct(column, of_feature) > 1 && index != work->features.index &&
            !(sheet->flags[index] & EW_EXACT))
            ew_tally_add(&work->values, ew_column_name(column));
    }
    return work->values.count;
}

static bool counts_visits(ew_grid_column column) {
    ew_digits digits;
    return ew_name_suggests_visit(ew_column_name(column)) ||
           ew_is_date_or_time(ew_column_text(column, 0, &digits));
}

static bool holds_sample_ids(const crossing *work, ew_grid_column column) {
    ew_digits digits;
    return ew_request_knows_sample(work->assembly->sheet.request,
                                   ew_column_text(column, 0, &digits));
}

static bool crosses(crossing *work, ew_grid_rows of_sample) {
    ew_grid_column column = work->features;
    size_t rows = column.grid->rows;
    bool named = ew_column_has_word(column, 0);
    if (ew_column_flags(column) & (EW_KEPT | EW_CATEGORICAL | EW_IGNORED) ||
        counts_visits(column) ||
        (holds_sample_ids(work, column) && !holds_sample_ids(work, work->samples)) ||
        10 * count_distinct(column, of_sample) < 9 * of_sample.count)
        return false;
    work->feature_count = count_distinct(column, (ew_grid_rows){rows, NULL});
    size_t places = work->sample_count * work->feature_count;
    if (10 * places < 9 * rows || 2 * places > 3 * rows ||
        work->feature_count < (named ? FEWEST_NAMED_FEATURES : FEWEST_NUMBERED_FEATURES))
        return false;
    size_t values = count_values(work, of_sample);
    return named
               ? values > 0 && work->feature_count > (values <= FEW_VALUE_COLUMNS ? 2 : 3) * values
               : values == 1;
}

/* A sample has one target. Words are likelier to name the features than numbers are. */
static bool find_features(crossing *work) {
    const ew_sheet *sheet = &work->assembly->sheet;
    ew_grid_column target = work->assembly->typing.target;
    ew_grid_rows of_sample = rows_like_first(work->samples, work->room);
    if (of_sample.count < FEWEST_NAMED_FEATURES || FEWEST_SAMPLES * of_sample.count > sheet->rows ||
        (target.grid == &sheet->grid && count_distinct(target, of_sample) > 1))
        return false;
    work->sample_count = count_distinct(work->samples, (ew_grid_rows){sheet->rows, NULL});
    for (size_t i = 0; i < 2 * sheet->header.count; i++) {
        work->features = ew_sheet_column(sheet, i % sheet->header.count);
        if (ew_column_has_word(work->features, 0) == (i < sheet->header.count) &&
            crosses(work, of_sample))
            return true;
    }
    return false;
}

ew_status ew_refuse_long_table(const ew_assembly *assembly, ew_error *error) {
    const ew_sheet *sheet = &assembly->sheet;
    if (sheet->header.count > MOST_COLUMNS || sheet->flipped || sheet->request->options.widen ||
        sheet->grid.sparse)
        return EW_OK;
    crossing work = {assembly, .room = calloc(2 * sheet->rows, sizeof(uint32_t))};
    if (!work.room)
        return EW_FAIL_MEMORY(error);
    bool found = false;
    for (size_t index = 0; index < sheet->header.count && !found; index++) {
        work.samples = ew_sheet_column(sheet, index);
        found = ew_cell_is_text(ew_column_cell(work.samples, 0)) &&
                !ew_column_is(assembly->typing.target, &sheet->grid, index) && find_features(&work);
    }
    free(work.room);
    if (!found)
        return EW_OK;
    ew_shown samples = ew_show(ew_column_name(work.samples));
    ew_shown features = ew_show(ew_column_name(work.features));
    bool several = work.values.count > 1;
    char advice[900];
    snprintf(advice, sizeof advice,
             "is a long table: each '%.70s' has each '%.70s' once. To make %zu rows and %zu "
             "features of it, give "
             "--widen '%.70s,%.70s,%.70s'%s%.300s",
             samples.text, features.text, work.sample_count, work.feature_count, samples.text,
             features.text, several ? "VALUE" : work.values.first,
             several ? ", where VALUE is one of " : "",
             several ? ew_tally_list(&work.values).text : "");
    /* Whoever names the groups knows that a subject has several rows. */
    if (assembly->typing.group.grid) {
        ew_note(sheet->notes, "Perhaps %s %s.", sheet->name.text, advice);
        return EW_OK;
    }
    return EW_FAIL(error, EW_BAD_INPUT, "%s %s; or, if each line is a sample, give --group '%s'",
                   sheet->name.text, advice, samples.text);
}
