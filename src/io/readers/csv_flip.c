/* Files with a feature a row. Their cells already lie feature by feature; what is left is to tell
   the file's columns that are samples from those that describe the features. */
#include "io/readers/csv.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"

typedef struct file_column {
    size_t numbers, words;
    bool is_sample;
} file_column;

typedef struct flipping {
    ew_sheet *sheet;
    ew_header header; /* the file's own */
    unsigned char *flags;
    size_t lines;
    file_column *columns;
    uint32_t names; /* the file's column that names the features, or EW_NONE */
} flipping;

static ew_cell cell_at(const flipping *flip, size_t line, size_t column) {
    return flip->sheet->cells[line * flip->header.count + column];
}

/* Says whether any column is mostly numbers. */
static bool count_cells(flipping *flip) {
    for (size_t line = 0; line < flip->lines; line++) {
        for (size_t column = 0; column < flip->header.count; column++) {
            ew_cell cell = cell_at(flip, line, column);
            bool number = !isnan(ew_sheet_value(flip->sheet, cell));
            flip->columns[column].numbers += number;
            flip->columns[column].words += !number && ew_cell_is_text(cell);
        }
    }
    for (size_t column = 1; column < flip->header.count; column++)
        if (flip->columns[column].numbers > flip->columns[column].words)
            return true;
    return false;
}

static ew_status find_samples(flipping *flip, ew_error *error) {
    bool numeric = count_cells(flip);
    for (size_t column = 0; column < flip->header.count; column++) {
        const file_column *counts = &flip->columns[column];
        /* Gene names may include a few that a spreadsheet made into numbers. */
        bool describes = counts->words > 10 * counts->numbers && (numeric || column == 0);
        bool indexes =
            column == 0 && flip->flags[0] & EW_EXACT && !flip->sheet->request->for_labels;
        flip->columns[column].is_sample = !describes && !indexes && counts->numbers + counts->words;
    }
    const ew_fields *ignore = &flip->sheet->request->ignore;
    for (size_t i = 0; i < ignore->count; i++) {
        ew_text name = ew_fields_text(ignore, i);
        uint32_t index = ew_string_set_find(&flip->header.names, name);
        if (index == EW_NONE)
            continue;
        if (ew_string_set_add(&flip->sheet->ignored_rows, name) == EW_NONE)
            return EW_FAIL_MEMORY(error);
        for (size_t column = 0; column < flip->header.count; column++)
            flip->columns[column].is_sample &= flip->header.name_of[column] != index;
    }
    return EW_OK;
}

/* Of the columns in front of the samples, the one with the most different names. */
static ew_status find_names(flipping *flip, ew_error *error) {
    uint32_t *bits = calloc(flip->lines, sizeof *bits);
    if (!bits)
        return EW_FAIL_MEMORY(error);
    size_t most = 0;
    for (size_t column = 0; column < flip->header.count && !flip->columns[column].is_sample;
         column++) {
        if (ew_string_set_find(&flip->sheet->ignored_rows,
                               ew_text_of(ew_header_name(&flip->header, column))) != EW_NONE)
            continue;
        for (size_t line = 0; line < flip->lines; line++)
            bits[line] = cell_at(flip, line, column).bits;
        qsort(bits, flip->lines, sizeof *bits, ew_compare_indices);
        size_t distinct = 0;
        for (size_t line = 0; line < flip->lines; line++)
            distinct +=
                (line == 0 || bits[line] != bits[line - 1]) && bits[line] != EW_MISSING_CELL.bits;
        if (distinct > most) {
            most = distinct;
            flip->names = (uint32_t)column;
        }
    }
    free(bits);
    return EW_OK;
}

static ew_status move_cells(flipping *flip, ew_error *error) {
    ew_sheet *sheet = flip->sheet;
    size_t kept = 0;
    for (size_t line = 0; line < flip->lines; line++) {
        ew_digits digits;
        ew_cell name = flip->names == EW_NONE ? EW_MISSING_CELL : cell_at(flip, line, flip->names);
        EW_TRY(
            ew_sheet_add_column(sheet, ew_text_of(ew_sheet_text(sheet, name, &digits)), 0, error));
        for (size_t column = 0; column < flip->header.count; column++)
            if (flip->columns[column].is_sample)
                sheet->cells[kept++] = cell_at(flip, line, column);
    }
    sheet->rows = 0;
    for (size_t column = 0; column < flip->header.count; column++)
        sheet->rows += flip->columns[column].is_sample;
    return EW_OK;
}

/* The file's header becomes one more column, under the name in its corner. */
static ew_status add_row_names(flipping *flip, ew_error *error) {
    ew_sheet *sheet = flip->sheet;
    const char *corner =
        flip->names == EW_NONE ? "row names" : ew_header_name(&flip->header, flip->names);
    EW_TRY(ew_sheet_add_column(sheet, ew_text_of(corner), EW_ROW_NAMES | EW_EXACT, error));
    EW_TRY(ew_sheet_reserve(sheet, sheet->rows, sheet->header.count, error));
    if (!EW_RESERVE(sheet->lines, sheet->line_capacity, sheet->header.count))
        return EW_FAIL_MEMORY(error);
    sheet->header.last = flip->lines - 1;
    sheet->lines[flip->lines] = sheet->lines[0] - 1;
    ew_cell *cell = sheet->cells + flip->lines * sheet->rows;
    for (size_t column = 0; column < flip->header.count; column++)
        if (flip->columns[column].is_sample)
            EW_TRY(ew_sheet_parse_cell(sheet, ew_text_of(ew_header_name(&flip->header, column)),
                                       EW_EXACT | EW_NOMINAL, cell++, error));
    return EW_OK;
}

static void note_left_out(const flipping *flip) {
    ew_tally others = {0};
    size_t count = 0;
    uint32_t previous = EW_NONE;
    for (size_t column = 0; column < flip->header.count; column++) {
        if (flip->columns[column].is_sample || column == flip->names)
            continue;
        if (flip->header.name_of[column] != previous)
            ew_tally_add(&others, ew_header_name(&flip->header, column));
        previous = flip->header.name_of[column];
        count++;
    }
    if (flip->names != EW_NONE)
        ew_note(flip->sheet->notes, "Each line is a feature, named by the file's column '%s'.",
                ew_show(ew_header_name(&flip->header, flip->names)).text);
    if (count > 0)
        ew_note(flip->sheet->notes,
                "Left out %zu of the file's columns as text, empty or ignored: %s.", count,
                ew_tally_list(&others).text);
}

static ew_status flip_sheet(flipping *flip, bool has_header, ew_error *error) {
    ew_sheet *sheet = flip->sheet;
    EW_TRY(find_samples(flip, error));
    EW_TRY(find_names(flip, error));
    EW_TRY(move_cells(flip, error));
    if (has_header)
        EW_TRY(add_row_names(flip, error));
    if (!ew_header_number_repeats(&sheet->header))
        return EW_FAIL_MEMORY(error);
    ew_sheet_flag_columns(sheet);
    note_left_out(flip);
    return EW_OK;
}

ew_status ew_csv_flip(ew_sheet *sheet, bool has_header, ew_error *error) {
    file_column *columns = calloc(sheet->header.count, sizeof *columns);
    if (!columns)
        return EW_FAIL_MEMORY(error);
    flipping flip = {sheet, sheet->header, sheet->flags, sheet->rows, columns, EW_NONE};
    sheet->header = (ew_header){0};
    sheet->flags = NULL;
    sheet->flag_capacity = 0;
    sheet->flipped = true;
    ew_status status = flip_sheet(&flip, has_header, error);
    ew_header_free(&flip.header);
    free(flip.flags);
    free(columns);
    return status;
}
