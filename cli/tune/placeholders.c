#include "cli/tune/placeholders.h"

#include <string.h>

#include "base/error.h"
#include "base/strings/notes.h"

size_t name_length(const char *text) {
    size_t length = 0;
    while (ew_is_letter(text[length]) || text[length] == '_' ||
           (length && (ew_is_digit(text[length]) || text[length] == '-')))
        length++;
    return length;
}

/* A piece of a word: text that stays, or a placeholder's name. */
typedef struct piece {
    ew_text text;
    bool is_name;
    size_t place; /* among the known names; their count if it is unknown */
    const char *rest;
} piece;

/* {{name}} is the text {name}, and an unknown ${name} is the shell's. */
static piece next_piece(const placeholders *known, const char *word, const char *at) {
    size_t length = at[0] == '{' && at[1] == '{' ? name_length(at + 2) : 0;
    if (length && strncmp(at + 2 + length, "}}", 2) == 0)
        return (piece){.text = {at + 1, length + 2}, .rest = at + length + 4};
    length = at[0] == '{' ? name_length(at + 1) : 0;
    piece made = {{at + 1, length}, length && at[1 + length] == '}', 0, at};
    while (made.place < known->count && !ew_text_is(made.text, known->names[made.place]))
        made.place++;
    if (!made.is_name || (made.place == known->count && at > word && at[-1] == '$'))
        return (piece){.text = {at, 1}, .rest = at + 1};
    made.rest += length + 2;
    return made;
}

static ew_status refuse_unknown(const placeholders *known, ew_text name, ew_error *error) {
    ew_tally names = {0};
    ew_shown shown = ew_show_text(name);
    for (size_t i = known->count; i-- > 0;)
        ew_tally_add(&names, known->names[i]);
    return EW_FAIL(error, EW_BAD_INPUT,
                   "the placeholder {%s} is unknown; there are %s. List its values with --knob "
                   "%s=A,B, or write {{%s}} for the text itself",
                   shown.text, ew_tally_list(&names).text, shown.text, shown.text);
}

ew_status find_placeholders(char *const *words, const ew_parameter *parameters, size_t count,
                            placeholders *found, ew_error *error) {
    *found = (placeholders){{"threads", "gpu_share", "cpu_share"}, .count = OWN_PLACES + count};
    for (size_t i = 0; i < count; i++)
        found->names[OWN_PLACES + i] = parameters[i].name;
    for (; *words; words++) {
        for (const char *at = *words; *at;) {
            piece own = next_piece(found, *words, at);
            if (own.is_name && own.place == found->count)
                return refuse_unknown(found, own.text, error);
            found->used[own.place] |= own.is_name;
            at = own.rest;
        }
    }
    for (size_t i = OWN_PLACES; i < found->count; i++)
        if (!found->used[i])
            return EW_FAIL(error, EW_BAD_INPUT,
                           "the knob '%s' would change nothing; put {%s} in the command, and give "
                           "each --knob a name of its own",
                           found->names[i], found->names[i]);
    return EW_OK;
}

/* Returns the length. `filled` may be NULL. */
static size_t copy_filled(const placeholders *known, const char *word, const char *const *values,
                          char *filled) {
    size_t length = 0;
    for (const char *at = word; *at;) {
        piece own = next_piece(known, word, at);
        ew_text text = own.is_name ? ew_text_of(values[own.place]) : own.text;
        if (filled)
            memcpy(filled + length, text.start, text.length);
        length += text.length;
        at = own.rest;
    }
    return length;
}

char *fill_placeholders(const placeholders *known, const char *word, const char *const *values,
                        ew_arena *memory) {
    char *filled = ew_arena_allocate(memory, copy_filled(known, word, values, NULL) + 1, 1);
    if (filled)
        copy_filled(known, word, values, filled);
    return filled;
}
