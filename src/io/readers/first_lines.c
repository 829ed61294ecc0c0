/* What the readers share to tell their formats from the first lines. */
#include "io/readers/reader.h"

ew_text ew_next_telling_line(ew_text *rest, char comment) {
    while (rest->length > 0) {
        size_t length = 0;
        while (length < rest->length && rest->start[length] != '\n' && rest->start[length] != '\r')
            length++;
        ew_text line = ew_text_trim((ew_text){rest->start, length});
        *rest = ew_text_after(*rest, length + (length < rest->length));
        if (line.length > 0 && line.start[0] != comment)
            return line;
    }
    return *rest;
}

size_t ew_parse_sizes(ew_text line, size_t *sizes, size_t most) {
    enum { MOST_DIGITS = 15 };
    size_t count = 0;
    for (size_t i = 0, digits = 0; i < line.length; i++) {
        if (!ew_is_digit(line.start[i])) {
            if (!line.start[i] || !strchr(" \t,;", line.start[i]))
                return 0;
            digits = 0;
            continue;
        }
        if (digits == MOST_DIGITS || (digits == 0 && count++ == most))
            return 0;
        sizes[count - 1] = (digits++ ? 10 * sizes[count - 1] : 0) + (size_t)(line.start[i] - '0');
    }
    return count;
}
