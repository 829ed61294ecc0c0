/* The bytes and lines of a file, a pipe or standard input, unpacked if they are gzip. */
#ifndef EW_IO_INPUT_H
#define EW_IO_INPUT_H

#include <zlib.h>

#include "base/error.h"
#include "io/text.h"

typedef struct ew_input {
    ew_shown name;
    size_t line;       /* the number of the line last returned */
    bool line_is_open; /* the file ended before that line did */
    size_t plain_size; /* of a regular file that is not compressed; else 0 */
    gzFile file;
    /* In place of a file: fills `bytes` with *count more, or with fewer at the end. */
    ew_status (*pull)(void *source, char *bytes, size_t *count, ew_error *error);
    void *source;
    char *buffer;
    size_t capacity, position, filled;
    bool drained, holding;
} ew_input;

/* Close the input even when this fails. */
ew_status ew_input_open(ew_input *input, const char *path, ew_error *error);
void ew_input_close(ew_input *input);

/* Shows at least the next `length` bytes, unless the file ends first, and consumes none. */
ew_status ew_input_peek(ew_input *input, size_t length, ew_text *bytes, ew_error *error);
/* Consumes bytes that a peek showed. */
void ew_input_skip(ew_input *input, size_t length);

/* For a library that wants a path: calls `opener` on the file, or on a temporary copy of a pipe or
   of gzip data, which is gone once the library closes it. */
typedef ew_status ew_path_opener(const ew_input *input, const char *path, void *file,
                                 ew_error *error);
ew_status ew_input_open_by_path(ew_input *input, const char *path, ew_path_opener *opener,
                                void *file, ew_error *error);

/* Turns the whole input into UTF-8, from an encoding that iconv knows. NULL leaves it as it is. */
ew_status ew_input_decode(ew_input *input, const char *encoding, ew_error *error);

/* Skips a byte-order mark, and refuses an empty file and UTF-16. */
ew_status ew_input_start_text(ew_input *input, ew_error *error);

/* The next line, valid until the next call; its start is NULL past the last. A CR, LF or NUL
   always follows it. */
ew_status ew_input_line(ew_input *input, ew_text *line, ew_error *error);

/* The same, past lines that hold only blanks and separators. */
ew_status ew_input_filled_line(ew_input *input, ew_text *line, ew_error *error);

/* Keeps every line from here on, until ew_input_rewind returns to this place. */
typedef struct ew_input_mark {
    size_t position, line;
} ew_input_mark;
ew_input_mark ew_input_hold(ew_input *input);
void ew_input_rewind(ew_input *input, ew_input_mark mark);

/* Fails with the file's name and the current line in front of the message. */
#define EW_FAIL_LINE(input, error, format, ...)                                                    \
    EW_FAIL((error), EW_BAD_INPUT, "%s, line %zu: " format, (input)->name.text, (input)->line,     \
            __VA_ARGS__)

#endif
