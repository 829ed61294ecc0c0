#include "io/record.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "io/array.h"

static void clear(ew_record *record) {
    record->count = record->used = 0;
    record->open_quote = record->failed = record->complete = false;
}

/* Where the next cell's bytes go; NULL when memory runs out. */
static char *begin_cell(ew_record *record, size_t most) {
    if (EW_RESERVE(record->bytes, record->byte_capacity, record->used + most + 1) &&
        EW_RESERVE(record->starts, record->start_capacity, record->count + 1))
        return record->bytes + record->used;
    record->failed = true;
    return NULL;
}

static void end_cell(ew_record *record, size_t length) {
    ew_text cell = ew_text_trim((ew_text){record->bytes + record->used, length});
    size_t start = (size_t)(cell.start - record->bytes);
    record->starts[record->count++] = start;
    record->bytes[start + cell.length] = '\0';
    record->used += length + 1;
}

static void on_cell(void *bytes, size_t length, void *record) {
    char *cell = begin_cell(record, length);
    if (!cell)
        return;
    if (length > 0)
        memcpy(cell, bytes, length);
    end_cell(record, length);
}

static void on_row_end(int terminator, void *record) {
    (void)terminator;
    ((ew_record *)record)->complete = true;
}

static void feed_line(struct csv_parser *parser, ew_record *record, ew_text line) {
    /* libcsv grows its buffer by a fixed step, which an unclosed quote would make quadratic. */
    csv_set_blk_size(parser, csv_get_buffer_size(parser) + 128);
    if (csv_parse(parser, line.start, line.length, on_cell, on_row_end, record) != line.length ||
        csv_parse(parser, "\n", 1, on_cell, on_row_end, record) != 1)
        record->failed = true;
}

static ew_status split_csv(ew_record *record, ew_text line, char separator, ew_input *input,
                           ew_error *error) {
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)separator);
    feed_line(&parser, record, line);
    ew_status status = EW_OK;
    while (input && !record->complete && !record->failed) {
        status = ew_input_line(input, &line, error);
        if (status != EW_OK || !line.start)
            break;
        feed_line(&parser, record, line);
    }
    record->open_quote = !record->complete;
    csv_free(&parser);
    return status;
}

/* Copies the quoted cell that starts `rest`, and returns what follows it. */
static ew_text take_quoted(ew_record *record, ew_text rest, char *cell) {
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
    end_cell(record, length);
    record->open_quote = i == rest.length;
    return ew_text_after(rest, record->open_quote ? i : i + 1);
}

static void split_words(ew_record *record, ew_text rest, bool arff) {
    bool after_comma = false;
    while (rest.length > 0 && !(arff && rest.start[0] == '%')) {
        char first = rest.start[0];
        bool comma = arff && first == ',';
        if (comma || ew_is_blank(first)) {
            if (comma && (after_comma || record->count == 0))
                on_cell(NULL, 0, record);
            after_comma |= comma;
            rest = ew_text_after(rest, 1);
            continue;
        }
        char *cell = begin_cell(record, rest.length);
        if (!cell)
            return;
        after_comma = false;
        if (first == '"' || (arff && first == '\'')) {
            rest = take_quoted(record, rest, cell);
            continue;
        }
        /* ARFF's braces are cells of their own. */
        const char *stops = arff ? " \t,{}" : " \t";
        size_t length = 1;
        while (length < rest.length && !strchr(stops, first) && !strchr(stops, rest.start[length]))
            length++;
        memcpy(cell, rest.start, length);
        end_cell(record, length);
        rest = ew_text_after(rest, length);
    }
}

ew_status ew_record_split(ew_record *record, ew_text line, char separator, ew_input *input,
                          ew_error *error) {
    clear(record);
    size_t first_line = input ? input->line : 0;
    if (separator == EW_WHITESPACE)
        split_words(record, line, false);
    else
        EW_TRY(split_csv(record, line, separator, input, error));
    if (record->failed)
        return EW_FAIL_MEMORY(error);
    if (input && record->open_quote)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s, line %zu: a quote opens here and never closes; the file is truncated, "
                       "or the quote is a stray one",
                       input->name.text, first_line);
    return EW_OK;
}

ew_status ew_record_split_arff(ew_record *record, ew_text line, ew_error *error) {
    clear(record);
    split_words(record, line, true);
    return record->failed ? EW_FAIL_MEMORY(error) : EW_OK;
}

ew_status ew_record_split_list(ew_record *record, const char *list, ew_error *error) {
    EW_TRY(ew_record_split(record, ew_text_of(list ? list : ""), ',', NULL, error));
    if (list && record->open_quote)
        return EW_FAIL(error, EW_BAD_INPUT, "the list '%s' has a quote that never closes",
                       ew_show(list).text);
    return EW_OK;
}

void ew_record_free(ew_record *record) {
    free(record->bytes);
    free(record->starts);
    *record = (ew_record){0};
}

bool ew_record_is_blank(const ew_record *record, size_t index) {
    /* A semicolon file that once passed through a comma-minded program has runs of commas. */
    const char *cell = ew_record_at(record, index);
    return cell[strspn(cell, ",")] == '\0';
}

size_t ew_record_filled(const ew_record *record) {
    size_t count = record->count;
    while (count > 0 && ew_record_is_blank(record, count - 1))
        count--;
    return count;
}
