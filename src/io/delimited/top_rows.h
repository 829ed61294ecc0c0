/* The first rows of delimited text, from which its layout is judged. */
#ifndef EW_IO_DELIMITED_TOP_ROWS_H
#define EW_IO_DELIMITED_TOP_ROWS_H

#include "io/delimited/layout.h"
#include "table/cell.h"

enum { EW_TOP_LINES = 100, EW_TOP_CELLS = 256 };

/* A row near the top of the file, with its first EW_TOP_CELLS cells. */
typedef struct ew_top_row {
    size_t line;
    size_t width;  /* of the whole row */
    size_t filled; /* cells up to the last that holds something */
    size_t words, numbers;
    size_t known; /* of the request's names */
    bool comment; /* it started with #, which is not part of its first cell */
    size_t count;
    ew_cell cells[EW_TOP_CELLS]; /* texts of the top */
} ew_top_row;

typedef struct ew_top_rows {
    char separator;
    size_t width;    /* the most common one */
    size_t agreeing; /* rows of that width */
    size_t count, rows_with_numbers;
    ew_top_row rows[EW_TOP_LINES];
    ew_string_set texts;
    double *values; /* for each text; NaN for a word */
    size_t value_capacity;
} ew_top_rows;

/* Finds the separator and splits the first rows, without consuming them. */
ew_status ew_top_take(ew_top_rows *top, ew_input *input, const ew_read_request *request,
                      ew_error *error);

/* NaN for a word, a missing value, or a cell past the end. */
double ew_top_value(const ew_top_rows *top, size_t row, size_t column);
/* Empty for a missing value or a cell past the end. */
const char *ew_top_text(const ew_top_rows *top, size_t row, size_t column);

/* Whether `row` names the columns of the rows below it; EW_FIND_OUT where either could be. */
ew_read_choice ew_top_is_header(const ew_top_rows *top, size_t row, const ew_read_request *request);
/* Whether the first cells from `row` down are different words, or count up by one. */
bool ew_top_has_row_names(const ew_top_rows *top, size_t row);

/* The first row after `header` that holds data, and not more names, units or a comment. */
size_t ew_top_first_data(const ew_top_rows *top, size_t header);
/* How many different cells a row has. */
size_t ew_top_count_names(const ew_top_rows *top, size_t row);
/* Whether a row holds the name of the target or of the groups. */
bool ew_top_names_role(const ew_top_rows *top, size_t row, const ew_read_request *request);

#endif
