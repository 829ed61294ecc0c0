#include "tools/codestat/source.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/memory.h"

enum { PADDING = 8 }; /* lets the lexers look ahead without a check */

static bool make_room_for_line(ew_codestat_source *source) {
    size_t needed = source->line_count + 2;
    return EW_RESERVE(source->lines, source->line_capacity, needed) &&
           EW_RESERVE(source->plain_lines, source->plain_line_capacity, needed);
}

/* As in GCC and Clang, blanks may follow the backslash of a splice. */
static void copy_line(ew_codestat_source *source, const char *start, size_t length) {
    size_t filled = length;
    while (filled && ew_is_space(start[filled - 1]))
        filled--;
    bool spliced = !source->fortran && filled && start[filled - 1] == '\\';
    source->plain_lines[source->line_count] = (ew_plain_line){(uint32_t)source->size, spliced};
    memcpy(source->plain + source->size, start, filled - spliced);
    source->size += filled - spliced;
    if (!spliced)
        source->plain[source->size++] = '\n';
}

static size_t find(const char *text, size_t from, size_t size, char letter) {
    const char *found = memchr(text + from, letter, size - from);
    return found ? (size_t)(found - text) : size;
}

static bool split_lines(ew_codestat_source *source, const char *text, size_t size) {
    size_t at = size >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    for (size_t feed = 0, carriage = 0; make_room_for_line(source); source->line_count++) {
        if (at >= size)
            return true;
        feed = feed > at ? feed : find(text, at, size, '\n');
        carriage = carriage > at ? carriage : find(text, at, size, '\r');
        size_t end = ew_min(feed, carriage);
        source->lines[source->line_count] =
            (ew_source_line){.start = (uint32_t)at, .length = (uint32_t)(end - at)};
        copy_line(source, text + at, end - at);
        at = end + 1 + (feed == end + 1);
    }
    return false;
}

bool ew_source_load(ew_codestat_source *source, const char *text, size_t size,
                    ew_language language) {
    if (!EW_RESERVE(source->plain, source->plain_capacity, size + 2 + PADDING))
        return false;
    source->fortran = language != EW_LANGUAGE_C;
    source->size = source->line_count = source->token_count = 0;
    source->lacks_memory = false;
    if (!split_lines(source, text, size))
        return false;
    if (source->line_count && source->plain_lines[source->line_count - 1].spliced)
        source->plain[source->size++] = '\n';
    memset(source->plain + source->size, 0, PADDING);
    source->plain_lines[source->line_count] = (ew_plain_line){.start = UINT32_MAX};
    ew_source_push(source, (ew_source_token){.type = EW_TOKEN_EDGE});
    if (source->lacks_memory)
        return false;
    if (source->fortran)
        ew_lex_fortran(source, language == EW_LANGUAGE_FIXED_FORTRAN);
    else
        ew_lex_c(source);
    source->tokens[source->token_count] = (ew_source_token){.type = EW_TOKEN_EDGE};
    return !source->lacks_memory && ew_source_pair_brackets(source);
}

void ew_source_free(ew_codestat_source *source) {
    free(source->plain);
    free(source->lines);
    free(source->plain_lines);
    free(source->tokens);
}
