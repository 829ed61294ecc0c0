/* Named columns of untyped cells, and what the cells of one amount to. */
#ifndef EW_TABLE_COLUMN_H
#define EW_TABLE_COLUMN_H

#include <math.h>

#include "base/error.h"
#include "base/strings/notes.h"
#include "base/strings/number.h"
#include "table/cell.h"

/* What is known of a column before its cells are. */
enum {
    EW_EXACT = 1 << 0, /* its numbers keep their text, and so all their digits */
    EW_IGNORED = 1 << 1,
    EW_CATEGORICAL = 1 << 2, /* by option */
    EW_NOMINAL = 1 << 3,     /* the source declares it to be text */
    EW_DATE = 1 << 4,        /* the source declares it to be dates */
    EW_ROW_NAMES = 1 << 5,
    EW_UNHEADED = 1 << 6, /* the header has one name too few, so this must be row names */
    EW_KEPT = 1 << 7      /* by option */
};

/* Where the cells of a sparse grid lie, as in ew_table. All others are 0. */
typedef struct ew_sparse_places {
    const size_t *starts;
    const uint32_t *rows;
    /* Room for one whole column, at first all 0, and which one it holds; at first SIZE_MAX. */
    ew_cell *whole;
    size_t whole_index;
} ew_sparse_places;

/* A view of a file's sheet, or of an ew_raw_table. */
typedef struct ew_grid {
    const char *name;
    size_t rows, columns;
    const ew_cell *cells;     /* column by column */
    ew_sparse_places *sparse; /* NULL if `cells` has them all */
    const unsigned char *flags;
    const ew_string_set *names, *texts;
    const uint32_t *name_of;   /* for each column; NULL if each has the name of its own number */
    const double *text_values; /* for each text; NaN for a word */

    /* Of a file: NULL, or the line of each row; of each column where `flipped`. */
    const uint32_t *lines;
    bool flipped;
    const ew_cell *row_names; /* where `flipped`: NULL, or the names of the file's columns */

    /* Of a raw table, whose cells are all floats: those of a column with EW_EXACT are indices into
     * `word_cells`. */
    bool in_memory;
    bool counts_from_zero; /* the rows in messages */
    const ew_cell *word_cells;
    const double *exact;
} ew_grid;

typedef struct ew_grid_column {
    const ew_grid *grid; /* NULL for no column */
    size_t index;
    const uint32_t *row_of; /* NULL, or for each row of the table the grid's row, or EW_NONE */
} ew_grid_column;

static inline bool ew_column_is(ew_grid_column column, const ew_grid *grid, size_t index) {
    return column.grid == grid && column.index == index;
}

static inline unsigned ew_column_flags(ew_grid_column column) {
    return column.grid->flags[column.index];
}

static inline const char *ew_column_name(ew_grid_column column) {
    const ew_grid *grid = column.grid;
    return ew_string_set_at(grid->names,
                            grid->name_of ? grid->name_of[column.index] : column.index);
}

const ew_cell *ew_sparse_column(const ew_grid *grid, size_t index);
ew_cell ew_sparse_cell(const ew_grid *grid, size_t index, size_t row);

/* In the grid's own order of rows. Those of a sparse grid last until the next call. */
static inline const ew_cell *ew_column_cells(ew_grid_column column) {
    return column.grid->sparse ? ew_sparse_column(column.grid, column.index)
                               : column.grid->cells + column.index * column.grid->rows;
}

static inline ew_cell ew_column_cell(ew_grid_column column, size_t row) {
    size_t own = column.row_of ? column.row_of[row] : row;
    ew_cell cell = own == EW_NONE        ? EW_MISSING_CELL
                   : column.grid->sparse ? ew_sparse_cell(column.grid, column.index, own)
                                         : ew_column_cells(column)[own];
    if (!column.grid->in_memory)
        return cell;
    if (isnan(cell.number))
        return EW_MISSING_CELL;
    return ew_column_flags(column) & EW_EXACT ? column.grid->word_cells[(size_t)cell.number] : cell;
}

/* NaN for a word or a gap. */
static inline double ew_column_value(ew_grid_column column, size_t row) {
    const ew_grid *grid = column.grid;
    ew_cell cell = ew_column_cell(column, row);
    if (ew_cell_is_text(cell))
        return grid->text_values[ew_cell_text_index(cell)];
    return grid->exact && !ew_cell_is_missing(cell) ? grid->exact[column.index * grid->rows + row]
                                                    : cell.number;
}

static inline bool ew_column_has_word(ew_grid_column column, size_t row) {
    return ew_cell_is_text(ew_column_cell(column, row)) && isnan(ew_column_value(column, row));
}

/* A cell as text, which may be written into `digits`; empty for a gap. */
const char *ew_cell_text(const ew_string_set *texts, ew_cell cell, ew_digits *digits);
const char *ew_column_text(ew_grid_column column, size_t row, ew_digits *digits);

/* As ew_column_text, but the same for equal numbers, such as 1 and 1.0. */
ew_text ew_column_key(ew_grid_column column, size_t row, ew_digits *digits);
/* The key of a cell that holds `text`, whose number is `value` or NaN. */
ew_text ew_key_of(const char *text, double value, ew_digits *digits);

/* Such as "data.csv, line 7, column 'age'". */
typedef struct ew_place {
    char text[464];
} ew_place;
ew_place ew_column_place(ew_grid_column column, size_t row);

/* How the user leaves a column out, as the subject of a sentence. */
ew_place ew_how_to_ignore(ew_grid_column column);

/* Rows of the table, ascending. */
typedef struct ew_grid_rows {
    size_t count;
    const uint32_t *list; /* NULL for the first `count` */
} ew_grid_rows;

static inline size_t ew_row_at(ew_grid_rows rows, size_t i) {
    return rows.list ? rows.list[i] : i;
}

typedef struct ew_survey {
    size_t numbers, words;
    size_t distinct_numbers, distinct_words;
    size_t first_word;     /* a row, if there are words */
    size_t first_infinite; /* a row, or SIZE_MAX; beyond float32 counts too */
    bool fractions;
} ew_survey;

ew_status ew_column_survey(ew_grid_column column, ew_grid_rows rows, ew_survey *survey,
                           ew_error *error);

/* Whether the words are accidents among numbers, rather than categories that include some. */
bool ew_survey_has_strays(const ew_survey *survey);

/* Whether all the words but `exceptions` pass the test. */
bool ew_column_words_pass(ew_grid_column column, ew_grid_rows rows, bool (*test)(const char *word),
                          size_t exceptions);

/* Whether a column's words are measurements such as 250mg or 12%, rather than names. */
bool ew_column_has_units(ew_grid_column column, ew_grid_rows rows, const ew_survey *survey);

/* The number in a row, where TRUE is 1. `remedy` ends the message about any other word. */
ew_status ew_column_number(ew_grid_column column, size_t row, const char *remedy, double *value,
                           ew_error *error);

/* `remedy` is the way out other than making the word a gap. */
ew_status ew_column_fail_stray(ew_grid_column column, size_t row, const char *remedy,
                               ew_error *error);
ew_status ew_column_fail_infinite(ew_grid_column column, size_t row, ew_error *error);

#endif
