#include "io/dataset/pairs.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "io/csv_cell.h"
#include "io/readers/reader.h"

static const char *name_at(ew_grid_column column, size_t row, ew_digits *digits) {
    return ew_csv_unguard(ew_text_of(ew_column_text(column, row, digits))).start;
}

static size_t count_known(const ew_sheet *sheet, ew_grid_column column,
                          const ew_pair_reader *reader) {
    size_t known = !sheet->headless && reader->knows(reader->context, ew_column_name(column));
    for (size_t row = 0; row < column.grid->rows; row++) {
        ew_digits digits;
        known += reader->knows(reader->context, name_at(column, row, &digits));
    }
    return known;
}

static ew_status find_columns(const ew_sheet *sheet, const ew_pair_reader *reader,
                              ew_grid_column *names, ew_grid_column *values, ew_error *error) {
    uint32_t titled = ew_header_find(&sheet->header, reader->value_title);
    size_t most = 0, others = 0;
    for (size_t index = 0; index < sheet->header.count; index++) {
        ew_grid_column column = ew_sheet_column(sheet, index);
        size_t known = index == titled ? 0 : count_known(sheet, column, reader);
        if (known > most) {
            most = known;
            *names = column;
        }
    }
    if (most == 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s names none of the table's features; give it two columns, feature and %s",
                       sheet->name.text, reader->value_title);
    for (size_t index = 0; index < sheet->header.count; index++) {
        bool eligible = titled < EW_SEVERAL
                            ? index == titled
                            : !(sheet->flags[index] & EW_ROW_NAMES) || sheet->header.count == 2;
        if (eligible && index != names->index) {
            *values = ew_sheet_column(sheet, index);
            others++;
        }
    }
    if (others == 1)
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s needs two columns, feature and %s, or a column named %s", sheet->name.text,
                   reader->value_title, reader->value_title);
}

static ew_status take_rows(const ew_sheet *sheet, const ew_pair_reader *reader, ew_error *error) {
    ew_grid_column names = {0}, values = {0};
    EW_TRY(find_columns(sheet, reader, &names, &values, error));
    /* A first line of words passes for a header, whatever it says. */
    const char *title = ew_column_name(values);
    if (!sheet->headless && !ew_text_is_like(ew_text_of(title), reader->value_title))
        EW_TRY(reader->take(reader->context,
                            &(ew_named_value){ew_column_name(names), title,
                                              ew_number_parse_any(ew_text_of(title)),
                                              sheet->name.text, true},
                            error));
    for (size_t row = 0; row < sheet->rows; row++) {
        ew_digits name, value;
        ew_place place = ew_column_place(values, row);
        ew_named_value pair = {name_at(names, row, &name), name_at(values, row, &value),
                               ew_column_value(values, row), place.text, false};
        EW_TRY(reader->take(reader->context, &pair, error));
    }
    return EW_OK;
}

ew_status ew_read_pairs(const char *path, const char *encoding, const ew_pair_reader *reader,
                        ew_error *error) {
    ew_read_request request = {.for_labels = true, .encoding = encoding};
    ew_notes notes = {0};
    ew_sheet sheet;
    ew_sheet_start(&sheet, path, &request, &notes);
    ew_status status = ew_read_sheet(path, &sheet, error);
    if (status == EW_OK)
        status = take_rows(&sheet, reader, error);
    ew_sheet_free(&sheet);
    ew_string_set_free(&notes.sentences);
    return status;
}

uint32_t ew_feature_named(const ew_dataset *dataset, const char *name) {
    const ew_header *header = &dataset->header;
    uint32_t index = ew_string_set_find(&header->names, ew_text_of(name));
    if (index == EW_NONE)
        index = ew_string_set_find_like(&header->names, ew_text_of(name));
    if (index >= EW_SEVERAL)
        return index;
    const uint32_t *found = bsearch(&header->column_of[index], dataset->columns,
                                    dataset->table.features, sizeof *found, ew_compare_indices);
    return found ? (uint32_t)(found - dataset->columns) : EW_SEVERAL;
}
