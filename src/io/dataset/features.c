/* Packs the feature columns of the sheet into the final table, in place. */
#include "io/dataset/dataset.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"

typedef struct packing {
    ew_assembly *assembly;
    float *scratch; /* for each kept row */
    ew_tally repeated_names, likely_groups;
    size_t missing;
} packing;

static ew_status keep_levels(ew_assembly *assembly, ew_grid_column column, const ew_coder *coder,
                             ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    if (!dataset->levels) {
        dataset->levels = calloc(column.grid->columns, sizeof(uint32_t));
        dataset->first_level = calloc(column.grid->columns, sizeof(uint32_t));
    }
    if (!dataset->levels || !dataset->first_level ||
        !EW_RESERVE(dataset->level_texts, assembly->level_capacity,
                    assembly->level_count + coder->count))
        return EW_FAIL_MEMORY(error);
    dataset->levels[dataset->table.features] = coder->count;
    dataset->first_level[dataset->table.features] = (uint32_t)assembly->level_count;
    for (size_t code = 0; code < coder->count; code++) {
        ew_digits digits;
        uint32_t text = ew_string_set_add(
            &dataset->texts, ew_text_of(ew_column_text(column, coder->first_rows[code], &digits)));
        if (text == EW_NONE)
            return EW_FAIL_MEMORY(error);
        dataset->level_texts[assembly->level_count++] = text;
    }
    return EW_OK;
}

static ew_status pack_recoded(packing *pack, ew_grid_column column, ew_cell *out, ew_error *error) {
    ew_typing *typing = &pack->assembly->typing;
    ew_coder coder = {0};
    ew_status status = ew_read_feature(typing, column.index, &coder, pack->scratch, error);
    if (status == EW_OK && coder.count > 0)
        status = keep_levels(pack->assembly, column, &coder, error);
    ew_coder_free(&coder);
    memcpy(out, pack->scratch, typing->rows * sizeof *out);
    return status;
}

/* This writes at or before the cell that it reads. */
static void pack_plain(const ew_typing *typing, ew_grid_column column, ew_cell *out) {
    const ew_cell *cells = ew_column_cells(column);
    if (typing->rows < column.grid->rows)
        for (size_t row = 0; row < typing->rows; row++)
            out[row] = cells[typing->kept[row]];
    else if (out != cells)
        memmove(out, cells, typing->rows * sizeof *out);
}

static ew_status pack_column(packing *pack, ew_grid_column column, ew_error *error) {
    ew_assembly *assembly = pack->assembly;
    const ew_typing *typing = &assembly->typing;
    ew_table *table = &assembly->dataset->table;
    ew_column_kind kind = typing->table.kinds[column.index];
    unsigned traits = typing->table.traits[column.index];
    if (kind > EW_KIND_CATEGORIES)
        return EW_OK;
    for (size_t row = 0; !(traits & EW_COMPLETE) && row < table->rows; row++)
        pack->missing += ew_cell_is_missing(ew_column_cell(column, typing->kept[row]));
    if (!column.grid->sparse) {
        ew_cell *out = assembly->sheet.cells + table->features * table->rows;
        if (kind == EW_KIND_NUMBERS && traits & EW_PLAIN)
            pack_plain(typing, column, out);
        else
            EW_TRY(pack_recoded(pack, column, out, error));
    }
    assembly->dataset->columns[table->features++] = (uint32_t)column.index;
    const char *name = ew_column_name(column);
    const ew_header *header = &assembly->sheet.header;
    if (header->namesakes && ew_header_namesake(header, column.index).count > 1)
        ew_tally_add(&pack->repeated_names, name);
    if (ew_column_flags(column) && ew_name_suggests_identifier(name))
        ew_tally_add(&pack->likely_groups, name);
    return EW_OK;
}

bool ew_pack_sparse(ew_assembly *assembly, bool in_place) {
    ew_dataset *dataset = assembly->dataset;
    ew_sheet *sheet = &assembly->sheet;
    const size_t *starts = sheet->places.starts;
    const uint32_t *rows = sheet->places.rows;
    const ew_cell *cells = sheet->cells;
    size_t features = dataset->table.features, room = 1, count = 0;
    for (size_t i = 0; i < features; i++)
        room += starts[dataset->columns[i] + 1] - starts[dataset->columns[i]];
    dataset->table.starts = dataset->starts = calloc(features + 1, sizeof *starts);
    dataset->table.value_rows = dataset->value_rows =
        in_place ? (uint32_t *)rows : calloc(room, sizeof *rows);
    dataset->cells = in_place ? sheet->cells : calloc(room, sizeof *cells);
    if (in_place) {
        sheet->places.rows = NULL;
        sheet->cells = NULL;
    }
    uint32_t *after_place = calloc(sheet->rows, sizeof *after_place);
    bool done = after_place && dataset->starts && dataset->value_rows && dataset->cells;
    for (uint32_t row = 0; done && row < dataset->table.rows; row++)
        after_place[assembly->typing.kept[row]] = row + 1;
    for (size_t i = 0; done && i < features; i++) {
        if (in_place && dataset->table.rows == sheet->rows &&
            count == starts[dataset->columns[i]]) {
            dataset->starts[i + 1] = count = starts[dataset->columns[i] + 1];
            continue;
        }
        for (size_t at = starts[dataset->columns[i]]; at < starts[dataset->columns[i] + 1]; at++) {
            uint32_t after = after_place[rows[at]];
            dataset->value_rows[count] = after - 1;
            dataset->cells[count] = cells[at];
            count += after > 0;
        }
        dataset->starts[i + 1] = count;
    }
    free(after_place);
    return done;
}

bool ew_dataset_feature_only_rises(const ew_dataset *dataset, size_t feature) {
    const ew_table *table = &dataset->table;
    return feature < table->features && !table->starts &&
           !(table->levels && table->levels[feature]) &&
           ew_values_follow_rows(dataset->cells + feature * table->rows,
                                 (ew_grid_rows){table->rows, NULL}, false);
}

static void note_features(const packing *pack) {
    ew_dataset *dataset = pack->assembly->dataset;
    const ew_sheet *sheet = &pack->assembly->sheet;
    const ew_table *table = &dataset->table;
    ew_note(&dataset->summary, "Read %zu row%s and %zu feature%s from %s (%s).", table->rows,
            ew_plural(table->rows), table->features, ew_plural(table->features), sheet->name.text,
            sheet->format);
    ew_note_tally(&dataset->notes, "Columns that share a name are told apart by their number",
                  &pack->repeated_names);
    ew_note_tally(&dataset->notes,
                  "Kept as features, though named like identifiers (see --group and --ignore)",
                  &pack->likely_groups);
    if (pack->missing > 0)
        ew_note(&dataset->notes, "%zu value%s missing; the rows are kept.", pack->missing,
                pack->missing == 1 ? " is" : "s are");
}

ew_status ew_make_features(ew_assembly *assembly, ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    ew_sheet *sheet = &assembly->sheet;
    ew_table *table = &dataset->table;
    EW_TRY(ew_report_columns(&assembly->typing, error));
    EW_TRY(ew_keep_row_names(assembly, error));
    dataset->columns = calloc(sheet->header.count, sizeof *dataset->columns);
    packing pack = {.assembly = assembly, .scratch = calloc(table->rows, sizeof(float))};
    ew_status status = dataset->columns && pack.scratch ? EW_OK : EW_FAIL_MEMORY(error);
    for (size_t index = 0; status == EW_OK && index < sheet->header.count; index++)
        status = pack_column(&pack, ew_sheet_column(sheet, index), error);
    free(pack.scratch);
    EW_TRY(status);
    note_features(&pack);
    if (!sheet->grid.sparse) {
        size_t count = table->rows * table->features;
        ew_cell *shrunk = count ? reallocarray(sheet->cells, count, sizeof *shrunk) : NULL;
        dataset->cells = shrunk ? shrunk : sheet->cells;
    } else if (!ew_pack_sparse(assembly, true)) {
        return EW_FAIL_MEMORY(error);
    }
    dataset->header = sheet->header;
    sheet->cells = NULL;
    sheet->header = (ew_header){0};
    table->values = &dataset->cells->number;
    table->levels = dataset->levels;
    return EW_OK;
}
