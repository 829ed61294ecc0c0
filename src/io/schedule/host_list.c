#include "io/schedule/host_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMES = 1 << 17, MOST_DIGITS = 9 };

typedef struct expansion {
    bool (*visit)(const char *name, void *context);
    void *context;
    char name[128];
    size_t names;
} expansion;

/* Moves past the digits. False if there are none, or too many. */
static bool read_number(const char **text, long *number, int *digits) {
    *digits = (int)strspn(*text, "0123456789");
    *number = strtol(*text, NULL, 10);
    *text += *digits;
    return *digits > 0 && *digits <= MOST_DIGITS;
}

/* Completes the first `length` letters of the name from the text up to `end`. */
/* NOLINTNEXTLINE(misc-no-recursion): each level makes the name longer. */
static bool expand(expansion *own, size_t length, const char *text, const char *end) {
    for (; text < end && *text != '['; text++) {
        if (length + MOST_DIGITS + 2 > sizeof own->name || *text == ' ' || *text == ']')
            return false;
        own->name[length++] = *text;
    }
    own->name[length] = '\0';
    if (text >= end)
        return length && ++own->names <= MOST_NAMES && own->visit(own->name, own->context);
    const char *close = memchr(text, ']', (size_t)(end - text));
    if (!close || length + MOST_DIGITS + 2 > sizeof own->name)
        return false;
    do {
        long first, last;
        int width, unused;
        text++;
        if (!read_number(&text, &first, &width))
            return false;
        last = first;
        if (*text == '-' && (text++, !read_number(&text, &last, &unused) || last < first))
            return false;
        for (long number = first; number <= last; number++) {
            int added =
                snprintf(own->name + length, sizeof own->name - length, "%0*ld", width, number);
            if (!expand(own, length + (size_t)added, close + 1, end))
                return false;
        }
    } while (*text == ',');
    return text == close;
}

bool ew_host_list_each(const char *list, bool (*visit)(const char *name, void *context),
                       void *context) {
    expansion own = {visit, context, "", 0};
    for (const char *end = list; *end; list = end += *end == ',') {
        for (bool inside = false; *end && (inside || *end != ','); end++)
            inside = *end == '[' || (inside && *end != ']');
        if (!expand(&own, 0, list, end))
            return false;
    }
    return own.names > 0;
}
