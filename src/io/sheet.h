/* What a reader makes of a file: named columns of cells, before any is given a type or a role. */
#ifndef EW_IO_SHEET_H
#define EW_IO_SHEET_H

#include "base/strings/notes.h"
#include "io/delimited/decimal.h"
#include "io/number.h"
#include "io/request.h"
#include "table/column.h"
#include "table/naming/header.h"

typedef struct ew_sheet {
    ew_grid grid; /* a view of the rest, once the reader is done */
    const ew_read_request *request;
    ew_notes *notes;
    ew_shown name;
    char format[96]; /* in words */
    size_t rows;
    ew_header header;
    unsigned char *flags; /* for each column */
    ew_cell *cells;       /* column by column, once the reader is done */
    ew_string_set texts;
    double *text_values; /* for each text; NaN for a word */
    uint32_t *lines;     /* NULL, or the line of each row; of each column where `flipped` */
    size_t line;         /* being read; 0 in a binary file */
    bool flipped;
    bool headless;              /* delimited text whose first line was read as data */
    ew_string_set ignored_rows; /* names in --ignore that meant rows of a flipped table */
    uint32_t implied_target;    /* the column that the format calls the target, or EW_NONE */
    ew_decimal decimal;
    ew_sparse_places places; /* of a sparse table, which has only some cells; else zero */
    /* NULL, or what the file says about its samples besides. Its first column names them. */
    struct ew_sheet *annotations;
    bool in_order; /* of annotations: they have the rows of their table */
    size_t flag_capacity, cell_capacity, value_capacity, line_capacity;
} ew_sheet;

void ew_sheet_start(ew_sheet *sheet, const char *path, const ew_read_request *request,
                    ew_notes *notes);
void ew_sheet_free(ew_sheet *sheet);

/* Where a reader puts the annotations of its samples: a new sheet, or the one that it was given if
   only labels are wanted. NULL without memory. */
ew_sheet *ew_sheet_annotations(ew_sheet *sheet, size_t samples);
void ew_sheet_drop_annotations(ew_sheet *sheet);
/* Adds a column of gaps to a sheet that is stored column by column. *cells lasts until the next. */
ew_status ew_sheet_append(ew_sheet *sheet, ew_text name, unsigned flags, ew_cell **cells,
                          ew_error *error);

/* Fills `grid`. */
void ew_sheet_finish(ew_sheet *sheet);

/* Refuses a table beyond the memory that this process may use. */
ew_status ew_sheet_check_size(const ew_sheet *sheet, size_t rows, size_t columns, ew_error *error);
/* Checks that, and makes room for the cells. */
ew_status ew_sheet_reserve(ew_sheet *sheet, size_t rows, size_t columns, ew_error *error);

/* These add columns to the header; their cells are the reader's business. */
ew_status ew_sheet_add_column(ew_sheet *sheet, ew_text name, unsigned flags, ew_error *error);
ew_status ew_sheet_add_unnamed(ew_sheet *sheet, size_t count, ew_error *error);

/* Flags the columns that the options name. Call it between the header and the cells. Names that
   match nothing are reported later, when the labels file is known too. */
void ew_sheet_flag_columns(ew_sheet *sheet);
/* Flags every column that `name`, an entry of a list, stands for, and says if there was one. */
bool ew_sheet_flag_named(ew_sheet *sheet, const char *name, unsigned flags);

/* For readers that go row by row: fill *row, then count it in `rows`. At the end, turn. */
ew_status ew_sheet_next_row(ew_sheet *sheet, ew_cell **row, ew_error *error);
ew_status ew_sheet_turn(ew_sheet *sheet, ew_error *error);

/* A cell from a text file, in a column with these flags. */
ew_status ew_sheet_parse_cell(ew_sheet *sheet, ew_text text, unsigned flags, ew_cell *cell,
                              ew_error *error);
/* A cell from a binary file. */
ew_status ew_sheet_number_cell(ew_sheet *sheet, double value, unsigned flags, ew_cell *cell,
                               ew_error *error);
/* A cell that keeps `text`, whatever it says. `value` is its number, or NaN. */
ew_status ew_sheet_text_cell(ew_sheet *sheet, ew_text text, double value, ew_cell *cell,
                             ew_error *error);
/* Checks that *text is UTF-8 and makes it composed and fit to show, perhaps as a *copy that the
   caller frees. */
ew_status ew_sheet_clean_text(const ew_sheet *sheet, ew_text *text, char **copy, ew_error *error);

/* NaN for a word or a missing value. */
static inline double ew_sheet_value(const ew_sheet *sheet, ew_cell cell) {
    return ew_cell_is_text(cell) ? sheet->text_values[ew_cell_text_index(cell)] : cell.number;
}

/* A cell as text, which may be written into `digits`; empty for a missing value. */
static inline const char *ew_sheet_text(const ew_sheet *sheet, ew_cell cell, ew_digits *digits) {
    return ew_cell_text(&sheet->texts, cell, digits);
}

static inline ew_grid_column ew_sheet_column(const ew_sheet *sheet, size_t index) {
    return (ew_grid_column){&sheet->grid, index, NULL};
}

#endif
