/* The header of a table in memory. */
#include "evowatt/model_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "table/naming/matching.h"

static bool add_clean(ew_header *header, const char *name) {
    char *clean = strdup(name);
    if (!clean)
        return false;
    ew_blank_controls(clean, strlen(clean));
    bool added = ew_header_add(header, ew_text_trim(ew_text_of(clean)));
    free(clean);
    return added;
}

ew_status ew_header_new(const char *names, size_t count, ew_header **header, ew_error *error) {
    *header = NULL;
    if (count < 1 || count > INT32_MAX)
        return EW_FAIL(error, EW_BAD_INPUT, "a table needs from 1 to %d columns", INT32_MAX);
    ew_header *own = calloc(1, sizeof *own);
    bool done = own != NULL;
    for (size_t i = 0; done && i < count; i++, names += strlen(names) + 1)
        done = add_clean(own, names);
    if (!done || !ew_header_number_repeats(own)) {
        ew_header_free(own);
        return EW_FAIL_MEMORY(error);
    }
    *header = own;
    return EW_OK;
}

void ew_header_free(ew_header *header) {
    if (header)
        ew_header_clear(header);
    free(header);
}

ew_model_column ew_header_describe(const ew_header *header, size_t column) {
    const char *name = ew_header_name(header, column);
    return (ew_model_column){
        .name = name,
        .has_twin = ew_string_set_find_like(&header->names, ew_text_of(name)) == EW_SEVERAL,
        .place = ew_header_namesake(header, column)};
}

uint32_t ew_header_unnamed_columns(const ew_header *header) {
    for (size_t column = 0; column < header->count; column++)
        if (!ew_header_is_made_up(header, column))
            return 0;
    return (uint32_t)header->count;
}

ew_status ew_header_match(const ew_header *header, const char *title, const ew_named_model *model,
                          size_t first, size_t count, uint32_t *places, ew_error *error) {
    if (first < model->features)
        EW_TRY(ew_check_unnamed(title, model, ew_header_unnamed_columns(header), error));
    ew_tally lacking = {0};
    for (size_t i = 0; i < count; i++) {
        const ew_model_column *wanted = &model->columns[first + i];
        EW_TRY(ew_match_column(header, title, model, wanted, &places[i], error));
        if (places[i] == EW_NONE)
            ew_tally_add(&lacking, wanted->name);
    }
    return ew_refuse_lacking(title, &lacking, false, error);
}
