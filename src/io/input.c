#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/limits.h"

enum { READ_SIZE = 1 << 18, ZLIB_BUFFER = 1 << 16, LONG_LINE = 1 << 26, MOST_GROWTH = 4 };

ew_status ew_input_open(ew_input *input, const char *path, ew_error *error) {
    *input = (ew_input){.name = ew_show_path(path)};
    int descriptor = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                            : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return EW_FAIL(error, EW_BAD_INPUT, "cannot open %s: %s", input->name.text,
                       strerror(errno));
    input->file = gzdopen(descriptor, "rb");
    if (!input->file) {
        close(descriptor);
        return EW_FAIL_MEMORY(error);
    }
    gzbuffer(input->file, ZLIB_BUFFER);
    struct stat facts = {0};
    if (fstat(descriptor, &facts) == 0 && S_ISDIR(facts.st_mode))
        return EW_FAIL(error, EW_BAD_INPUT, "%s is a directory; name a file in it",
                       input->name.text);
    if (S_ISREG(facts.st_mode) && gzdirect(input->file))
        input->plain_size = (size_t)facts.st_size;
    return EW_OK;
}

void ew_input_close(ew_input *input) {
    if (input->file)
        gzclose(input->file);
    free(input->buffer);
    input->file = NULL;
    input->buffer = NULL;
}

static ew_status check_stream(const ew_input *input, ew_error *error) {
    int code;
    gzerror(input->file, &code);
    if (code == Z_OK)
        return EW_OK;
    if (code == Z_MEM_ERROR)
        return EW_FAIL_MEMORY(error);
    if (code == Z_ERRNO)
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot read %s: %s", input->name.text,
                       strerror(errno));
    return EW_FAIL(error, EW_BAD_INPUT, "%s: the gzip data is %s; copy or download it again",
                   input->name.text, code == Z_BUF_ERROR ? "truncated" : "damaged");
}

static ew_status read_file(const ew_input *input, char *bytes, size_t *count, ew_error *error) {
    int read = gzread(input->file, bytes, READ_SIZE);
    *count = read > 0 ? (size_t)read : 0;
    return read < READ_SIZE ? check_stream(input, error) : EW_OK;
}

static ew_status read_more(ew_input *input, ew_error *error) {
    if (input->buffer && !input->holding && input->position > 0) {
        input->filled -= input->position;
        memmove(input->buffer, input->buffer + input->position, input->filled);
        input->position = 0;
    }
    size_t needed = input->filled + READ_SIZE + 1;
    if (needed > input->capacity && needed > LONG_LINE && needed > ew_allowed_memory() / 4)
        return EW_FAIL(error, EW_NO_MEMORY, "%s, line %zu: the line is too long for the memory",
                       input->name.text, input->line + 1);
    if (!EW_RESERVE(input->buffer, input->capacity, needed) || !input->buffer)
        return EW_FAIL_MEMORY(error);
    size_t count = READ_SIZE;
    char *end = input->buffer + input->filled;
    ew_status status = input->pull ? input->pull(input->source, end, &count, error)
                                   : read_file(input, end, &count, error);
    input->filled += count;
    input->buffer[input->filled] = '\0';
    input->drained = count < READ_SIZE;
    return status;
}

ew_status ew_input_peek(ew_input *input, size_t length, ew_text *bytes, ew_error *error) {
    while (!input->buffer || (input->filled - input->position < length && !input->drained))
        EW_TRY(read_more(input, error));
    *bytes = (ew_text){input->buffer + input->position, input->filled - input->position};
    return EW_OK;
}

void ew_input_skip(ew_input *input, size_t length) {
    input->position += length;
}

static ew_status convert(ew_input *input, iconv_t converter, const char *encoding,
                         ew_error *error) {
    ew_text raw;
    EW_TRY(ew_input_peek(input, SIZE_MAX, &raw, error));
    size_t room = MOST_GROWTH * raw.length, capacity = room + 1, line = 1;
    char *text = malloc(capacity), *in = (char *)raw.start, *out = text;
    if (!text)
        return EW_FAIL_MEMORY(error);
    bool done = iconv(converter, &in, &raw.length, &out, &room) != (size_t)-1;
    *out = '\0';
    free(input->buffer);
    input->buffer = text;
    input->capacity = capacity;
    input->position = 0;
    input->filled = (size_t)(out - text);
    for (size_t i = 0; !done && i < input->filled; i++)
        line += text[i] == '\n';
    return done ? EW_OK
                : EW_FAIL(error, EW_BAD_INPUT,
                          "%s, line %zu: the text is truncated or not %s; check --encoding",
                          input->name.text, line, ew_show(encoding).text);
}

ew_status ew_input_decode(ew_input *input, const char *encoding, ew_error *error) {
    if (!encoding || !*encoding)
        return EW_OK;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--encoding takes a name that 'iconv -l' lists, such as UTF-16 or "
                       "Windows-1252, not '%s'",
                       ew_show(encoding).text);
    ew_status status = convert(input, converter, encoding, error);
    iconv_close(converter);
    return status;
}

ew_status ew_input_start_text(ew_input *input, ew_error *error) {
    ew_text start;
    EW_TRY(ew_input_peek(input, 4, &start, error));
    if (ew_text_starts_like(start, "\xFF\xFE") || ew_text_starts_like(start, "\xFE\xFF"))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s is UTF-16 text; give --encoding UTF-16, or save it as UTF-8",
                       input->name.text);
    size_t mark_length = ew_text_starts_like(start, "\xEF\xBB\xBF") ? 3 : 0;
    if (start.length == mark_length)
        return EW_FAIL(error, EW_BAD_INPUT, "%s is empty", input->name.text);
    ew_input_skip(input, mark_length);
    return EW_OK;
}

ew_status ew_input_line(ew_input *input, ew_text *line, ew_error *error) {
    ew_text rest;
    size_t length = 0;
    /* Two bytes past the line tell CR from CRLF. */
    do {
        EW_TRY(ew_input_peek(input, length + 2, &rest, error));
        length += strcspn(rest.start + length, "\r\n");
    } while (length + 2 > rest.length && !input->drained);
    *line = (ew_text){rest.length ? rest.start : NULL, length};
    if (rest.length == 0)
        return EW_OK;
    input->line++;
    input->line_is_open = length == rest.length;
    const char *end = rest.start + length;
    if (*end == '\0' && !input->line_is_open)
        return EW_FAIL_LINE(input, error, "%s",
                            "a NUL byte, so this is binary data or UTF-16; save the table as CSV "
                            "in UTF-8, or give --encoding UTF-16LE or --format");
    ew_input_skip(input, length + !input->line_is_open + (end[0] == '\r' && end[1] == '\n'));
    return EW_OK;
}

ew_status ew_input_filled_line(ew_input *input, ew_text *line, ew_error *error) {
    do
        EW_TRY(ew_input_line(input, line, error));
    while (line->start && strspn(line->start, " \t,;") >= line->length);
    return EW_OK;
}

ew_input_mark ew_input_hold(ew_input *input) {
    input->holding = true;
    return (ew_input_mark){input->position, input->line};
}

void ew_input_rewind(ew_input *input, ew_input_mark mark) {
    input->holding = false;
    input->position = mark.position;
    input->line = mark.line;
}

static ew_status fail_copy(const ew_input *input, ew_error *error) {
    return EW_FAIL(error, EW_SYSTEM_ERROR,
                   "cannot make a temporary copy of %s: %s; set TMPDIR to a folder with room",
                   input->name.text, strerror(errno));
}

static ew_status copy_input(ew_input *input, int descriptor, ew_error *error) {
    for (;;) {
        ew_text bytes;
        EW_TRY(ew_input_peek(input, 1, &bytes, error));
        if (bytes.length == 0)
            return EW_OK;
        ssize_t written = write(descriptor, bytes.start, bytes.length);
        if (written < 0)
            return fail_copy(input, error);
        ew_input_skip(input, (size_t)written);
    }
}

ew_status ew_input_open_by_path(ew_input *input, const char *path, ew_path_opener *opener,
                                void *file, ew_error *error) {
    if (input->plain_size > 0 && strcmp(path, "-") != 0)
        return opener(input, path, file, error);
    const char *folder = getenv("TMPDIR");
    char copy[PATH_MAX];
    snprintf(copy, sizeof copy, "%s/evowatt-XXXXXX", folder && *folder ? folder : "/tmp");
    int descriptor = mkstemp(copy);
    if (descriptor < 0)
        return fail_copy(input, error);
    ew_status status = copy_input(input, descriptor, error);
    close(descriptor);
    if (status == EW_OK)
        status = opener(input, copy, file, error);
    unlink(copy);
    return status;
}
