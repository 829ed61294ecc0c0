/* Where the table lies in a file of delimited text, and how it is written. Every reader of such
 * text finds that out here. */
#ifndef EW_IO_DELIMITED_LAYOUT_H
#define EW_IO_DELIMITED_LAYOUT_H

#include "io/delimited/decimal.h"
#include "io/request.h"

/* Lines count from 1, and 0 is none. */
typedef struct ew_layout {
    char separator;
    size_t titles;      /* how many lines with text stand above the table */
    size_t first_line;  /* of the table */
    size_t header_line; /* which names the columns */
    size_t spare_line;  /* names those that the header leaves blank */
    size_t second_line; /* completes the header's names, as bands do under their channels */
    size_t data_line;   /* the lines between this and the first hold names, units or comments */
    bool header_is_comment;
    bool header_is_short; /* it has no name for the first column */
    size_t width;         /* of the rows, without columns at the end that are always empty */
    ew_decimal decimal;

    /* Only a format declares these. */
    size_t annotation_columns; /* then a line is a feature, and the first column names it */
    const char *end_mark;      /* the start of the line after the table */
} ew_layout;

/* Looks at the top of the input, and consumes nothing. */
ew_status ew_layout_find(ew_input *input, const ew_read_request *request, ew_layout *layout,
                         ew_error *error);

/* Splits a line that lies ahead, and consumes nothing. The fields are empty for line 0. */
ew_status ew_layout_split_line(const ew_layout *layout, ew_input *input, size_t line,
                               ew_fields *fields, ew_error *error);

/* Starts with #, but not as #N/A or #12 do; or is a mark that GEO left around a table. */
bool ew_is_comment(ew_text line);

/* Names are compared by their letters and digits alone, in any case: "Time (s)" is time_s. */
bool ew_same_name(const char *first, const char *second);

#endif
