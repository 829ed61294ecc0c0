#include "table/names.h"

#include <string.h>

#include "base/array.h"
#include "base/strings/text.h"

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
    /* Most names of a wide table end here. */
    if (text.length == 0 || ew_is_digit(name[text.length - 1]))
        return false;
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

bool ew_name_suggests_batch(const char *name) {
    static const char *const words[] = {"batch", "site",   "plate", "centre",  "center",  "scanner",
                                        "chip",  "cohort", "study", "session", "hospital"};
    for (size_t i = 0; i < EW_COUNT(words); i++)
        if (strcasestr(name, words[i]))
            return true;
    return ew_name_suggests_identifier(name) || ew_name_suggests_replicate(name);
}

bool ew_name_suggests_tally(const char *name) {
    static const char *const words[] = {"no_feature",    "nofeature",    "ambiguous",
                                        "too_low_aqual", "not_aligned",  "alignment_not_unique",
                                        "unmapped",      "multimapping", "unassigned"};
    name += name[0] == 'X' && name[1] == '_'; /* as R spells it */
    name += name[0] == 'N' && name[1] == '_';
    ew_text text = ew_text_of(name + strspn(name, "_*"));
    if (text.length < 8 || ew_is_digit(text.start[text.length - 1]))
        return false;
    for (size_t i = 0; i < EW_COUNT(words); i++)
        if (ew_text_is_like(text, words[i]))
            return true;
    return ew_text_starts_like(text, "unassigned_") || ew_text_starts_like(ew_text_of(name), "__");
}

bool ew_name_suggests_visit(const char *name) {
    static const char *const words[] = {"visit", "time",  "day",   "date",    "week",
                                        "month", "year",  "hour",  "session", "period",
                                        "cycle", "phase", "event", "epoch",   "condition"};
    for (size_t i = 0; i < EW_COUNT(words); i++)
        if (strcasestr(name, words[i]))
            return true;
    return ew_name_suggests_replicate(name);
}
