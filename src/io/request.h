/* The caller's options, checked and with their lists split. */
#ifndef EW_IO_REQUEST_H
#define EW_IO_REQUEST_H

#include "base/arena.h"
#include "evowatt/io.h"
#include "io/fields.h"
#include "table/column.h"
#include "table/words.h"

typedef enum ew_read_choice { EW_FIND_OUT, EW_YES, EW_NO } ew_read_choice;

typedef struct ew_read_request {
    ew_read_options options;
    bool for_labels;                /* this is a sample sheet, whose every cell keeps its text */
    bool numbers_only;              /* the rows are lists of numbers, and any header is skipped */
    const char *const *known_names; /* NULL, or names that mark the header, ending with NULL */
    const char *encoding;
    /* The columns of the sample sheets that may name the samples. */
    const ew_grid_column *sample_ids;
    size_t sample_id_count;
    ew_string_set id_texts;           /* all that those columns hold */
    const ew_string_set *model_names; /* NULL, or the features of the model that is applied */
    char separator;                   /* 0 to find out */
    char decimal;                     /* 0 to find out */
    ew_read_choice header, classification;
    ew_fields ignore, categorical, keep, missing, samples, widen, encodings;
    ew_arena texts; /* the options that had to be composed */
    double *missing_numbers;
    size_t missing_number_count;
} ew_read_request;

/* Free the request even when this fails. */
ew_status ew_request_make(ew_read_request *request, const ew_read_options *options,
                          ew_error *error);
void ew_request_free(ew_read_request *request);

/* That of the table for 0, and then those of the sample sheets. The last serves all later files. */
static inline const char *ew_request_encoding(const ew_read_request *request, size_t file) {
    size_t count = ew_fields_filled(&request->encodings);
    return count ? ew_fields_at(&request->encodings, file < count ? file : count - 1) : NULL;
}

static inline bool ew_request_knows_sample(const ew_read_request *request, const char *name) {
    return ew_string_set_find(&request->id_texts, ew_text_of(name)) != EW_NONE;
}

/* Whether --samples and --ignore let a column of this name be a sample. */
bool ew_request_allows_sample(const ew_read_request *request, const char *name);
/* Whether an entry of a list is this name, or a pattern with * that covers it. */
bool ew_entry_covers(const char *entry, const char *name);
bool ew_list_covers(const ew_fields *list, const char *name);

/* Whether --missing lists this word, or this number. */
bool ew_request_lists_word(const ew_read_request *request, ew_text text);
bool ew_request_lists_number(const ew_read_request *request, double value);

/* A quick test that a value, already rounded, is not among the listed numbers. */
static inline bool ew_request_may_list(const ew_read_request *request, float value) {
    for (size_t i = 0; i < request->missing_number_count; i++)
        if ((float)request->missing_numbers[i] == value)
            return true;
    return false;
}

#endif
