/* Finds where the table starts in a text file, and whether it has a header. */
#include "io/delimited/top_rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/strings/notes.h"

/* Spreadsheets pad a title with separators, so a full width alone does not make a row. */
static bool may_be_title(const ew_top_rows *top, size_t row) {
    const ew_top_row *cells = &top->rows[row];
    size_t seen = top->width < EW_TOP_CELLS ? top->width : EW_TOP_CELLS;
    bool sparse = 2 * (cells->words + cells->numbers) <= seen || cells->filled < 3;
    size_t fullest = 0;
    for (size_t below = row + 1; below < top->count; below++)
        if (top->rows[below].filled > fullest)
            fullest = top->rows[below].filled;
    return cells->comment || cells->width != top->width ||
           (sparse && cells->words > 0 && cells->filled < fullest);
}

static bool is_one_short(const ew_top_rows *top, size_t row) {
    if (top->rows[row].width + 1 != top->width)
        return false;
    for (size_t below = row + 1; below < top->count; below++)
        if (top->rows[below].filled == top->width)
            return true;
    return false;
}

/* Judges the odd row just above the first row of data. */
static bool heads_data(const ew_top_rows *top, size_t row, const ew_read_request *request) {
    const ew_top_row *cells = &top->rows[row];
    if (cells->comment)
        return cells->width == top->width &&
               (top->width > 1 || request->header == EW_YES || request->for_labels);
    if (is_one_short(top, row) && ew_top_has_row_names(top, row + 1))
        return true;
    return cells->numbers == 0 && cells->words > 1;
}

/* Without a header, an odd row that holds numbers is data, to be read or refused as such. */
static size_t first_data_row(const ew_top_rows *top, size_t first_full) {
    for (size_t row = 0; row < first_full; row++)
        if (!top->rows[row].comment && top->rows[row].numbers > 0)
            return row;
    return first_full;
}

static ew_status find_start(const ew_top_rows *top, const ew_input *input,
                            const ew_read_request *request, size_t *start, bool *has_header,
                            ew_error *error) {
    size_t row = 0;
    while (row + 1 < top->count && may_be_title(top, row))
        row++;
    ew_read_choice header = ew_top_is_header(top, row, request);
    /* Under a header one short, a first row of numbers is data whatever its pattern. */
    bool above = row > 0 && heads_data(top, row - 1, request) &&
                 (header != EW_YES || (is_one_short(top, row - 1) && top->rows[row].numbers > 0 &&
                                       ew_top_has_row_names(top, row)));
    if (header != EW_YES && !above && first_data_row(top, row) < row) {
        row = first_data_row(top, row);
        above = row > 0 && heads_data(top, row - 1, request);
    }
    if (header == EW_FIND_OUT && !above && request->header == EW_FIND_OUT)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s, line %zu: this row could be column names or data; %s", input->name.text,
                       top->rows[row].line,
                       request->for_labels ? "give the columns names that are words"
                                           : "say which with --header yes or --header no");
    *has_header =
        request->header == EW_FIND_OUT ? above || header == EW_YES : request->header == EW_YES;
    *start = *has_header ? row - above : first_data_row(top, row);
    return EW_OK;
}

/* Of the comments at the top, only one as wide as the table can be its header. */
static void drop_other_comments(ew_top_rows *top, const ew_read_request *request) {
    size_t comments = 0, kept = 0;
    for (; comments < top->count && top->rows[comments].comment; comments++) {
        const ew_top_row *own = &top->rows[comments], *best = &top->rows[kept];
        if (own->line == request->options.names_line || own->known > best->known ||
            (own->width == top->width && own->known == best->known &&
             best->line != request->options.names_line))
            kept = comments;
    }
    if (comments < 2)
        return;
    top->rows[0] = top->rows[kept];
    memmove(&top->rows[1], &top->rows[comments], (top->count - comments) * sizeof *top->rows);
    top->count -= comments - 1;
}

static ew_status find_known(const ew_top_rows *top, const ew_input *input, const char *const *known,
                            size_t *start, ew_error *error) {
    *start = 0;
    for (size_t row = 1; row < top->count; row++)
        *start = top->rows[row].known > top->rows[*start].known ? row : *start;
    if (top->rows[*start].known > 0)
        return EW_OK;
    ew_tally names = {0};
    for (; *known; known++)
        ew_tally_add(&names, *known);
    return EW_FAIL(error, EW_BAD_INPUT, "%s has no header; start it with a row of names like %s",
                   input->name.text, ew_tally_list(&names).text);
}

/* A line that begins like a number, or is half numbers, is a row with a mistake in it. */
static size_t find_numbers(const ew_top_rows *top) {
    size_t row = 0;
    for (; row + 1 < top->count; row++) {
        const ew_top_row *own = &top->rows[row];
        const char *first = ew_top_text(top, row, 0);
        if (row == 0 && !*first && top->count > 2 && ew_top_has_row_names(top, 1))
            continue;
        if (!own->comment && (ew_is_digit(first[strspn(first, "+-.")]) ||
                              (own->numbers > 0 && own->numbers >= own->words)))
            break;
    }
    return row;
}

/* The first line whose names mostly differ, unless another has the target's. */
static size_t choose_names(const ew_top_rows *top, size_t start, size_t end,
                           const ew_read_request *request) {
    size_t most = 0, chosen = start;
    for (size_t row = start; row < end && *ew_top_text(top, row, 0) != '#'; row++) {
        if (ew_top_names_role(top, row, request) && !request->options.transpose)
            return row;
        size_t count = ew_top_count_names(top, row);
        if (3 * count > 4 * most) {
            most = count;
            chosen = row;
        }
    }
    return chosen;
}

/* Neither of two lines tells the columns apart, as in a MultiIndex of pandas or merged cells. */
static bool has_two_levels(const ew_top_rows *top, size_t start, size_t data) {
    if (start + 2 > data || top->rows[start].comment || top->rows[start + 1].comment)
        return false;
    size_t columns = top->width < EW_TOP_CELLS ? top->width : EW_TOP_CELLS;
    for (size_t row = start; row < data; row++)
        if (3 * ew_top_count_names(top, row) > 2 * columns)
            return false;
    return ew_top_count_names(top, start + 1) > 1;
}

static ew_status find_header(const ew_top_rows *top, const ew_input *input,
                             const ew_read_request *request, ew_layout *layout, size_t *data,
                             ew_error *error) {
    size_t start = 0, asked = request->options.names_line;
    bool has_header = asked || request->known_names;
    if (request->numbers_only)
        start = find_numbers(top);
    else if (request->known_names)
        EW_TRY(find_known(top, input, request->known_names, &start, error));
    else
        EW_TRY(find_start(top, input, request, &start, &has_header, error));
    size_t header = start, spare = start;
    *data = has_header ? ew_top_first_data(top, start) : start;
    if (has_header && !request->known_names && !asked && !request->options.transpose &&
        has_two_levels(top, start, *data))
        layout->second_line = top->rows[start + 1].line;
    else if (has_header && !request->known_names)
        header = choose_names(top, start, *data, request);
    if (asked) {
        for (spare = header, header = 0; top->rows[header].line != asked;)
            if (++header == top->count)
                return EW_FAIL(error, EW_BAD_INPUT,
                               "%s: --names-line %zu is empty, or not among the first %d rows",
                               input->name.text, asked, EW_TOP_LINES);
        *data = header < *data ? *data : ew_top_first_data(top, header);
    }
    const ew_top_row *rows = top->rows;
    layout->titles = start;
    layout->first_line = rows[start].line;
    layout->data_line = *data < top->count ? rows[*data].line : rows[*data - 1].line + 1;
    /* R and pandas number the rows, under no name. */
    layout->header_is_short =
        request->numbers_only && start > 0 && !rows[start - 1].comment &&
        rows[start - 1].filled > 1 && ew_top_has_row_names(top, start) &&
        (is_one_short(top, start - 1) ||
         (rows[start - 1].filled == rows[start].filled && !*ew_top_text(top, start - 1, 0)));
    if (!has_header)
        return EW_OK;
    layout->header_line = rows[header].line;
    layout->spare_line = spare != header && !rows[spare].comment ? rows[spare].line : 0;
    layout->header_is_comment = rows[header].comment;
    layout->header_is_short = is_one_short(top, header);
    return EW_OK;
}

/* What the numbers of a column show. The first index is 1 for a comma, and 0 for a point. */
typedef struct marks {
    size_t decimal[2], doubtful[2]; /* as in 2.5, and as in 1.234 */
    size_t hundreds;
} marks;

static marks count_marks(const ew_top_rows *top, size_t data, size_t column) {
    marks found = {0};
    for (size_t row = data; row < top->count; row++) {
        ew_text text = ew_text_of(ew_top_text(top, row, column));
        double value = ew_top_value(top, row, column);
        const char *sign = isnan(value) ? NULL : strpbrk(text.start, ".,");
        found.hundreds += text.length == 3 && value >= 100;
        if (!sign)
            continue;
        /* Only three digits after a single sign leave a doubt, so most numbers need no parsing. */
        bool plain = !strpbrk(sign + 1, ".,") && strspn(sign + 1, "0123456789") != 3;
        int mark = plain ? *sign : ew_decimal_shown_by(text);
        if (mark == EW_NO_MARK)
            found.doubtful[*sign == ',']++;
        else
            found.decimal[mark == ',']++;
    }
    return found;
}

/* Points may group thousands beside decimal commas, or where 900 stands above 1.100. */
static ew_decimal find_decimal(const ew_top_rows *top, size_t data, bool can_ask) {
    size_t points = 0, commas = 0, doubtful = 0;
    ew_decimal decimal = {.mark = EW_NO_MARK, .points_may_group = top->separator == ';'};
    for (size_t column = 0; column < top->width && column < EW_TOP_CELLS; column++) {
        marks own = count_marks(top, data, column);
        points += own.decimal[0];
        commas += own.decimal[1];
        doubtful += own.doubtful[0];
        decimal.points_may_group |= own.hundreds && own.doubtful[0];
        decimal.mixed |=
            can_ask && ((own.decimal[0] && own.doubtful[1]) || (own.decimal[1] && own.doubtful[0]));
    }
    decimal.points_may_group |= commas > 0 && commas >= doubtful && top->separator != ',';
    points += decimal.points_may_group ? 0 : doubtful;
    if (!points != !commas && !decimal.mixed)
        decimal.mark = points ? '.' : ',';
    return decimal;
}

static ew_status lay_out(ew_top_rows *top, const ew_input *input, const ew_read_request *request,
                         ew_layout *layout, ew_error *error) {
    if (top->count == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "%s has no rows of data", input->name.text);
    drop_other_comments(top, request);
    *layout = (ew_layout){.separator = top->separator};
    size_t data;
    EW_TRY(find_header(top, input, request, layout, &data, error));
    layout->decimal = request->decimal ? (ew_decimal){.mark = request->decimal, .given = true}
                                       : find_decimal(top, data, !request->known_names);
    for (size_t row = data; row < top->count; row++)
        if (top->rows[row].width == top->width && top->rows[row].filled > layout->width)
            layout->width = top->rows[row].filled;
    if (layout->width == 0)
        layout->width = top->width;
    return EW_OK;
}

ew_status ew_layout_find(ew_input *input, const ew_read_request *request, ew_layout *layout,
                         ew_error *error) {
    ew_top_rows *top = calloc(1, sizeof *top);
    if (!top)
        return EW_FAIL_MEMORY(error);
    ew_status status = ew_top_take(top, input, request, error);
    if (status == EW_OK)
        status = lay_out(top, input, request, layout, error);
    ew_string_set_free(&top->texts);
    free(top->values);
    free(top);
    return status;
}

ew_status ew_layout_split_line(const ew_layout *layout, ew_input *input, size_t line,
                               ew_fields *fields, ew_error *error) {
    ew_input_mark mark = ew_input_hold(input);
    ew_text text = ew_text_of("");
    while (input->line < line && text.start)
        EW_TRY(ew_input_line(input, &text, error));
    fields->count = 0;
    if (line > 0 && text.start) {
        text = ew_text_after(text, layout->header_is_comment && line == layout->header_line);
        EW_TRY(ew_fields_split(fields, text, layout->separator, input, error));
    }
    ew_input_rewind(input, mark);
    return EW_OK;
}
