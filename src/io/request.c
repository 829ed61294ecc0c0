#include "io/request.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/array.h"
#include "io/number.h"

static ew_status choose(const char *option, const char *value, const char *yes, const char *no,
                        ew_choice *choice, ew_error *error) {
    if (!value)
        *choice = EW_FIND_OUT;
    else if (ew_text_is_like(ew_text_of(value), yes))
        *choice = EW_YES;
    else if (ew_text_is_like(ew_text_of(value), no))
        *choice = EW_NO;
    else
        return EW_FAIL(error, EW_BAD_INPUT, "%s takes '%s' or '%s', not '%s'", option, yes, no,
                       ew_show(value).text);
    return EW_OK;
}

static ew_status choose_separator(const char *value, char *separator, ew_error *error) {
    if (!value)
        *separator = 0;
    else if (strcmp(value, "tab") == 0 || strcmp(value, "\\t") == 0 || strcmp(value, "\t") == 0)
        *separator = '\t';
    else if (strcmp(value, "space") == 0)
        *separator = EW_WHITESPACE;
    else if (strlen(value) == 1 && strchr(" ,;|:!$&*/@^~", value[0]))
        *separator = value[0];
    else
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--separator takes 'tab', 'space' or one sign such as ',' or ';', not '%s'",
                       ew_show(value).text);
    return EW_OK;
}

static ew_status split_missing(ew_request *request, ew_error *error) {
    EW_TRY(ew_fields_split_list(&request->missing, request->options.missing, error));
    request->missing_numbers = calloc(request->missing.count + 1, sizeof(double));
    if (!request->missing_numbers)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < request->missing.count; i++) {
        double value = ew_number_parse_any(ew_fields_text(&request->missing, i));
        if (!isnan(value))
            request->missing_numbers[request->missing_number_count++] = value;
    }
    return EW_OK;
}

ew_status ew_request_make(ew_request *request, const ew_read_options *options, ew_error *error) {
    *request = (ew_request){0};
    if (options)
        request->options = *options;
    options = &request->options;
    ew_choice point;
    EW_TRY(choose("--decimal", options->decimal, ".", ",", &point, error));
    if (point != EW_FIND_OUT)
        request->decimal = options->decimal[0];
    EW_TRY(choose("--header", options->header, "yes", "no", &request->header, error));
    EW_TRY(choose("--task", options->task, "classification", "regression", &request->classification,
                  error));
    EW_TRY(choose_separator(options->separator, &request->separator, error));
    if (options->group_pattern && !options->group)
        return EW_FAIL(error, EW_BAD_INPUT, "--group-pattern needs --group to name its column");
    EW_TRY(ew_fields_split_list(&request->ignore, options->ignore, error));
    EW_TRY(ew_fields_split_list(&request->categorical, options->categorical, error));
    return split_missing(request, error);
}

void ew_request_free(ew_request *request) {
    ew_fields_free(&request->ignore);
    ew_fields_free(&request->categorical);
    ew_fields_free(&request->missing);
    free(request->missing_numbers);
}

bool ew_is_missing_word(ew_text text) {
    /* "none", "-" and "Na" are left out on purpose: each is a category in some tables. */
    static const char *const words[] = {"?",     "nan",     "-nan",    "n/a",    "#n/a",
                                        "#na",   "<na>",    "null",    "#null!", "#num!",
                                        "#ref!", "#div/0!", "#value!", "#name?"};
    if (text.length == 0 || ew_text_is(text, "NA"))
        return true;
    int first = ew_fold_case(text.start[0]);
    for (size_t i = 0; i < EW_COUNT(words); i++)
        if (first == words[i][0] && ew_text_is_like(text, words[i]))
            return true;
    return false;
}

bool ew_request_lists_word(const ew_request *request, ew_text text) {
    for (size_t i = 0; i < request->missing.count; i++)
        if (ew_text_is(text, ew_fields_at(&request->missing, i)))
            return true;
    return false;
}

bool ew_request_lists_number(const ew_request *request, double value) {
    /* A float32 file can hold only the rounded code. */
    for (size_t i = 0; i < request->missing_number_count; i++)
        if (value == request->missing_numbers[i] ||
            (isfinite(value) && value == (float)request->missing_numbers[i]))
            return true;
    return false;
}
