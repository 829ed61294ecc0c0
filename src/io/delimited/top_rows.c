/* Splits the top of a file with each likely separator, and keeps the best. */
#include "io/delimited/top_rows.h"

#include <math.h>
#include <string.h>

#include "base/array.h"

/* Lines of a very wide table are megabytes long, and a few of them tell enough. */
enum { ENOUGH_BYTES = 1 << 20, ENOUGH_ROWS = 4, MOST_WIDE_ROWS = 12, HUGE_LINE = 1 << 22 };

double ew_top_value(const ew_top_rows *top, size_t row, size_t column) {
    const ew_top_row *cells = &top->rows[row];
    if (column >= cells->count || ew_cell_is_missing(cells->cells[column]))
        return NAN;
    return top->values[ew_cell_text_index(cells->cells[column])];
}

const char *ew_top_text(const ew_top_rows *top, size_t row, size_t column) {
    const ew_top_row *cells = &top->rows[row];
    if (column >= cells->count || ew_cell_is_missing(cells->cells[column]))
        return "";
    return ew_string_set_at(&top->texts, ew_cell_text_index(cells->cells[column]));
}

static double value_of(ew_text text) {
    /* "1," is what a wrong separator leaves of "1, 2". */
    if (text.start[text.length - 1] == ',' || text.start[0] == ',')
        return NAN;
    double value = ew_number_parse_any(text);
    value = isnan(value) ? ew_number_parse_grouped(text, '.') : value;
    return isnan(value) ? ew_number_parse_grouped(text, ',') : value;
}

static const char *next_significant(const char *name) {
    while (*name && !ew_is_letter(*name) && !ew_is_digit(*name))
        name++;
    return name;
}

bool ew_same_name(const char *first, const char *second) {
    for (;; first++, second++) {
        first = next_significant(first);
        second = next_significant(second);
        if (!*first || ew_fold_case(*first) != ew_fold_case(*second))
            return !*first && !*second;
    }
}

static size_t count_known(const ew_fields *fields, const char *const *known) {
    size_t count = 0;
    for (; known && *known; known++) {
        size_t column = 0;
        while (column < fields->count && !ew_same_name(ew_fields_at(fields, column), *known))
            column++;
        count += column < fields->count;
    }
    return count;
}

static ew_status add_row(ew_top_rows *top, const ew_fields *fields, ew_top_row *row,
                         const ew_read_request *request, ew_error *error) {
    row->known = count_known(fields, request->known_names);
    row->count = row->filled < EW_TOP_CELLS ? row->filled : EW_TOP_CELLS;
    row->words = row->numbers = 0;
    for (size_t column = 0; column < row->count; column++) {
        ew_text text = ew_fields_text(fields, column);
        row->cells[column] = EW_MISSING_CELL;
        if (ew_is_missing_word(text) ||
            (ew_request_lists_word(request, text) && isnan(value_of(text))))
            continue;
        uint32_t index = ew_string_set_add(&top->texts, text);
        if (index == EW_NONE)
            return EW_FAIL_MEMORY(error);
        if (!EW_RESERVE(top->values, top->value_capacity, top->texts.count))
            return EW_FAIL_MEMORY(error);
        top->values[index] = value_of(text);
        row->cells[column] = ew_cell_of_text(index);
        *(isnan(top->values[index]) ? &row->words : &row->numbers) += 1;
    }
    top->count += row->filled > 0;
    top->rows_with_numbers += row->numbers > 0 && !row->comment;
    return EW_OK;
}

size_t ew_top_count_names(const ew_top_rows *top, size_t row) {
    const ew_top_row *own = &top->rows[row];
    size_t count = 0;
    for (size_t column = 0; column < own->count; column++) {
        size_t first = 0;
        while (own->cells[first].bits != own->cells[column].bits)
            first++;
        count += first == column && !ew_cell_is_missing(own->cells[column]);
    }
    return count;
}

bool ew_is_comment(ew_text line) {
    if (ew_text_starts_like(line, "!series_matrix_table_"))
        return true;
    return line.start[0] == '#' && !ew_is_digit(line.start[1]) &&
           !ew_is_missing_word((ew_text){line.start, strcspn(line.start, ",;| \t\r\n")});
}

/* Splits a line, and gives the row its width. */
static ew_status split_row(ew_fields *fields, ew_text line, char separator, ew_input *input,
                           ew_top_row *row, ew_error *error) {
    /* A quoted cell may go on over the next lines. But quotes also stay open in prose and under a
     * wrong separator, where following them could swallow the whole file. */
    bool follow = !row->comment && separator != EW_WHITESPACE &&
                  (memchr(line.start, separator, line.length) ||
                   memrchr(line.start, '"', line.length) == line.start);
    EW_TRY(ew_fields_split(fields, ew_text_after(line, row->comment), separator, NULL, error));
    if (fields->open_quote && follow)
        EW_TRY(ew_fields_split(fields, line, separator, input, error));
    row->width = fields->count;
    row->filled = ew_fields_filled(fields);
    return EW_OK;
}

/* How much a comment is like a header, with its different words that are no prose. */
static size_t merit_of_comment(const ew_top_rows *top, size_t row, const ew_read_request *request) {
    const ew_top_row *own = &top->rows[row];
    size_t merit = 4 * ew_top_count_names(top, row);
    for (size_t column = 0; column < own->count; column++)
        merit +=
            isnan(ew_top_value(top, row, column)) && !strpbrk(ew_top_text(top, row, column), " :=");
    size_t known = own->known + (own->line == request->options.names_line ? 1000 : 0);
    return merit + 8 * (size_t)EW_TOP_CELLS * known;
}

/* Comments may run to hundreds of lines, so only the likeliest header of each width is kept. */
static void thin_comments(ew_top_rows *top, const ew_read_request *request) {
    enum { MOST_KEPT = 16 };
    size_t last = top->count - 1, rival = 0;
    while (rival < last && top->rows[rival].width != top->rows[last].width)
        rival++;
    if (rival == last && last < MOST_KEPT)
        return;
    size_t dropped = rival == last ? last - 1 : rival;
    if (rival < last &&
        merit_of_comment(top, rival, request) >= merit_of_comment(top, last, request))
        dropped = last;
    memmove(&top->rows[dropped], &top->rows[dropped + 1], (last - dropped) * sizeof *top->rows);
    top->count--;
}

static ew_status split_rows(ew_top_rows *top, ew_input *input, ew_fields *fields,
                            const ew_read_request *request, ew_error *error) {
    size_t bytes = 0;
    size_t huge_lines = 0, hashes = 0;
    bool at_top = true;
    while (top->count < EW_TOP_LINES && huge_lines < 2 &&
           (bytes < ENOUGH_BYTES ||
            (top->rows_with_numbers < ENOUGH_ROWS && top->count < MOST_WIDE_ROWS))) {
        ew_text line;
        EW_TRY(ew_input_line(input, &line, error));
        if (!line.start)
            break;
        bytes += line.length;
        huge_lines += line.length > HUGE_LINE;
        ew_top_row *row = &top->rows[top->count];
        row->line = input->line;
        row->comment = at_top && (ew_is_comment(line) || (hashes > 2 && line.start[0] == '#'));
        hashes += row->comment;
        at_top &= row->comment || line.length == 0;
        EW_TRY(split_row(fields, line, top->separator, input, row, error));
        EW_TRY(add_row(top, fields, row, request, error));
        if (row->comment && row->filled > 0)
            thin_comments(top, request);
    }
    return EW_OK;
}

static void find_common_width(ew_top_rows *top) {
    top->width = top->agreeing = 0;
    size_t widest = 0;
    for (size_t row = 0; row < top->count; row++)
        if (top->rows[row].width > widest && !top->rows[row].comment)
            widest = top->rows[row].width;
    for (size_t row = 0; row < top->count; row++) {
        size_t width = top->rows[row].width;
        if (top->rows[row].comment && row + 1 < top->count)
            continue;
        /* The top of a very wide table has so few rows that its titles could outvote them. */
        if (width < widest / 1000)
            continue;
        size_t agreeing = 0;
        for (size_t other = 0; other < top->count; other++)
            agreeing += top->rows[other].width == width;
        if (agreeing > top->agreeing || (agreeing == top->agreeing && width > top->width)) {
            top->agreeing = agreeing;
            top->width = width;
        }
    }
}

static ew_status take(ew_top_rows *top, char separator, ew_input *input,
                      const ew_read_request *request, ew_error *error) {
    ew_string_set_free(&top->texts);
    top->count = top->rows_with_numbers = 0;
    top->separator = separator;
    ew_fields fields = {0};
    ew_input_mark mark = ew_input_hold(input);
    ew_status status = split_rows(top, input, &fields, request, error);
    ew_input_rewind(input, mark);
    ew_fields_free(&fields);
    find_common_width(top);
    /* A fault further down is reported when the reader reaches it, after any earlier one. */
    return status == EW_BAD_INPUT && top->count > 0 && request->known_names ? EW_OK : status;
}

static double share_of_numbers(const ew_top_rows *top) {
    size_t numbers = 0;
    size_t cells = 1;
    for (size_t row = 0; row < top->count; row++) {
        numbers += top->rows[row].numbers;
        cells += top->rows[row].numbers + top->rows[row].words;
    }
    return (double)numbers / (double)cells;
}

static size_t most_known(const ew_top_rows *top) {
    size_t most = 0;
    for (size_t row = 0; row < top->count; row++)
        most = top->rows[row].known > most ? top->rows[row].known : most;
    return most;
}

/* As R's write.table leaves between two words. */
static bool has_space_between_quotes(const ew_input *input) {
    return memmem(input->buffer + input->position, input->filled - input->position, "\" \"", 3);
}

static bool occurs(char separator, const ew_input *input) {
    return memchr(input->buffer + input->position, separator, input->filled - input->position);
}

ew_status ew_top_take(ew_top_rows *top, ew_input *input, const ew_read_request *request,
                      ew_error *error) {
    if (request->separator)
        return take(top, request->separator, input, request, error);
    /* Earlier ones win ties: commas stand inside the cells of semicolon files, not the reverse. */
    char best = ',';
    size_t best_agreeing = 0, best_known = 0;
    double best_share = 0;
    for (const char *separator = "\t;,| "; *separator; separator++) {
        bool whitespace = *separator == EW_WHITESPACE;
        if (!occurs(*separator, input) && !(whitespace && occurs('\t', input)))
            continue;
        ew_status status = take(top, *separator, input, request, error);
        if (status != EW_OK && status != EW_BAD_INPUT)
            return status;
        double share = share_of_numbers(top);
        /* Spaces also stand inside labels, so they must bring numbers to light. */
        bool better =
            whitespace
                ? top->agreeing >= best_agreeing &&
                      (share > best_share + 0.05 * (best_agreeing > 0) ||
                       (!best_agreeing && (top->width > 2 || has_space_between_quotes(input)) &&
                        top->agreeing + 1 >= top->count))
                : top->agreeing > best_agreeing;
        /* Prose may list the known names too. */
        size_t known = most_known(top);
        if (known != best_known)
            better = known > best_known && (!whitespace || better || !best_known);
        if (better && top->width > 1) {
            best_known = known;
            best = *separator;
            best_agreeing = top->agreeing;
            best_share = share;
        }
    }
    return take(top, best, input, request, error);
}
