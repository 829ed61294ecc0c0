#include "optimize/objectives/source/scan.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"

static const char BLANKS[] = " \t\r\n";
static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";

/* Past the comment, quotation, word or character that starts here. */
static const char *skip(const char *at) {
    if (at[0] == '/' && at[1] == '/')
        return strchrnul(at, '\n');
    if (at[0] == '/' && at[1] == '*') {
        for (at += 2; *at && !(at[0] == '*' && at[1] == '/');)
            at++;
        return *at ? at + 2 : at;
    }
    if (*at != '"' && *at != '\'')
        return at + ew_max(1, strspn(at, LETTERS));
    const char *end = at + 1;
    while (*end && *end != *at && *end != '\n')
        end += end[0] == '\\' && end[1] ? 2 : 1;
    return *end ? end + 1 : end;
}

bool ew_next_word(const char **cursor, ew_source_word *word) {
    while (**cursor) {
        const char *start = *cursor;
        *cursor = skip(start);
        if (!strchr(LETTERS, *start) || (*start >= '0' && *start <= '9'))
            continue;
        snprintf(word->text, sizeof word->text, "%.*s", (int)(*cursor - start), start);
        word->called = (*cursor)[strspn(*cursor, BLANKS)] == '(';
        return true;
    }
    return false;
}

static size_t line_of(const char *text, const char *at) {
    size_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

size_t ew_unclosed_line(const char *text) {
    const char *opening = NULL;
    size_t depth = 0;
    for (const char *at = text; *at; at = skip(at)) {
        if (*at == '{' && depth++ == 0)
            opening = at;
        else if (*at == '}' && depth > 0)
            depth--;
    }
    return depth ? line_of(text, opening) : 0;
}

ew_status ew_drop_includes(const char *path, char *text, ew_error *error) {
    static const char keyword[] = "include";
    for (char *at = text; *at; at += skip(at) - at) {
        const char *name = *at == '#' ? at + 1 + strspn(at + 1, " \t") : "";
        if (strncmp(name, keyword, strlen(keyword)) != 0)
            continue;
        name += strlen(keyword);
        name += strspn(name, " \t");
        const char *end = name + strcspn(name, ">\n");
        if (*name == '<' && *end == '>') {
            memset(at, ' ', (size_t)(end + 1 - at));
            continue;
        }
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s:%zu: an objective is one file, so it cannot include another; paste that "
                       "one in",
                       path, line_of(text, at));
    }
    return EW_OK;
}
