/* The first rows of delimited text, from which its layout is judged. */
#ifndef EW_IO_DELIMITED_SAMPLE_H
#define EW_IO_DELIMITED_SAMPLE_H

#include "io/delimited/layout.h"
#include "table/cell.h"

enum { EW_SAMPLE_LINES = 100, EW_SAMPLE_CELLS = 256 };

/* A row near the top of the file, with its first EW_SAMPLE_CELLS cells. */
typedef struct ew_sample_row {
    size_t line;
    size_t width;  /* of the whole row */
    size_t filled; /* cells up to the last that holds something */
    size_t words, numbers;
    size_t known; /* of the request's names */
    bool comment; /* it started with #, which is not part of its first cell */
    size_t count;
    ew_cell cells[EW_SAMPLE_CELLS]; /* texts of the sample */
} ew_sample_row;

typedef struct ew_text_sample {
    char separator;
    size_t width;    /* the most common one */
    size_t agreeing; /* rows of that width */
    size_t count, rows_with_numbers;
    ew_sample_row rows[EW_SAMPLE_LINES];
    ew_string_set texts;
    double *values; /* for each text; NaN for a word */
    size_t value_capacity;
} ew_text_sample;

/* Finds the separator and splits the first rows, without consuming them. */
ew_status ew_sample_take(ew_text_sample *sample, ew_input *input, const ew_read_request *request,
                         ew_error *error);

/* NaN for a word, a missing value, or a cell past the end. */
double ew_sample_value(const ew_text_sample *sample, size_t row, size_t column);
/* Empty for a missing value or a cell past the end. */
const char *ew_sample_text(const ew_text_sample *sample, size_t row, size_t column);

/* Whether `row` names the columns of the rows below it; EW_FIND_OUT where either could be. */
ew_read_choice ew_sample_is_header(const ew_text_sample *sample, size_t row,
                                   const ew_read_request *request);
/* Whether the first cells from `row` down are different words, or count up by one. */
bool ew_sample_has_row_names(const ew_text_sample *sample, size_t row);

/* The first row after `header` that holds data, and not more names, units or a comment. */
size_t ew_sample_first_data(const ew_text_sample *sample, size_t header);
/* How many different cells a row has. */
size_t ew_sample_count_names(const ew_text_sample *sample, size_t row);
/* Whether a row holds the name of the target or of the groups. */
bool ew_sample_names_role(const ew_text_sample *sample, size_t row, const ew_read_request *request);

#endif
