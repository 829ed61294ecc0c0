#include "io/fields.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "evowatt/io.h"

static void clear(ew_fields *fields) {
    fields->count = fields->used = 0;
    fields->open_quote = fields->failed = fields->complete = false;
}

/* Where the next cell's bytes go; NULL when memory runs out. */
static char *begin_cell(ew_fields *fields, size_t most) {
    if (EW_RESERVE(fields->bytes, fields->byte_capacity, fields->used + most + 1) &&
        EW_RESERVE(fields->starts, fields->start_capacity, fields->count + 1))
        return fields->bytes + fields->used;
    fields->failed = true;
    return NULL;
}

static void end_cell(ew_fields *fields, size_t length) {
    ew_text cell = ew_text_trim((ew_text){fields->bytes + fields->used, length});
    size_t start = (size_t)(cell.start - fields->bytes);
    fields->starts[fields->count++] = start;
    fields->bytes[start + cell.length] = '\0';
    fields->used += length + 1;
}

static void on_cell(void *bytes, size_t length, void *fields) {
    char *cell = begin_cell(fields, length);
    if (!cell)
        return;
    if (length > 0)
        memcpy(cell, bytes, length);
    end_cell(fields, length);
}

static void on_row_end(int terminator, void *fields) {
    (void)terminator;
    ((ew_fields *)fields)->complete = true;
}

static void feed_line(struct csv_parser *parser, ew_fields *fields, ew_text line) {
    /* libcsv grows its buffer by a fixed step, which an unclosed quote would make quadratic. */
    csv_set_blk_size(parser, csv_get_buffer_size(parser) + 128);
    if (csv_parse(parser, line.start, line.length, on_cell, on_row_end, fields) != line.length ||
        csv_parse(parser, "\n", 1, on_cell, on_row_end, fields) != 1)
        fields->failed = true;
}

static ew_status split_csv(ew_fields *fields, ew_text line, char separator, ew_input *input,
                           ew_error *error) {
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)separator);
    feed_line(&parser, fields, line);
    ew_status status = EW_OK;
    while (input && !fields->complete && !fields->failed) {
        status = ew_input_line(input, &line, error);
        if (status != EW_OK || !line.start)
            break;
        feed_line(&parser, fields, line);
    }
    fields->open_quote = !fields->complete;
    csv_free(&parser);
    return status;
}

/* Copies the quoted cell that starts `rest`, and returns what follows it. */
static ew_text take_quoted(ew_fields *fields, ew_text rest, char *cell) {
    char quote = rest.start[0];
    size_t length = 0;
    size_t i = 1;
    for (; i < rest.length; i++) {
        bool more = i + 1 < rest.length;
        if (more && (rest.start[i] == '\\' || rest.start[i] == quote) && rest.start[i + 1] == quote)
            i++;
        else if (more && rest.start[i] == '\\' && rest.start[i + 1] == '\\')
            i += 1;
        else if (rest.start[i] == quote)
            break;
        cell[length++] = rest.start[i];
    }
    end_cell(fields, length);
    fields->open_quote = i == rest.length;
    return ew_text_after(rest, fields->open_quote ? i : i + 1);
}

static void split_words(ew_fields *fields, ew_text rest, bool arff) {
    bool after_comma = false;
    while (rest.length > 0 && !(arff && rest.start[0] == '%')) {
        char first = rest.start[0];
        bool comma = arff && first == ',';
        if (comma || ew_is_blank(first)) {
            if (comma && (after_comma || fields->count == 0))
                on_cell(NULL, 0, fields);
            after_comma |= comma;
            rest = ew_text_after(rest, 1);
            continue;
        }
        char *cell = begin_cell(fields, rest.length);
        if (!cell)
            return;
        after_comma = false;
        if (first == '"' || (arff && first == '\'')) {
            rest = take_quoted(fields, rest, cell);
            continue;
        }
        /* ARFF's braces are cells of their own. */
        const char *stops = arff ? " \t,{}" : " \t";
        size_t length = 1;
        while (length < rest.length && !strchr(stops, first) && !strchr(stops, rest.start[length]))
            length++;
        memcpy(cell, rest.start, length);
        end_cell(fields, length);
        rest = ew_text_after(rest, length);
    }
}

ew_status ew_fields_split(ew_fields *fields, ew_text line, char separator, ew_input *input,
                          ew_error *error) {
    clear(fields);
    size_t first_line = input ? input->line : 0;
    if (separator == EW_WHITESPACE)
        split_words(fields, line, false);
    else
        EW_TRY(split_csv(fields, line, separator, input, error));
    if (fields->failed)
        return EW_FAIL_MEMORY(error);
    if (input && fields->open_quote)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s, line %zu: a quote opens here and never closes; the file is truncated, "
                       "or the quote is a stray one",
                       input->name.text, first_line);
    return EW_OK;
}

ew_status ew_fields_split_plainly(ew_fields *fields, ew_text line, char separator,
                                  ew_error *error) {
    clear(fields);
    for (bool more = true; more;) {
        const char *stop = memchr(line.start, separator, line.length);
        size_t length = stop ? (size_t)(stop - line.start) : line.length;
        ew_text cell = ew_text_trim((ew_text){line.start, length});
        size_t quoted =
            cell.length > 1 && cell.start[0] == '"' && cell.start[cell.length - 1] == '"';
        on_cell((char *)cell.start + quoted, cell.length - 2 * quoted, fields);
        more = stop != NULL;
        line = ew_text_after(line, length + more);
    }
    return fields->failed ? EW_FAIL_MEMORY(error) : EW_OK;
}

ew_status ew_fields_split_arff(ew_fields *fields, ew_text line, ew_error *error) {
    clear(fields);
    split_words(fields, line, true);
    return fields->failed ? EW_FAIL_MEMORY(error) : EW_OK;
}

ew_status ew_fields_split_list(ew_fields *fields, const char *list, ew_error *error) {
    EW_TRY(ew_fields_split(fields, ew_text_of(list ? list : ""), ',', NULL, error));
    if (list && fields->open_quote)
        return EW_FAIL(error, EW_BAD_INPUT, "the list '%s' has a quote that never closes",
                       ew_show(list).text);
    return EW_OK;
}

ew_status ew_fields_compose(ew_fields *fields, ew_error *error) {
    for (size_t i = 0; i < fields->count; i++) {
        ew_text text = ew_fields_text(fields, i);
        char *composed;
        if (!ew_text_compose(&text, &composed))
            return EW_FAIL_MEMORY(error);
        char *cell = composed ? begin_cell(fields, text.length) : NULL;
        if (cell) {
            memcpy(cell, composed, text.length + 1);
            fields->starts[i] = fields->used;
            fields->used += text.length + 1;
        }
        free(composed);
    }
    return fields->failed ? EW_FAIL_MEMORY(error) : EW_OK;
}

void ew_fields_free(ew_fields *fields) {
    free(fields->bytes);
    free(fields->starts);
    *fields = (ew_fields){0};
}

bool ew_fields_is_blank(const ew_fields *fields, size_t index) {
    /* A semicolon file that once passed through a comma-minded program has runs of commas. */
    const char *cell = ew_fields_at(fields, index);
    return cell[strspn(cell, ",")] == '\0';
}

size_t ew_fields_filled(const ew_fields *fields) {
    size_t count = fields->count;
    while (count > 0 && ew_fields_is_blank(fields, count - 1))
        count--;
    return count;
}

ew_status ew_list_split(const char *list, const char ***items, ew_error *error) {
    ew_fields fields = {0};
    ew_status status = ew_fields_split_list(&fields, list, error);
    *items = status == EW_OK ? calloc(1, (fields.count + 1) * sizeof **items + fields.used) : NULL;
    for (size_t i = 0; *items && i < fields.count; i++) {
        char *text = (char *)(*items + fields.count + 1) + fields.starts[i];
        (*items)[i] = memcpy(text, ew_fields_at(&fields, i), strlen(ew_fields_at(&fields, i)) + 1);
    }
    ew_fields_free(&fields);
    return status == EW_OK && !*items ? EW_FAIL_MEMORY(error) : status;
}
