/* One column of a sheet, and what its cells amount to. */
#ifndef EW_IO_DATASET_COLUMN_H
#define EW_IO_DATASET_COLUMN_H

#include "io/sheet.h"

typedef struct ew_column {
    const ew_sheet *sheet; /* NULL for no column */
    size_t index;
    const uint32_t *row_of; /* NULL, or for each row of the table the sheet's row, or EW_NONE */
} ew_column;

static inline ew_cell ew_column_cell(ew_column column, size_t row) {
    size_t own = column.row_of ? column.row_of[row] : row;
    return own == EW_NONE ? EW_MISSING_CELL
                          : column.sheet->cells[column.index * column.sheet->rows + own];
}

static inline const char *ew_column_name(ew_column column) {
    return ew_header_name(&column.sheet->header, column.index);
}

const char *ew_column_text(ew_column column, size_t row, ew_digits *digits);

/* As ew_column_text, but the same for equal numbers, such as 1 and 1.0. */
ew_text ew_column_key(ew_column column, size_t row, ew_digits *digits);

/* Such as "data.csv, line 7, column 'age'". */
typedef struct ew_place {
    char text[384];
} ew_place;
ew_place ew_column_place(ew_column column, size_t row);

typedef struct ew_survey {
    size_t numbers, words;
    size_t distinct_numbers, distinct_words;
    size_t first_word;     /* a row, if there are words */
    size_t first_infinite; /* a row, or SIZE_MAX; beyond float32 counts too */
    bool fractions;
} ew_survey;

/* Surveys the first `rows` rows. */
ew_status ew_column_survey(ew_column column, size_t rows, ew_survey *survey, ew_error *error);

/* Whether the words are accidents among numbers, rather than categories that include some. */
bool ew_survey_has_strays(const ew_survey *survey);

/* `remedy` is the way out other than --missing. */
ew_status ew_column_fail_stray(ew_column column, size_t row, const char *remedy, ew_error *error);
ew_status ew_column_fail_infinite(ew_column column, size_t row, ew_error *error);

/* Notes the first two of these texts that differ only in letter case or a final full stop. */
bool ew_note_lookalikes(ew_notes *notes, const char *column, const ew_string_set *texts);

#endif
