/* The caller's options, checked and with their lists split. */
#ifndef EW_IO_REQUEST_H
#define EW_IO_REQUEST_H

#include "base/arena.h"
#include "evowatt/io.h"
#include "io/fields.h"
#include "table/words.h"

typedef enum ew_read_choice { EW_FIND_OUT, EW_YES, EW_NO } ew_read_choice;

typedef struct ew_read_request {
    ew_read_options options;
    bool for_labels; /* this is the second file, whose every cell keeps its text */
    char separator;  /* 0 to find out */
    char decimal;    /* 0 to find out */
    ew_read_choice header, classification;
    ew_fields ignore, categorical, keep, missing;
    ew_arena texts; /* the options that had to be composed */
    double *missing_numbers;
    size_t missing_number_count;
} ew_read_request;

/* Free the request even when this fails. */
ew_status ew_request_make(ew_read_request *request, const ew_read_options *options,
                          ew_error *error);
void ew_request_free(ew_read_request *request);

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
