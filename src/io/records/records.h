/* A file of named columns, read one row at a time in constant memory. It may be gzip, use any
   common separator and decimal commas, and have titles above its header and empty rows. */
#ifndef EW_IO_RECORDS_RECORDS_H
#define EW_IO_RECORDS_RECORDS_H

#include "base/strings/string_set.h"
#include "io/fields.h"

typedef struct ew_records {
    ew_input input;
    ew_fields header, row;
    size_t width; /* of the header */
    size_t header_line;
    size_t line; /* where the current row starts */
    size_t rows; /* returned so far */
    char separator;
    bool unquoted; /* set it where rows are lines, and the last cell may hold separators */
    int mark;      /* the decimal mark, or EW_NO_MARK while nothing shows it */
} ew_records;

/* Opens `path`, or standard input for "-". The header is the line near the top that holds most of
   the `known` names, a list that ends with NULL. Close the records even when this fails. */
ew_status ew_records_open(ew_records *records, const char *path, const char *const *known,
                          ew_error *error);
/* The same, on zeroed records whose input is open and past ew_input_start_text. */
ew_status ew_records_start(ew_records *records, const char *const *known, ew_error *error);
void ew_records_close(ew_records *records);

/* Names are compared by their letters and digits alone, in any case: "Time (s)" is time_s. */
bool ew_records_same_name(const char *first, const char *second);

/* Gives EW_NONE for a column that is absent, and fails on one that stands twice. */
ew_status ew_records_find(const ew_records *records, const char *name, uint32_t *column,
                          ew_error *error);
/* Fails on an absent column too. */
ew_status ew_records_require(const ew_records *records, const char *name, uint32_t *column,
                             ew_error *error);

/* Moves to the next row; *found is false past the last. A file without rows is an error. */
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
