#include "table/naming/header.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "base/strings/notes.h"
#include "base/strings/suggest.h"

static bool name_column(ew_header *header, size_t column, ew_text name) {
    size_t known = header->names.count;
    uint32_t index = ew_string_set_add(&header->names, name);
    if (index == EW_NONE || !EW_RESERVE(header->column_of, header->name_capacity, known + 1))
        return false;
    header->name_of[column] = index;
    header->column_of[index] = index == known ? (uint32_t)column : EW_SEVERAL;
    return true;
}

bool ew_header_add(ew_header *header, ew_text name) {
    char generated[24];
    if (name.length == 0) {
        snprintf(generated, sizeof generated, "x%zu", header->count + 1);
        name = ew_text_of(generated);
    }
    if (!EW_RESERVE(header->name_of, header->column_capacity, header->count + 1) ||
        !name_column(header, header->count, name))
        return false;
    header->last = header->count++;
    return true;
}

bool ew_header_is_made_up(const ew_header *header, size_t column) {
    char generated[24];
    snprintf(generated, sizeof generated, "x%zu", column + 1);
    return strcmp(generated, ew_header_name(header, column)) == 0;
}

static bool number_column(ew_header *header, size_t column) {
    char *name;
    if (asprintf(&name, "%s#%zu", ew_header_name(header, column), column + 1) < 0)
        return false;
    bool named = name_column(header, column, ew_text_of(name));
    free(name);
    return named;
}

static bool index_namesakes(ew_header *header) {
    size_t names = header->file_name_count = header->names.count;
    header->file_name_of = calloc(header->count, sizeof(uint32_t));
    header->namesakes = calloc(header->count, sizeof(uint32_t));
    uint32_t *first = header->first_namesake = calloc(names + 2, sizeof(uint32_t));
    if (!header->file_name_of || !header->namesakes || !first)
        return false;
    for (size_t column = 0; column < header->count; column++) {
        header->file_name_of[column] = header->name_of[column];
        first[header->name_of[column] + 2]++;
    }
    for (size_t name = 0; name < names; name++)
        first[name + 2] += first[name + 1];
    for (uint32_t column = 0; column < header->count; column++)
        header->namesakes[first[header->name_of[column] + 1]++] = column;
    return true;
}

const uint32_t *ew_header_namesakes(const ew_header *header, uint32_t name, uint32_t *count) {
    if (!header->namesakes) {
        *count = header->column_of[name] < EW_SEVERAL;
        return &header->column_of[name];
    }
    const uint32_t *first = header->first_namesake;
    *count = name < header->file_name_count ? first[name + 1] - first[name] : 0;
    return header->namesakes + (*count ? first[name] : 0);
}

ew_namesake ew_header_namesake(const ew_header *header, size_t column) {
    if (!header->namesakes)
        return (ew_namesake){(uint32_t)strlen(ew_header_name(header, column)), 0, 1};
    uint32_t name = header->file_name_of[column], own = (uint32_t)column, count;
    const uint32_t *all = ew_header_namesakes(header, name, &count);
    const uint32_t *found = bsearch(&own, all, count, sizeof own, ew_compare_indices);
    return (ew_namesake){(uint32_t)strlen(ew_string_set_at(&header->names, name)),
                         (uint32_t)(found - all), count};
}

bool ew_header_number_repeats(ew_header *header) {
    if (header->names.count == header->count || header->namesakes)
        return true;
    if (!index_namesakes(header))
        return false;
    /* A new name may meet one that the file already has; the next round numbers both. */
    for (bool again = true; again;) {
        again = false;
        for (size_t column = 0; column < header->count; column++) {
            if (header->column_of[header->name_of[column]] != EW_SEVERAL)
                continue;
            if (!number_column(header, column))
                return false;
            again = true;
        }
    }
    return true;
}

bool ew_header_was_named(const ew_header *header, size_t column, const char *name) {
    ew_text own = ew_text_of(ew_header_name(header, column));
    if (!ew_text_starts_like(own, name))
        return false;
    char number[24];
    snprintf(number, sizeof number, "#%zu", column + 1);
    own = ew_text_after(own, strlen(name));
    return own.length == 0 || ew_text_is(own, number);
}

uint32_t ew_header_find(const ew_header *header, const char *name) {
    ew_text text = ew_text_trim(ew_text_of(name));
    uint32_t index = ew_string_set_find(&header->names, text);
    if (index == EW_NONE)
        index = ew_string_set_find_like(&header->names, text);
    if (index != EW_NONE)
        return index == EW_SEVERAL ? index : header->column_of[index];
    if (header->count > 0 && ew_text_is_like(text, "last"))
        return (uint32_t)header->last;
    char *end;
    unsigned long long number = strtoull(name, &end, 10);
    bool in_range = ew_is_digit(name[0]) && !*end && number >= 1 && number <= header->count;
    return in_range ? (uint32_t)(number - 1) : EW_NONE;
}

bool ew_header_covers(const ew_header *header, size_t column, const char *name, uint32_t found) {
    if (found == EW_SEVERAL)
        return ew_header_was_named(header, column, name);
    return strchr(name, '*') && fnmatch(name, ew_header_name(header, column), 0) == 0;
}

static const char *nearest_name(const ew_header *header, const char *name) {
    const char *nearest = "";
    size_t least = SIZE_MAX;
    for (size_t column = 0; column < header->count && least > 1; column++) {
        size_t distance = ew_edit_distance(name, ew_header_name(header, column));
        if (distance < least) {
            least = distance;
            nearest = ew_header_name(header, column);
        }
    }
    return nearest;
}

ew_status ew_header_require(const ew_header *header, const char *name, const char *context,
                            uint32_t *column, ew_error *error) {
    *column = ew_header_find(header, name);
    if (*column < EW_SEVERAL)
        return EW_OK;
    ew_tally names = {0};
    for (size_t other = 0; other < header->count; other++)
        if (*column == EW_NONE || ew_header_was_named(header, other, name))
            ew_tally_add(&names, ew_header_name(header, other));
    if (*column == EW_SEVERAL)
        return EW_FAIL(error, EW_BAD_INPUT, "%s: several columns are named '%s'; choose among %s",
                       context, ew_show(name).text, ew_tally_list(&names).text);
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s: no column is named '%s'; did you mean '%s'? The columns are %s", context,
                   ew_show(name).text, ew_show(nearest_name(header, name)).text,
                   ew_tally_list(&names).text);
}

void ew_header_clear(ew_header *header) {
    ew_string_set_free(&header->names);
    free(header->name_of);
    free(header->column_of);
    free(header->file_name_of);
    free(header->namesakes);
    free(header->first_namesake);
    *header = (ew_header){0};
}

bool ew_name_is_index(const char *name) {
    return !*name || ew_text_starts_like(ew_text_of(name), "Unnamed: 0") ||
           strcmp(name, "...1") == 0 || strcmp(name, "rownames") == 0 ||
           strcmp(name, "Row.names") == 0;
}
