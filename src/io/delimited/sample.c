/* Splits the top of a file with each likely separator, and keeps the best. */
#include "io/delimited/sample.h"

#include <math.h>
#include <string.h>

#include "base/array.h"

/* Lines of a very wide table are megabytes long, and a few of them tell enough. */
enum { ENOUGH_BYTES = 1 << 20, ENOUGH_ROWS = 4, MOST_WIDE_ROWS = 12, HUGE_LINE = 1 << 22 };

double ew_sample_value(const ew_text_sample *sample, size_t row, size_t column) {
    const ew_sample_row *cells = &sample->rows[row];
    if (column >= cells->count || ew_cell_is_missing(cells->cells[column]))
        return NAN;
    return sample->values[ew_cell_text_index(cells->cells[column])];
}

const char *ew_sample_text(const ew_text_sample *sample, size_t row, size_t column) {
    const ew_sample_row *cells = &sample->rows[row];
    if (column >= cells->count || ew_cell_is_missing(cells->cells[column]))
        return "";
    return ew_string_set_at(&sample->texts, ew_cell_text_index(cells->cells[column]));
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

static ew_status add_row(ew_text_sample *sample, const ew_fields *fields, ew_sample_row *row,
                         const ew_read_request *request, ew_error *error) {
    row->known = count_known(fields, request->known_names);
    row->count = row->filled < EW_SAMPLE_CELLS ? row->filled : EW_SAMPLE_CELLS;
    row->words = row->numbers = 0;
    for (size_t column = 0; column < row->count; column++) {
        ew_text text = ew_fields_text(fields, column);
        row->cells[column] = EW_MISSING_CELL;
        if (ew_is_missing_word(text) ||
            (ew_request_lists_word(request, text) && isnan(value_of(text))))
            continue;
        uint32_t index = ew_string_set_add(&sample->texts, text);
        if (index == EW_NONE)
            return EW_FAIL_MEMORY(error);
        if (!EW_RESERVE(sample->values, sample->value_capacity, sample->texts.count))
            return EW_FAIL_MEMORY(error);
        sample->values[index] = value_of(text);
        row->cells[column] = ew_cell_of_text(index);
        *(isnan(sample->values[index]) ? &row->words : &row->numbers) += 1;
    }
    sample->count += row->filled > 0;
    sample->rows_with_numbers += row->numbers > 0 && !row->comment;
    return EW_OK;
}

size_t ew_sample_count_names(const ew_text_sample *sample, size_t row) {
    const ew_sample_row *own = &sample->rows[row];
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
                           ew_sample_row *row, ew_error *error) {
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
static size_t merit_of_comment(const ew_text_sample *sample, size_t row,
                               const ew_read_request *request) {
    const ew_sample_row *own = &sample->rows[row];
    size_t merit = 4 * ew_sample_count_names(sample, row);
    for (size_t column = 0; column < own->count; column++)
        merit += isnan(ew_sample_value(sample, row, column)) &&
                 !strpbrk(ew_sample_text(sample, row, column), " :=");
    size_t known = own->known + (own->line == request->options.names_line ? 1000 : 0);
    return merit + 8 * (size_t)EW_SAMPLE_CELLS * known;
}

/* Comments may run to hundreds of lines, so only the likeliest header of each width is kept. */
static void thin_comments(ew_text_sample *sample, const ew_read_request *request) {
    enum { MOST_KEPT = 16 };
    size_t last = sample->count - 1, rival = 0;
    while (rival < last && sample->rows[rival].width != sample->rows[last].width)
        rival++;
    if (rival == last && last < MOST_KEPT)
        return;
    size_t dropped = rival == last ? last - 1 : rival;
    if (rival < last &&
        merit_of_comment(sample, rival, request) >= merit_of_comment(sample, last, request))
        dropped = last;
    memmove(&sample->rows[dropped], &sample->rows[dropped + 1],
            (last - dropped) * sizeof *sample->rows);
    sample->count--;
}

static ew_status split_rows(ew_text_sample *sample, ew_input *input, ew_fields *fields,
                            const ew_read_request *request, ew_error *error) {
    size_t bytes = 0;
    size_t huge_lines = 0;
    bool at_top = true;
    while (sample->count < EW_SAMPLE_LINES && huge_lines < 2 &&
           (bytes < ENOUGH_BYTES ||
            (sample->rows_with_numbers < ENOUGH_ROWS && sample->count < MOST_WIDE_ROWS))) {
        ew_text line;
        EW_TRY(ew_input_line(input, &line, error));
        if (!line.start)
            break;
        bytes += line.length;
        huge_lines += line.length > HUGE_LINE;
        ew_sample_row *row = &sample->rows[sample->count];
        row->line = input->line;
        row->comment = at_top && ew_is_comment(line);
        at_top &= row->comment || line.length == 0;
        EW_TRY(split_row(fields, line, sample->separator, input, row, error));
        EW_TRY(add_row(sample, fields, row, request, error));
        if (row->comment && row->filled > 0)
            thin_comments(sample, request);
    }
    return EW_OK;
}

static void find_common_width(ew_text_sample *sample) {
    sample->width = sample->agreeing = 0;
    size_t widest = 0;
    for (size_t row = 0; row < sample->count; row++)
        if (sample->rows[row].width > widest && !sample->rows[row].comment)
            widest = sample->rows[row].width;
    for (size_t row = 0; row < sample->count; row++) {
        size_t width = sample->rows[row].width;
        if (sample->rows[row].comment && row + 1 < sample->count)
            continue;
        /* The sample of a very wide table is so short that its titles could outvote it. */
        if (width < widest / 1000)
            continue;
        size_t agreeing = 0;
        for (size_t other = 0; other < sample->count; other++)
            agreeing += sample->rows[other].width == width;
        if (agreeing > sample->agreeing ||
            (agreeing == sample->agreeing && width > sample->width)) {
            sample->agreeing = agreeing;
            sample->width = width;
        }
    }
}

static ew_status take(ew_text_sample *sample, char separator, ew_input *input,
                      const ew_read_request *request, ew_error *error) {
    ew_string_set_free(&sample->texts);
    sample->count = sample->rows_with_numbers = 0;
    sample->separator = separator;
    ew_fields fields = {0};
    ew_input_mark mark = ew_input_hold(input);
    ew_status status = split_rows(sample, input, &fields, request, error);
    ew_input_rewind(input, mark);
    ew_fields_free(&fields);
    find_common_width(sample);
    /* A fault further down is reported when the reader reaches it, after any earlier one. */
    return status == EW_BAD_INPUT && sample->count > 0 && request->known_names ? EW_OK : status;
}

static double share_of_numbers(const ew_text_sample *sample) {
    size_t numbers = 0;
    size_t cells = 1;
    for (size_t row = 0; row < sample->count; row++) {
        numbers += sample->rows[row].numbers;
        cells += sample->rows[row].numbers + sample->rows[row].words;
    }
    return (double)numbers / (double)cells;
}

static size_t most_known(const ew_text_sample *sample) {
    size_t most = 0;
    for (size_t row = 0; row < sample->count; row++)
        most = sample->rows[row].known > most ? sample->rows[row].known : most;
    return most;
}

/* As R's write.table leaves between two words. */
static bool has_space_between_quotes(const ew_input *input) {
    return memmem(input->buffer + input->position, input->filled - input->position, "\" \"", 3);
}

static bool occurs(char separator, const ew_input *input) {
    return memchr(input->buffer + input->position, separator, input->filled - input->position);
}

ew_status ew_sample_take(ew_text_sample *sample, ew_input *input, const ew_read_request *request,
                         ew_error *error) {
    if (request->separator)
        return take(sample, request->separator, input, request, error);
    /* Earlier ones win ties: commas stand inside the cells of semicolon files, not the reverse. */
    char best = ',';
    size_t best_agreeing = 0, best_known = 0;
    double best_share = 0;
    for (const char *separator = "\t;,| "; *separator; separator++) {
        bool whitespace = *separator == EW_WHITESPACE;
        if (!occurs(*separator, input) && !(whitespace && occurs('\t', input)))
            continue;
        ew_status status = take(sample, *separator, input, request, error);
        if (status != EW_OK && status != EW_BAD_INPUT)
            return status;
        double share = share_of_numbers(sample);
        /* Spaces also stand inside labels, so they must bring numbers to light. */
        bool better =
            whitespace
                ? sample->agreeing >= best_agreeing &&
                      (share > best_share + 0.05 * (best_agreeing > 0) ||
                       (!best_agreeing && (sample->width > 2 || has_space_between_quotes(input)) &&
                        sample->agreeing + 1 >= sample->count))
                : sample->agreeing > best_agreeing;
        /* Prose may list the known names too. */
        size_t known = most_known(sample);
        if (known != best_known)
            better = known > best_known && (!whitespace || better || !best_known);
        if (better && sample->width > 1) {
            best_known = known;
            best = *separator;
            best_agreeing = sample->agreeing;
            best_share = share;
        }
    }
    return take(sample, best, input, request, error);
}
