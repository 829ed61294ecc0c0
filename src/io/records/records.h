/* Delimited text, read one row at a time in constant memory. Its layout and its numbers follow the
   same rules as a table's. */
#ifndef EW_IO_RECORDS_RECORDS_H
#define EW_IO_RECORDS_RECORDS_H

#include "base/strings/string_set.h"
#include "io/delimited/layout.h"

typedef struct ew_records {
    ew_input input;
    ew_fields header, row;
    size_t width; /* of the header */
    size_t header_line;
    size_t line; /* where the current row starts */
    size_t rows; /* returned so far */
    char separator;
    bool unquoted;        /* set it where rows are lines, and the last cell may hold separators */
    bool skips_row_names; /* which R writes without a name in the header */
    ew_decimal decimal;
} ew_records;

/* Opens `path`, or standard input for "-". The header is the line near the top that holds most of
   the `known` names, a list that ends with NULL. Close the records even when this fails. */
ew_status ew_records_open(ew_records *records, const char *path, const char *encoding,
                          const char *const *known, ew_error *error);
/* The same, on zeroed records whose input is open and past ew_input_start_text. */
ew_status ew_records_start(ew_records *records, const char *const *known, ew_error *error);
/* The same for rows of `count` numbers, or of any count for 0. A header is skipped. */
ew_status ew_records_start_numbers(ew_records *records, size_t count, ew_error *error);
void ew_records_close(ew_records *records);

/* Gives EW_NONE for a column that is absent, and fails on one that stands twice. */
ew_status ew_records_find(const ew_records *records, const char *name, uint32_t *column,
                          ew_error *error);
/* Fails on an absent column too. */
ew_status ew_records_require(const ew_records *records, const char *name, uint32_t *column,
                             ew_error *error);

/* Moves to the next row; *found is false past the last. A file without rows is an error, and
   so is one whose numbers turn out to leave their decimal mark in doubt. */
ew_status ew_records_next(ew_records *records, bool *found, ew_error *error);

/* The trimmed cell, valid until the next row. Empty for EW_NONE and past the end of a short row. */
const char *ew_records_cell(const ew_records *records, uint32_t column);
/* A cell that must hold UTF-8 text, less the apostrophe that guards it from spreadsheets. */
ew_status ew_records_text(const ew_records *records, uint32_t column, const char **text,
                          ew_error *error);
/* A cell that must hold a finite number. */
ew_status ew_records_number(ew_records *records, uint32_t column, double *value, ew_error *error);

/* Fails with the file's name and the row's line in front of the message. */
#define EW_FAIL_RECORD(records, error, format, ...)                                                \
    EW_FAIL((error), EW_BAD_INPUT, "%s, line %zu: " format, (records)->input.name.text,            \
            (records)->line, __VA_ARGS__)

#endif
