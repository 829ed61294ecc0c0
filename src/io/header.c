#include "io/header.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "io/array.h"
#include "io/notes.h"
#include "io/suggest.h"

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

static bool number_column(ew_header *header, size_t column) {
    char *name;
    if (asprintf(&name, "%s#%zu", ew_header_name(header, column), column + 1) < 0)
        return false;
    bool named = name_column(header, column, ew_text_of(name));
    free(name);
    return named;
}

bool ew_header_number_repeats(ew_header *header) {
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

void ew_header_free(ew_header *header) {
    ew_string_set_free(&header->names);
    free(header->name_of);
    free(header->column_of);
    *header = (ew_header){0};
}

static bool is_counter_word(ew_text word) {
    static const char *const words[] = {"",  "id",  "no",     "no.",  "nr",   "nr.",
                                        "#", "num", "number", "code", "name", "ref"};
    while (word.length > 0 && strchr("_ .-", word.start[0]))
        word = ew_text_after(word, 1);
    for (size_t i = 0; i < EW_COUNT(words); i++)
        if (ew_text_is_like(word, words[i]))
            return true;
    return false;
}

/* Whether the name is one of the nouns, alone or before a word such as "number". */
static bool numbers_one_of(const char *name, const char *const *nouns, size_t count) {
    ew_text text = ew_text_of(name);
    for (size_t i = 0; i < count; i++)
        if (ew_text_starts_like(text, nouns[i]) &&
            is_counter_word(ew_text_after(text, strlen(nouns[i]))))
            return true;
    return false;
}

static const char *const persons[] = {"subject",    "subj",      "patient", "participant",
                                      "donor",      "animal",    "mouse",   "person",
                                      "individual", "volunteer", "mrn"};

bool ew_name_suggests_person(const char *name) {
    for (size_t i = 0; i < EW_COUNT(persons); i++)
        if (strcasestr(name, persons[i]))
            return true;
    return false;
}

bool ew_name_suggests_replicate(const char *name) {
    static const char *const nouns[] = {"replicate",  "replication", "rep",  "repeat",
                                        "repetition", "run",         "trial"};
    return numbers_one_of(name, nouns, EW_COUNT(nouns));
}

bool ew_name_suggests_identifier(const char *name) {
    static const char *const nouns[] = {"id",       "identifier", "index",       "idx",
                                        "row",      "sample",     "case",        "record",
                                        "serial",   "obs",        "observation", "instance",
                                        "specimen", "accession",  "sample code", "probe"};
    if (numbers_one_of(name, nouns, EW_COUNT(nouns)) ||
        numbers_one_of(name, persons, EW_COUNT(persons)))
        return true;
    ew_text text = ew_text_of(name);
    if (text.length < 4)
        return false;
    const char *tail = name + text.length - 2;
    bool starts_word = strchr("_ .-", tail[-1]) || (tail[0] == 'I' && tail[-1] >= 'a');
    return ew_text_starts_like(text, "id_") ||
           (starts_word && ew_text_is_like(ew_text_of(tail), "id"));
}

bool ew_name_is_index(const char *name) {
    return !*name || ew_text_starts_like(ew_text_of(name), "Unnamed: 0") ||
           strcmp(name, "...1") == 0 || strcmp(name, "rownames") == 0 ||
           strcmp(name, "Row.names") == 0;
}
