/* One row of text, split into cells. */
#ifndef EW_IO_RECORD_H
#define EW_IO_RECORD_H

#include "io/input.h"

/* As a separator: any run of spaces and tabs. */
enum { EW_WHITESPACE = ' ' };

/* All zero is empty. Each split replaces the cells and reuses the memory. */
typedef struct ew_record {
    size_t count;
    bool open_quote; /* the text ended inside quotes */
    char *bytes;
    size_t used, byte_capacity;
    size_t *starts;
    size_t start_capacity;
    bool failed, complete;
} ew_record;

/* Splits by the rules of CSV, or for EW_WHITESPACE by those of R's write.table. With an `input`,
   a quoted cell may go on over its next lines, and one that never closes is an error. */
ew_status ew_record_split(ew_record *record, ew_text line, char separator, ew_input *input,
                          ew_error *error);

/* Splits at commas and whitespace, with either kind of quote, backslash escapes and % comments. */
ew_status ew_record_split_arff(ew_record *record, ew_text line, ew_error *error);

/* Splits the value of an option, which may be NULL, at commas. */
ew_status ew_record_split_list(ew_record *record, const char *list, ew_error *error);

void ew_record_free(ew_record *record);

/* Trimmed, and ended by a NUL. */
static inline const char *ew_record_at(const ew_record *record, size_t index) {
    return record->bytes + record->starts[index];
}

static inline ew_text ew_record_text(const ew_record *record, size_t index) {
    return ew_text_of(ew_record_at(record, index));
}

bool ew_record_is_blank(const ew_record *record, size_t index);

/* The count of cells up to the last that holds something. */
size_t ew_record_filled(const ew_record *record);

#endif
