#include "base/strings/text.h"

#include <stdio.h>
#include <string.h>

#include "base/strings/mask.h"

enum { MOST_SHOWN_OF_CELL = 60, MOST_SHOWN_OF_PATH = 200 };

ew_text ew_text_of(const char *string) {
    return (ew_text){string, strlen(string)};
}

ew_text ew_text_after(ew_text text, size_t skipped) {
    return (ew_text){text.start + skipped, text.length - skipped};
}

/* Spreadsheets and web pages pad cells with no-break spaces too. */
static bool is_no_break_space(const char *bytes) {
    return bytes[0] == '\xC2' && bytes[1] == '\xA0';
}

ew_text ew_text_cut(ew_text *text, char separator) {
    const char *end = memchr(text->start, separator, text->length);
    ew_text head = {text->start, end ? (size_t)(end - text->start) : text->length};
    *text = ew_text_after(*text, head.length + (end != NULL));
    return head;
}

ew_text ew_text_trim(ew_text text) {
    while (text.length > 0) {
        if (ew_is_blank(text.start[0]))
            text = ew_text_after(text, 1);
        else if (ew_is_blank(text.start[text.length - 1]))
            text.length--;
        else if (text.length > 1 && is_no_break_space(text.start))
            text = ew_text_after(text, 2);
        else if (text.length > 1 && is_no_break_space(text.start + text.length - 2))
            text.length -= 2;
        else
            break;
    }
    return text;
}

bool ew_text_is(ew_text text, const char *string) {
    return strncmp(string, text.start, text.length) == 0 && strlen(string) == text.length;
}

bool ew_text_starts_like(ew_text text, const char *prefix) {
    for (size_t i = 0; prefix[i]; i++)
        if (i == text.length || ew_fold_case(text.start[i]) != ew_fold_case(prefix[i]))
            return false;
    return true;
}

bool ew_text_is_like(ew_text text, const char *string) {
    return ew_text_starts_like(text, string) && strlen(string) == text.length;
}

bool ew_text_is_utf8(ew_text text) {
    for (size_t at = 0, size; at < text.length; at += size) {
        uint32_t code;
        size = ew_decode_utf8(text.start + at, text.length - at, &code);
        if (size == 0)
            return false;
    }
    return true;
}

void ew_blank_controls(char *bytes, size_t length) {
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (byte < 0x20 || byte == 0x7F)
            bytes[i] = ' ';
        else if (byte == 0xC2 && i + 1 < length && ((unsigned char)bytes[i + 1] & 0xE0) == 0x80)
            bytes[i] = bytes[i + 1] = ' ';
    }
}

static ew_shown show(ew_text text, size_t most) {
    size_t length = text.length;
    if (length > most)
        for (length = most; length > 0 && ((unsigned char)text.start[length] & 0xC0) == 0x80;)
            length--;
    ew_shown shown = {{0}};
    memcpy(shown.text, text.start, length);
    if (!ew_text_is_utf8((ew_text){shown.text, length}))
        for (size_t i = 0; i < length; i++)
            if ((unsigned char)shown.text[i] >= 0x80)
                shown.text[i] = '?';
    ew_blank_controls(shown.text, length);
    if (length < text.length)
        snprintf(shown.text + length, sizeof shown.text - length, "...");
    return shown;
}

ew_shown ew_show_text(ew_text text) {
    return show(text, MOST_SHOWN_OF_CELL);
}

ew_shown ew_show_line(ew_text text) {
    return show(text, MOST_SHOWN_OF_PATH);
}

ew_shown ew_show(const char *string) {
    return ew_show_text(ew_text_of(string));
}

ew_shown ew_show_path(const char *path) {
    return show(ew_text_of(strcmp(path, "-") == 0 ? "standard input" : path), MOST_SHOWN_OF_PATH);
}

const char *ew_plural(size_t count) {
    return count == 1 ? "" : "s";
}
