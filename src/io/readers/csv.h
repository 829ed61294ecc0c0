/* The parts of the reader for delimited text. */
#ifndef EW_IO_READERS_CSV_H
#define EW_IO_READERS_CSV_H

#include "io/readers/reader.h"

enum { EW_SAMPLE_LINES = 100, EW_SAMPLE_CELLS = 256 };

/* A row near the top of the file, with its first EW_SAMPLE_CELLS cells. */
typedef struct ew_sample_row {
    size_t line;
    size_t width;  /* of the whole row */
    size_t filled; /* cells up to the last that holds something */
    size_t words, numbers;
    bool comment; /* it started with #, which is not part of its first cell */
    size_t count;
    ew_cell cells[EW_SAMPLE_CELLS]; /* texts of the sample */
} ew_sample_row;

typedef struct ew_csv_sample {
    char separator;
    size_t width;    /* the most common one */
    size_t agreeing; /* rows of that width */
    size_t count;
    ew_sample_row rows[EW_SAMPLE_LINES];
    ew_string_set texts;
    double *values; /* for each text; NaN for a word */
    size_t value_capacity;
} ew_csv_sample;

/* Starts with #, but not as #N/A or #12 do; or is an annotation of a GEO series matrix. */
bool ew_csv_is_comment(ew_text line);

/* Finds the separator and splits the first rows, without consuming them. */
ew_status ew_sample_take(ew_csv_sample *sample, ew_input *input, const ew_read_request *request,
                         ew_error *error);

/* NaN for a word, a missing value, or a cell past the end. */
double ew_sample_value(const ew_csv_sample *sample, size_t row, size_t column);
/* Empty for a missing value or a cell past the end. */
const char *ew_sample_text(const ew_csv_sample *sample, size_t row, size_t column);

/* Whether `row` names the columns of the rows below it; EW_FIND_OUT where either could be. */
ew_read_choice ew_sample_is_header(const ew_csv_sample *sample, size_t row,
                                   const ew_read_request *request);
/* Whether the first cells from `row` down are different words, or count up by one. */
bool ew_sample_has_row_names(const ew_csv_sample *sample, size_t row);

typedef struct ew_csv_layout {
    char separator;
    size_t first_line; /* of the header, or else of the data */
    size_t titles;     /* lines with text above that */
    bool has_header;
    bool header_is_comment;
    bool header_is_short; /* it has no name for the first column */
    size_t width;         /* of a table without a header */
} ew_csv_layout;

ew_status ew_csv_find_layout(ew_input *input, const ew_read_request *request, ew_csv_layout *layout,
                             ew_error *error);

/* Makes a column of each row of a sheet that is still stored row by row. */
ew_status ew_csv_flip(ew_sheet *sheet, bool has_header, ew_error *error);

/* Leaves out a spreadsheet's closing rows of totals and means. Call it before the sheet is turned.
 */
void ew_csv_drop_summaries(ew_sheet *sheet);

#endif
