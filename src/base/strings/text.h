/* Pieces of text from users' files. Nothing here depends on the locale. */
#ifndef EW_BASE_STRINGS_TEXT_H
#define EW_BASE_STRINGS_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Borrowed, and not always followed by a NUL. */
typedef struct ew_text {
    const char *start;
    size_t length;
} ew_text;

/* Returned by value, so that ew_show(name).text can be an argument of a message. */
typedef struct ew_shown {
    char text[256];
} ew_shown;

static inline bool ew_is_digit(char letter) {
    return letter >= '0' && letter <= '9';
}

static inline bool ew_is_blank(char letter) {
    return letter == ' ' || letter == '\t';
}

static inline int ew_fold_case(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static inline bool ew_is_letter(char letter) {
    return ew_fold_case(letter) >= 'a' && ew_fold_case(letter) <= 'z';
}

ew_text ew_text_of(const char *string);
ew_text ew_text_after(ew_text text, size_t skipped);
/* Returns the text up to the separator, and leaves what follows it. */
ew_text ew_text_cut(ew_text *text, char separator);
ew_text ew_text_trim(ew_text text);
bool ew_text_is(ew_text text, const char *string);
/* These two ignore the case of ASCII letters. */
bool ew_text_is_like(ew_text text, const char *string);
bool ew_text_starts_like(ew_text text, const char *prefix);
bool ew_text_is_utf8(ew_text text);

/* Turns control characters, which could steer a terminal, into spaces. */
void ew_blank_controls(char *bytes, size_t length);

/* Short, valid UTF-8 without control characters, whatever came in. */
ew_shown ew_show_text(ew_text text);
ew_shown ew_show_line(ew_text text); /* keeps more */
ew_shown ew_show(const char *string);
ew_shown ew_show_path(const char *path);

/* The ending of a noun that follows `count`. */
const char *ew_plural(size_t count);

#endif
