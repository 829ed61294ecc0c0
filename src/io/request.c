#include "io/request.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "io/number.h"

static ew_status choose(const char *option, const char *value, const char *yes, const char *no,
                        ew_read_choice *choice, ew_error *error) {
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

static ew_status split_missing(ew_read_request *request, ew_error *error) {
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

/* Options that name what a file holds must be in the form that the readers give it. */
static ew_status compose_options(ew_read_request *request, ew_error *error) {
    ew_read_options *own = &request->options;
    const char **texts[] = {&own->missing, &own->target,      &own->group,  &own->group_pattern,
                            &own->ignore,  &own->categorical, &own->adjust, &own->keep,
                            &own->samples, &own->widen,       &own->event};
    for (size_t i = 0; i < EW_COUNT(texts); i++) {
        if (!*texts[i])
            continue;
        ew_text text = ew_text_of(*texts[i]);
        char *composed;
        if (!ew_text_compose(&text, &composed))
            return EW_FAIL_MEMORY(error);
        if (!composed || strcmp(composed, *texts[i]) == 0) {
            free(composed);
            continue;
        }
        char *kept = ew_arena_allocate(&request->texts, text.length + 1, 1);
        if (kept)
            *texts[i] = memcpy(kept, composed, text.length);
        free(composed);
        if (!kept)
            return EW_FAIL_MEMORY(error);
    }
    return EW_OK;
}

ew_status ew_request_make(ew_read_request *request, const ew_read_options *options,
                          ew_error *error) {
    *request = (ew_read_request){0};
    if (options)
        request->options = *options;
    options = &request->options;
    if (!options->labels && options->more_labels && *options->more_labels)
        request->options.labels = *request->options.more_labels++;
    EW_TRY(compose_options(request, error));
    ew_read_choice point;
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
    EW_TRY(ew_fields_split_list(&request->keep, options->keep, error));
    EW_TRY(ew_fields_split_list(&request->samples, options->samples, error));
    EW_TRY(ew_fields_split_list(&request->widen, options->widen, error));
    EW_TRY(ew_fields_split_list(&request->encodings, options->encoding, error));
    request->encoding = ew_request_encoding(request, 0);
    request->options.transpose |= options->samples != NULL;
    if (options->widen && (request->widen.count != 3 || options->transpose))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--widen takes the three columns that hold the sample, the feature and the "
                       "value, and goes without --transpose and --samples");
    if (options->names_line && request->header == EW_NO)
        return EW_FAIL(error, EW_BAD_INPUT, "--names-line needs a header; leave --header out");
    request->header = options->names_line ? EW_YES : request->header;
    return split_missing(request, error);
}

void ew_request_free(ew_read_request *request) {
    ew_fields_free(&request->ignore);
    ew_fields_free(&request->categorical);
    ew_fields_free(&request->keep);
    ew_fields_free(&request->missing);
    ew_string_set_free(&request->id_texts);
    ew_fields_free(&request->samples);
    ew_fields_free(&request->widen);
    ew_fields_free(&request->encodings);
    ew_arena_free(&request->texts);
    free(request->missing_numbers);
}

bool ew_entry_covers(const char *entry, const char *name) {
    return ew_text_is_like(ew_text_of(name), entry) ||
           (strchr(entry, '*') && fnmatch(entry, name, 0) == 0);
}

bool ew_list_covers(const ew_fields *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (*ew_fields_at(list, i) && ew_entry_covers(ew_fields_at(list, i), name))
            return true;
    return false;
}

bool ew_request_allows_sample(const ew_read_request *request, const char *name) {
    return (!request->options.samples || ew_list_covers(&request->samples, name)) &&
           !ew_list_covers(&request->ignore, name);
}

bool ew_request_lists_word(const ew_read_request *request, ew_text text) {
    char *composed = NULL;
    bool listed = false;
    if (request->missing.count > 0 && ew_text_compose(&text, &composed))
        for (size_t i = 0; i < request->missing.count; i++)
            listed |= ew_text_is(text, ew_fields_at(&request->missing, i));
    free(composed);
    return listed;
}

bool ew_request_lists_number(const ew_read_request *request, double value) {
    /* A float32 file can hold only the rounded code. */
    for (size_t i = 0; i < request->missing_number_count; i++)
        if (value == request->missing_numbers[i] ||
            (isfinite(value) && value == (float)request->missing_numbers[i]))
            return true;
    return false;
}
