/* Packs the feature columns of the sheet into the final table, in place. */
#include "io/dataset/dataset.h"

#include <math.h>
#include <stdlib.h>

#include "io/array.h"

enum { RECENT_CELLS = 31, FEWEST_ORDERED_ROWS = 20 };

typedef struct packing {
    ew_assembly *assembly;
    ew_tally kinds[EW_KIND_COUNT];
    ew_tally repeated_names, likely_groups, ordered;
    size_t missing;
    bool noted_lookalikes;
} packing;

/* Both packers write at or before the cell that they read, and count the missing values. */
static size_t pack_numbers(const ew_assembly *assembly, ew_column column, ew_cell *out) {
    const ew_sheet *sheet = column.sheet;
    const ew_cell *cells = sheet->cells + column.index * sheet->rows;
    size_t rows = assembly->dataset->table.rows;
    if (rows < sheet->rows)
        for (size_t row = 0; row < rows; row++)
            out[row] = cells[assembly->kept[row]];
    else if (out != cells)
        memmove(out, cells, rows * sizeof *out);
    uint32_t missing = 0;
    uint32_t texts = 0;
    for (size_t row = 0; row < rows; row++) {
        missing += ew_cell_is_missing(out[row]);
        texts += ew_cell_is_text(out[row]);
    }
    for (size_t row = 0; row < rows && texts > 0; row++) {
        if (!ew_cell_is_text(out[row]))
            continue;
        ew_digits digits;
        double value = ew_sheet_value(sheet, out[row]);
        out[row].number =
            (float)(isnan(value) ? ew_truth_value(ew_sheet_text(sheet, out[row], &digits)) : value);
    }
    return missing;
}

static ew_status add_level(ew_assembly *assembly, ew_column column, size_t row, ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    ew_digits digits;
    uint32_t text =
        ew_string_set_add(&dataset->texts, ew_text_of(ew_column_text(column, row, &digits)));
    if (text == EW_NONE ||
        !EW_RESERVE(dataset->level_texts, assembly->level_capacity, assembly->level_count + 1))
        return EW_FAIL_MEMORY(error);
    dataset->level_texts[assembly->level_count++] = text;
    return EW_OK;
}

static ew_status code_levels(ew_assembly *assembly, ew_column column, ew_string_set *keys,
                             ew_cell *out, size_t *missing, ew_error *error) {
    /* Most cells repeat a recent one, which saves looking up their text. */
    struct {
        ew_cell cell, code;
    } recent[RECENT_CELLS];
    for (size_t i = 0; i < RECENT_CELLS; i++)
        recent[i].cell = recent[i].code = EW_MISSING_CELL;
    for (size_t row = 0; row < assembly->dataset->table.rows; row++) {
        size_t own = assembly->kept[row];
        ew_cell cell = ew_column_cell(column, own);
        size_t slot = cell.bits % RECENT_CELLS;
        *missing += ew_cell_is_missing(cell);
        if (recent[slot].cell.bits == cell.bits || ew_cell_is_missing(cell)) {
            out[row] = ew_cell_is_missing(cell) ? cell : recent[slot].code;
            continue;
        }
        ew_digits digits;
        size_t known = keys->count;
        uint32_t code = ew_string_set_add(keys, ew_column_key(column, own, &digits));
        if (code == EW_NONE)
            return EW_FAIL_MEMORY(error);
        if (code >= EW_MAX_LEVELS)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "%s: the column has over %d categories; merge some, or take it out of "
                           "--categorical",
                           ew_column_place(column, own).text, EW_MAX_LEVELS);
        if (code == known)
            EW_TRY(add_level(assembly, column, own, error));
        out[row].number = (float)code;
        recent[slot].cell = cell;
        recent[slot].code = out[row];
    }
    return EW_OK;
}

static ew_status pack_categories(packing *pack, ew_column column, ew_cell *out, size_t *missing,
                                 ew_error *error) {
    ew_dataset *dataset = pack->assembly->dataset;
    if (!dataset->levels) {
        dataset->levels = calloc(column.sheet->header.count, sizeof(uint32_t));
        dataset->first_level = calloc(column.sheet->header.count, sizeof(uint32_t));
    }
    if (!dataset->levels || !dataset->first_level)
        return EW_FAIL_MEMORY(error);
    dataset->first_level[dataset->table.features] = (uint32_t)pack->assembly->level_count;
    ew_string_set keys = {0};
    ew_status status = code_levels(pack->assembly, column, &keys, out, missing, error);
    dataset->levels[dataset->table.features] = (uint32_t)keys.count;
    if (!pack->noted_lookalikes)
        pack->noted_lookalikes = ew_note_lookalikes(&dataset->notes, ew_column_name(column), &keys);
    ew_string_set_free(&keys);
    return status;
}

static bool was_renamed(ew_column column) {
    const ew_header *header = &column.sheet->header;
    const char *name = ew_column_name(column);
    const char *mark = strrchr(name, '#');
    uint32_t index =
        mark ? ew_string_set_find(&header->names, (ew_text){name, (size_t)(mark - name)}) : EW_NONE;
    return index != EW_NONE && header->column_of[index] == EW_SEVERAL;
}

/* A clock or a serial number gives away a target that the table is sorted by. Float32 rounds some
   steps of a large clock away, so only most steps need to rise. */
static bool follows_rows(const ew_cell *values, size_t rows) {
    size_t rises = 0;
    for (size_t row = 1; row < rows; row++) {
        if (!(values[row].number >= values[row - 1].number))
            return false;
        rises += values[row].number > values[row - 1].number;
    }
    return rows >= FEWEST_ORDERED_ROWS && 2 * rises > rows;
}

bool ew_dataset_feature_only_rises(const ew_dataset *dataset, size_t feature) {
    const ew_table *table = &dataset->table;
    return feature < table->features && !(table->levels && table->levels[feature]) &&
           follows_rows(dataset->cells + feature * table->rows, table->rows);
}

static ew_status pack_column(packing *pack, ew_column column, ew_error *error) {
    ew_assembly *assembly = pack->assembly;
    ew_table *table = &assembly->dataset->table;
    ew_kind kind = assembly->kinds[column.index];
    ew_cell *out = assembly->sheet.cells + table->features * table->rows;
    size_t missing = 0;
    if (kind == EW_KIND_NUMBERS)
        missing = pack_numbers(assembly, column, out);
    else if (kind == EW_KIND_CATEGORIES)
        EW_TRY(pack_categories(pack, column, out, &missing, error));
    if (missing == table->rows)
        kind = EW_KIND_EMPTY;
    const char *name = ew_column_name(column);
    /* A flipped table's row names go by the name in the file's corner, which describes the
     * features. */
    bool corner = column.sheet->flipped && column.sheet->flags[column.index] & EW_ROW_NAMES;
    ew_tally_add(&pack->kinds[kind], corner ? "row names" : name);
    if (kind > EW_KIND_CATEGORIES)
        return EW_OK;
    assembly->dataset->columns[table->features++] = (uint32_t)column.index;
    pack->missing += missing;
    if (kind == EW_KIND_NUMBERS && follows_rows(out, table->rows))
        ew_tally_add(&pack->ordered, name);
    if (was_renamed(column))
        ew_tally_add(&pack->repeated_names, name);
    if (column.sheet->flags[column.index] && ew_name_suggests_identifier(name))
        ew_tally_add(&pack->likely_groups, name);
    return EW_OK;
}

static void note_tally(ew_notes *notes, const char *lead, const ew_tally *tally) {
    if (tally->count > 0)
        ew_note(notes, "%s: %s.", lead, ew_tally_list(tally).text);
}

static void note_columns(const packing *pack) {
    static const char *const leads[EW_KIND_COUNT] = {
        [EW_KIND_CATEGORIES] = "Read as categories, one feature each",
        [EW_KIND_IGNORED] = "Left out by --ignore",
        [EW_KIND_EMPTY] = "Left out for having no values",
        [EW_KIND_IDENTIFIER] = "Left out as identifiers",
        [EW_KIND_REPEATED_IDENTIFIER] =
            "Left out as identifiers that repeat (see --group and --categorical)",
        [EW_KIND_REPLICATE] =
            "Left out as numbers of replicates or runs (see --group and --categorical)",
        [EW_KIND_DATES] = "Left out as dates or times",
        [EW_KIND_FREE_TEXT] = "Left out as text with too many different values"};
    ew_dataset *dataset = pack->assembly->dataset;
    const ew_sheet *sheet = &pack->assembly->sheet;
    const ew_table *table = &dataset->table;
    ew_note(&dataset->summary, "Read %zu row%s and %zu feature%s from %s (%s).", table->rows,
            ew_plural(table->rows), table->features, ew_plural(table->features), sheet->name.text,
            sheet->format);
    for (size_t kind = 0; kind < EW_KIND_COUNT; kind++)
        if (leads[kind])
            note_tally(&dataset->notes, leads[kind], &pack->kinds[kind]);
    note_tally(&dataset->notes, "Columns that share a name are told apart by their number",
               &pack->repeated_names);
    note_tally(&dataset->notes,
               "Kept as features, though named like identifiers (see --group and --ignore)",
               &pack->likely_groups);
    note_tally(
        &dataset->notes,
        "Kept as features, though they only rise, like a clock or serial number (see --ignore)",
        &pack->ordered);
    if (pack->missing > 0)
        ew_note(&dataset->notes, "%zu value%s missing; the rows are kept.", pack->missing,
                pack->missing == 1 ? " is" : "s are");
}

/* Prefers a column of names to a mere index. */
ew_status ew_keep_row_names(ew_assembly *assembly, ew_error *error) {
    const ew_sheet *sheet = &assembly->sheet;
    ew_column best = {0};
    for (size_t index = 0; index < sheet->header.count; index++)
        if (assembly->kinds[index] == EW_KIND_IDENTIFIER &&
            (!best.sheet || sheet->flags[best.index] & EW_ROW_NAMES))
            best = (ew_column){sheet, index, NULL};
    if (!best.sheet)
        return EW_OK;
    ew_captions *names = &assembly->dataset->row_names;
    EW_TRY(ew_caption_rows(assembly, best, names, error));
    /* Written without a name, the column is sure to be read back as row names. */
    bool numbered = !isnan(ew_sheet_value(sheet, ew_column_cell(best, 0)));
    if (sheet->flags[best.index] & EW_ROW_NAMES ||
        (numbered && !ew_name_suggests_identifier(names->name)))
        names->name[0] = '\0';
    return EW_OK;
}

static ew_status fail_without_features(const packing *pack, ew_error *error) {
    const ew_sheet *sheet = &pack->assembly->sheet;
    ew_tally others = {0};
    for (size_t index = 0; index < sheet->header.count; index++)
        if (pack->assembly->kinds[index] != EW_KIND_ROLE)
            ew_tally_add(&others, ew_header_name(&sheet->header, index));
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s (%s) has no features. Left out as identifiers, dates, empty or ignored: %s. "
                   "Check --separator, --ignore and --categorical",
                   sheet->name.text, sheet->format, ew_tally_list(&others).text);
}

ew_status ew_make_features(ew_assembly *assembly, ew_error *error) {
    ew_dataset *dataset = assembly->dataset;
    ew_sheet *sheet = &assembly->sheet;
    ew_table *table = &dataset->table;
    EW_TRY(ew_keep_row_names(assembly, error));
    dataset->columns = calloc(sheet->header.count, sizeof *dataset->columns);
    if (!dataset->columns)
        return EW_FAIL_MEMORY(error);
    packing pack = {.assembly = assembly};
    for (size_t index = 0; index < sheet->header.count; index++)
        EW_TRY(pack_column(&pack, (ew_column){sheet, index, NULL}, error));
    if (table->features == 0)
        return fail_without_features(&pack, error);
    note_columns(&pack);
    ew_cell *shrunk = reallocarray(sheet->cells, table->rows * table->features, sizeof *shrunk);
    dataset->cells = shrunk ? shrunk : sheet->cells;
    dataset->header = sheet->header;
    sheet->cells = NULL;
    sheet->header = (ew_header){0};
    table->values = &dataset->cells->number;
    table->levels = dataset->levels;
    return EW_OK;
}
