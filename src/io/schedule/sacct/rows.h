/* sacct's output as rows of cells. It neither quotes nor escapes, so a job's name may hold the
 * delimiter or a line break, and a row is cut where its other cells fit their columns. */
#ifndef EW_IO_SCHEDULE_SACCT_ROWS_H
#define EW_IO_SCHEDULE_SACCT_ROWS_H

#include "io/fields.h"
#include "io/schedule/sacct/columns.h"

enum { EW_SACCT_MOST_COLUMNS = 256 };

/* Start from zero, but for `input`, and free it even after a failure. */
typedef struct ew_sacct_rows {
    ew_input *input;
    char delimiter[16]; /* empty for the columns of fixed width that sacct prints by default */
    size_t width;
    char names[EW_SACCT_MOST_COLUMNS][32];
    ew_sacct_type types[EW_SACCT_MOST_COLUMNS];
    size_t ends[EW_SACCT_MOST_COLUMNS]; /* of fixed columns */
    char *header;

    size_t line;                          /* where the row starts */
    ew_text cells[EW_SACCT_MOST_COLUMNS]; /* trimmed; valid until the next row */

    char *text;
    size_t length, capacity;
    ew_text *pieces; /* of the text, between delimiters */
    size_t piece_count, piece_capacity;
    ew_fields quoted;
} ew_sacct_rows;

/* The part of the text from one place to another, as far as it goes. */
static inline ew_text ew_sacct_span(ew_text text, size_t start, size_t end) {
    text.length = end < text.length ? end : text.length;
    return ew_text_after(text, start < text.length ? start : text.length);
}

/* Moves past the header. If there is none of sacct's, it leaves the input where it was. */
ew_status ew_sacct_rows_start(ew_sacct_rows *rows, bool *recognised, ew_error *error);
ew_status ew_sacct_rows_next(ew_sacct_rows *rows, bool *found, ew_error *error);
void ew_sacct_rows_free(ew_sacct_rows *rows);

#endif
