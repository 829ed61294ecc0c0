#include "base/strings/notes.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_LISTED = 5 };

void ew_note(ew_notes *notes, const char *format, ...) {
    char sentence[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    notes->lost |= ew_string_set_add(&notes->sentences, ew_text_of(sentence)) == EW_NONE;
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
        ew_note(notes, "%s: %s.", lead, ew_tally_list(tally).text);
}
