#include "io/sheet.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/limits.h"
#include "base/memory.h"
#include "io/transpose.h"

/* Asking for the memory limit reads several files, which small tables can do without. */
enum { ALWAYS_FITS = 1 << 24, BYTES_A_COLUMN = 48 };

void ew_sheet_start(ew_sheet *sheet, const char *path, const ew_read_request *request,
                    ew_notes *notes) {
    *sheet = (ew_sheet){.request = request,
                        .notes = notes,
                        .name = ew_show_path(path),
                        .implied_target = EW_NONE,
                        .decimal.mark = '.'};
}

static void free_parts(ew_sheet *sheet) {
    free((void *)sheet->places.starts);
    free((void *)sheet->places.rows);
    free(sheet->places.whole);
    ew_header_clear(&sheet->header);
    ew_string_set_free(&sheet->texts);
    ew_string_set_free(&sheet->ignored_rows);
    free(sheet->flags);
    free(sheet->cells);
    free(sheet->text_values);
    free(sheet->lines);
}

void ew_sheet_drop_annotations(ew_sheet *sheet) {
    if (sheet->annotations)
        free_parts(sheet->annotations);
    free(sheet->annotations);
    sheet->annotations = NULL;
}

void ew_sheet_free(ew_sheet *sheet) {
    ew_sheet_drop_annotations(sheet);
    free_parts(sheet);
}

ew_sheet *ew_sheet_annotations(ew_sheet *sheet, size_t samples) {
    ew_sheet *own = sheet;
    if (!sheet->request->for_labels) {
        if (!(own = sheet->annotations = malloc(sizeof *own)))
            return NULL;
        ew_sheet_start(own, "", sheet->request, sheet->notes);
        own->name = sheet->name;
    }
    own->rows = samples;
    return own;
}

ew_status ew_sheet_append(ew_sheet *sheet, ew_text name, unsigned flags, ew_cell **cells,
                          ew_error *error) {
    EW_TRY(ew_sheet_reserve(sheet, sheet->rows, sheet->header.count + 1, error));
    *cells = sheet->cells + sheet->header.count * sheet->rows;
    for (size_t row = 0; row < sheet->rows; row++)
        (*cells)[row] = EW_MISSING_CELL;
    return ew_sheet_add_column(sheet, name, flags, error);
}

void ew_sheet_finish(ew_sheet *sheet) {
    /* A reader may use this bit for itself. */
    for (size_t column = 0; column < sheet->header.count; column++)
        sheet->flags[column] &= (unsigned char)~EW_KEPT;
    sheet->grid = (ew_grid){.name = sheet->name.text,
                            .rows = sheet->rows,
                            .columns = sheet->header.count,
                            .cells = sheet->cells,
                            .sparse = sheet->places.starts ? &sheet->places : NULL,
                            .flags = sheet->flags,
                            .names = &sheet->header.names,
                            .texts = &sheet->texts,
                            .name_of = sheet->header.name_of,
                            .text_values = sheet->text_values,
                            .lines = sheet->lines,
                            .flipped = sheet->flipped};
    size_t last = sheet->header.count - 1;
    if (sheet->flipped && sheet->flags[last] & EW_ROW_NAMES)
        sheet->grid.row_names = sheet->cells + last * sheet->rows;
}

ew_status ew_sheet_check_size(const ew_sheet *sheet, size_t rows, size_t columns, ew_error *error) {
    /* An eighth more is for turning the table. */
    double bytes = ((double)rows * sizeof(ew_cell) * 1.125 + BYTES_A_COLUMN) * (double)columns;
    if (rows < EW_SEVERAL && columns < EW_SEVERAL &&
        (bytes < ALWAYS_FITS || bytes <= (double)ew_allowed_memory()))
        return EW_OK;
    return EW_FAIL(error, EW_NO_MEMORY,
                   "%s: a table of %zu row%s and %zu columns needs %.0f MB of memory, and %zu MB "
                   "may be used; take fewer rows or columns, or a larger machine",
                   sheet->name.text, rows, ew_plural(rows), columns, bytes / 1e6,
                   ew_allowed_memory() / 1000000);
}

ew_status ew_sheet_reserve(ew_sheet *sheet, size_t rows, size_t columns, ew_error *error) {
    EW_TRY(ew_sheet_check_size(sheet, rows, columns, error));
    bool at_once = !sheet->cells;
    if (!EW_RESERVE(sheet->cells, sheet->cell_capacity, rows * columns + 1))
        return EW_FAIL_MEMORY(error);
    if (at_once)
        ew_prefer_huge_pages(sheet->cells, rows * columns * sizeof *sheet->cells);
    return EW_OK;
}

ew_status ew_sheet_add_column(ew_sheet *sheet, ew_text name, unsigned flags, ew_error *error) {
    size_t column = sheet->header.count;
    char *clean = NULL;
    if (name.length > 0)
        EW_TRY(ew_sheet_clean_text(sheet, &name, &clean, error));
    bool added = EW_RESERVE(sheet->flags, sheet->flag_capacity, column + 1) &&
                 ew_header_add(&sheet->header, name);
    free(clean);
    if (!added)
        return EW_FAIL_MEMORY(error);
    sheet->flags[column] = (unsigned char)(flags | (sheet->request->for_labels ? EW_EXACT : 0));
    return EW_OK;
}

ew_status ew_sheet_add_unnamed(ew_sheet *sheet, size_t count, ew_error *error) {
    for (size_t i = 0; i < count; i++)
        EW_TRY(ew_sheet_add_column(sheet, ew_text_of(""), 0, error));
    return EW_OK;
}

bool ew_sheet_flag_named(ew_sheet *sheet, const char *name, unsigned flags) {
    const ew_header *header = &sheet->header;
    uint32_t found = ew_header_find(header, name);
    if (found < EW_SEVERAL) {
        sheet->flags[found] |= flags;
        return true;
    }
    if (found == EW_NONE && !strchr(name, '*'))
        return false;
    bool any = false;
    for (size_t column = 0; column < header->count; column++) {
        if (ew_header_covers(header, column, name, found)) {
            sheet->flags[column] |= flags;
            any = true;
        }
    }
    return any;
}

void ew_sheet_flag_columns(ew_sheet *sheet) {
    const ew_read_request *request = sheet->request;
    for (size_t i = 0; i < request->ignore.count && !request->model_names; i++)
        ew_sheet_flag_named(sheet, ew_fields_at(&request->ignore, i), EW_IGNORED);
    for (size_t i = 0; i < request->categorical.count; i++)
        ew_sheet_flag_named(sheet, ew_fields_at(&request->categorical, i),
                            EW_CATEGORICAL | EW_EXACT);
    for (size_t i = 0; i + 1 < request->widen.count; i++)
        ew_sheet_flag_named(sheet, ew_fields_at(&request->widen, i), EW_EXACT);
    ew_fields confounders = {0};
    if (ew_fields_split_list(&confounders, request->options.adjust, NULL) == EW_OK)
        for (size_t i = 0; i < confounders.count; i++)
            ew_sheet_flag_named(sheet, ew_fields_at(&confounders, i), EW_EXACT);
    ew_fields_free(&confounders);
    const char *target = request->options.target;
    const char *group = request->options.group;
    uint32_t roles[] = {target ? ew_header_find(&sheet->header, target) : sheet->implied_target,
                        group ? ew_header_find(&sheet->header, group) : EW_NONE};
    for (size_t i = 0; i < EW_COUNT(roles); i++)
        if (roles[i] < EW_SEVERAL)
            sheet->flags[roles[i]] = (sheet->flags[roles[i]] | EW_EXACT) & ~EW_IGNORED;
}

ew_status ew_sheet_next_row(ew_sheet *sheet, ew_cell **row, ew_error *error) {
    size_t columns = sheet->header.count;
    if ((sheet->rows + 1) * columns >= sheet->cell_capacity)
        EW_TRY(ew_sheet_reserve(sheet, sheet->rows + 1, columns, error));
    if (!EW_RESERVE(sheet->lines, sheet->line_capacity, sheet->rows + 1))
        return EW_FAIL_MEMORY(error);
    sheet->lines[sheet->rows] = (uint32_t)sheet->line;
    *row = sheet->cells + sheet->rows * columns;
    return EW_OK;
}

ew_status ew_sheet_turn(ew_sheet *sheet, ew_error *error) {
    size_t columns = sheet->header.count;
    if (!EW_RESERVE(sheet->cells, sheet->cell_capacity, ew_transpose_room(sheet->rows, columns)) ||
        !ew_transpose(sheet->cells, sheet->rows, columns))
        return EW_FAIL_MEMORY(error);
    return EW_OK;
}
