/* One row of text, split into cells. */
#ifndef EW_IO_FIELDS_H
#define EW_IO_FIELDS_H

#include "io/input.h"

/* As a separator: any run of spaces and tabs. */
enum { EW_WHITESPACE = ' ' };

/* All zero is empty. Each split replaces the cells and reuses the memory. */
typedef struct ew_fields {
    size_t count;
    bool open_quote; /* the text ended inside quotes */
    char *bytes;
    size_t used, byte_capacity;
    size_t *starts;
    size_t start_capacity;
    bool failed, complete;
} ew_fields;

/* Splits by the rules of CSV, or for EW_WHITESPACE by those of R's write.table. With an `input`,
   a quoted cell may go on over its next lines, and one that never closes is an error. */
ew_status ew_fields_split(ew_fields *fields, ew_text line, char separator, ew_input *input,
                          ew_error *error);

/* Splits at every separator, and takes only the quotes at both ends of a cell off. */
ew_status ew_fields_split_plainly(ew_fields *fields, ew_text line, char separator, ew_error *error);

/* Splits at commas and whitespace, with either kind of quote, backslash escapes and % comments. */
ew_status ew_fields_split_arff(ew_fields *fields, ew_text line, ew_error *error);

/* Splits the value of an option, which may be NULL, at commas. */
ew_status ew_fields_split_list(ew_fields *fields, const char *list, ew_error *error);

/* Brings the cells into Unicode's composed form, as the names of a table are. */
ew_status ew_fields_compose(ew_fields *fields, ew_error *error);

void ew_fields_free(ew_fields *fields);

/* Trimmed, and ended by a NUL. */
static inline const char *ew_fields_at(const ew_fields *fields, size_t index) {
    return fields->bytes + fields->starts[index];
}

static inline ew_text ew_fields_text(const ew_fields *fields, size_t index) {
    return ew_text_of(ew_fields_at(fields, index));
}

bool ew_fields_is_blank(const ew_fields *fields, size_t index);

/* The count of cells up to the last that holds something. */
size_t ew_fields_filled(const ew_fields *fields);

#endif
