/* Makes a row of each sample of a long table, and a column of each feature. */
#include "io/dataset/dataset.h"

#include <stdio.h>
#include <stdlib.h>

#include "io/sample_names.h"

enum { SAMPLE, FEATURE, VALUE, ROLES };

typedef struct widening {
    ew_sheet *sheet;
    ew_sheet wide; /* only its header, flags, cells and lines, whose texts are those of `sheet` */
    uint32_t columns[ROLES];
    ew_sample_names names[2];
    uint32_t *first_rows[2]; /* of each sample and feature */
} widening;

static ew_status list_names(widening *work, size_t role, ew_error *error) {
    ew_grid_column column = ew_sheet_column(work->sheet, work->columns[role]);
    ew_sample_names *names = &work->names[role];
    if (!ew_sample_names_of_column(names, column, work->sheet->rows) ||
        !(work->first_rows[role] = calloc(names->keys.count + 1, sizeof(uint32_t))))
        return EW_FAIL_MEMORY(error);
    for (uint32_t row = 0, seen = 0; row < names->count; row++) {
        if (names->key_of[row] == EW_NONE)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "%s: the cell is empty; fill it in or remove the row",
                           ew_column_place(column, row).text);
        if (names->key_of[row] == seen)
            work->first_rows[role][seen++] = row;
    }
    return EW_OK;
}

/* A column stays if it has one value for each sample, though some of its lines may lack that. */
static ew_status keep_if_constant(widening *work, size_t index, ew_tally *varying,
                                  ew_error *error) {
    ew_grid_column column = ew_sheet_column(work->sheet, index);
    const ew_cell *cells = ew_column_cells(column);
    const uint32_t *sample_of = work->names[SAMPLE].key_of;
    ew_sheet *wide = &work->wide;
    EW_TRY(ew_sheet_reserve(wide, wide->rows, wide->header.count + 1, error));
    ew_cell *own = wide->cells + wide->header.count * wide->rows;
    for (size_t row = 0; row < wide->rows; row++)
        own[row] = cells[work->first_rows[SAMPLE][row]];
    for (size_t row = 0; row < work->sheet->rows; row++) {
        ew_cell *kept = &own[sample_of[row]];
        if (ew_cell_is_missing(*kept))
            *kept = cells[row];
        if (ew_cell_is_missing(cells[row]) || cells[row].bits == kept->bits ||
            ew_sheet_value(work->sheet, *kept) == ew_sheet_value(work->sheet, cells[row]))
            continue;
        const char *target = work->sheet->request->options.target;
        if (target && ew_header_find(&work->sheet->header, target) == index)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "%s: the sample had another target on an earlier line; correct it, or "
                           "give --widen a column that tells the samples apart",
                           ew_column_place(column, row).text);
        ew_tally_add(varying, ew_column_name(column));
        return EW_OK;
    }
    unsigned names = index == work->columns[SAMPLE] ? EW_ROW_NAMES : 0;
    return ew_sheet_add_column(wide, ew_text_of(ew_column_name(column)),
                               ew_column_flags(column) | names, error);
}

static ew_status spread_values(widening *work, ew_error *error) {
    ew_sheet *wide = &work->wide;
    ew_grid_column features = ew_sheet_column(work->sheet, work->columns[FEATURE]);
    const ew_cell *values = ew_column_cells(ew_sheet_column(work->sheet, work->columns[VALUE]));
    size_t first = wide->header.count, count = work->names[FEATURE].keys.count;
    EW_TRY(ew_sheet_reserve(wide, wide->rows, first + count, error));
    for (size_t i = 0; i < count; i++) {
        ew_digits digits;
        ew_cell *unused;
        const char *name = ew_column_text(features, work->first_rows[FEATURE][i], &digits);
        EW_TRY(ew_sheet_append(wide, ew_text_of(name), 0, &unused, error));
    }
    for (size_t row = 0; row < work->sheet->rows; row++) {
        uint32_t sample = work->names[SAMPLE].key_of[row];
        ew_cell *cell =
            &wide->cells[(first + work->names[FEATURE].key_of[row]) * wide->rows + sample];
        if (!ew_cell_is_missing(*cell) && !ew_cell_is_missing(values[row]))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "%s: the sample '%s' has a value for this feature already; keep one, or "
                           "give --widen columns that tell the two apart",
                           ew_column_place(features, row).text,
                           ew_show(ew_string_set_at(&work->names[SAMPLE].keys, sample)).text);
        *cell = ew_cell_is_missing(values[row]) ? *cell : values[row];
    }
    return ew_header_number_repeats(&wide->header) ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status make_wide(widening *work, ew_error *error) {
    ew_sheet *sheet = work->sheet;
    char context[sizeof sheet->name.text + 16];
    snprintf(context, sizeof context, "%s, --widen", sheet->name.text);
    uint32_t *columns = work->columns;
    for (size_t role = 0; role < ROLES; role++)
        EW_TRY(ew_header_require(&sheet->header, ew_fields_at(&sheet->request->widen, role),
                                 context, &columns[role], error));
    if (columns[SAMPLE] == columns[FEATURE] || columns[VALUE] == columns[SAMPLE] ||
        columns[VALUE] == columns[FEATURE] || sheet->annotations || sheet->grid.sparse ||
        sheet->flipped)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: --widen needs three different columns of a plain table",
                       sheet->name.text);
    EW_TRY(list_names(work, SAMPLE, error));
    EW_TRY(list_names(work, FEATURE, error));
    work->wide.rows = work->names[SAMPLE].keys.count;
    ew_tally varying = {0};
    for (size_t index = 0; index < sheet->header.count; index++)
        if (index != columns[FEATURE] && index != columns[VALUE])
            EW_TRY(keep_if_constant(work, index, &varying, error));
    ew_note_tally(sheet->notes, "Left out on widening, as they vary within a sample", &varying);
    return spread_values(work, error);
}

ew_status ew_widen_sheet(ew_sheet *sheet, ew_error *error) {
    widening work = {.sheet = sheet, .wide = {.request = sheet->request, .name = sheet->name}};
    ew_status status = make_wide(&work, error);
    if (status == EW_OK) {
        ew_sheet old = *sheet;
        sheet->rows = work.wide.rows;
        sheet->header = work.wide.header;
        sheet->flags = work.wide.flags;
        sheet->cells = work.wide.cells;
        sheet->lines = NULL;
        sheet->implied_target = EW_NONE;
        work.wide = (ew_sheet){
            .header = old.header, .flags = old.flags, .cells = old.cells, .lines = old.lines};
        ew_sheet_flag_columns(sheet);
        ew_sheet_finish(sheet);
    }
    ew_sheet_free(&work.wide);
    for (size_t role = 0; role < 2; role++) {
        ew_sample_names_free(&work.names[role]);
        free(work.first_rows[role]);
    }
    return status;
}
