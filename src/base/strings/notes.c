#include "base/strings/notes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"

enum { MOST_LISTED = 5 };

void ew_note(ew_notes *notes, const char *format, ...) {
    ew_error sentence;
    va_list arguments;
    va_start(arguments, format);
    ew_message_format(&sentence, format, arguments);
    va_end(arguments);
    uint32_t index = ew_string_set_add(&notes->sentences, ew_text_of(sentence.message));
    if (index == EW_NONE ||
        (notes->finds_options && !EW_RESERVE(notes->options, notes->capacity, (size_t)index + 1)))
        notes->lost = true;
    else if (notes->finds_options)
        notes->options[index] = sentence.options;
}

void ew_tally_add(ew_tally *tally, const char *name) {
    if (tally->count++ >= MOST_LISTED)
        return;
    size_t used = strlen(tally->first);
    snprintf(tally->first + used, sizeof tally->first - used, "%s%.70s", used ? ", " : "",
             ew_show(name).text);
}

ew_listing ew_tally_list(const ew_tally *tally) {
    ew_listing listing;
    if (tally->count > MOST_LISTED)
        snprintf(listing.text, sizeof listing.text, "%s and %zu more", tally->first,
                 tally->count - MOST_LISTED);
    else
        snprintf(listing.text, sizeof listing.text, "%s", tally->count ? tally->first : "none");
    return listing;
}

void ew_note_tally(ew_notes *notes, const char *lead, const ew_tally *tally) {
    if (tally->count > 0)
        ew_note(notes, EW_OWN_WORDS ": %s.", lead, ew_tally_list(tally).text);
}
