/* Sentences for the user about what was read and what was left out. */
#ifndef EW_BASE_STRINGS_NOTES_H
#define EW_BASE_STRINGS_NOTES_H

#include "base/strings/string_set.h"
#include "evowatt/status.h"

typedef struct ew_notes {
    ew_string_set sentences;
    bool lost; /* memory ran out for one of them */
    /* If this is set, `options` has an entry for each sentence, and the owner frees it. */
    bool finds_options;
    ew_option_places *options;
    size_t capacity;
} ew_notes;

/* Names from files go through ew_show first. */
void ew_note(ew_notes *notes, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Counts names and keeps the first few, so that a message stays short. All zero is empty. */
typedef struct ew_tally {
    size_t count;
    char first[400];
} ew_tally;

typedef struct ew_listing {
    char text[440];
} ew_listing;

void ew_tally_add(ew_tally *tally, const char *name);
/* Such as "a, b, c, d, e and 12 more". */
ew_listing ew_tally_list(const ew_tally *tally);
/* Notes the lead, a colon and the list, unless the tally is empty. */
void ew_note_tally(ew_notes *notes, const char *lead, const ew_tally *tally);

#endif
