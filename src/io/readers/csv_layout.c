/* Finds where the table starts in a text file, and whether it has a header. */
#include "io/readers/csv.h"

#include <stdlib.h>

/* Spreadsheets pad a title with separators, so a full width alone does not make a row. */
static bool may_be_title(const ew_csv_sample *sample, size_t row) {
    const ew_sample_row *cells = &sample->rows[row];
    size_t seen = sample->width < EW_SAMPLE_CELLS ? sample->width : EW_SAMPLE_CELLS;
    bool sparse = 2 * (cells->words + cells->numbers) <= seen || cells->filled < 3;
    size_t fullest = 0;
    for (size_t below = row + 1; below < sample->count; below++)
        if (sample->rows[below].filled > fullest)
            fullest = sample->rows[below].filled;
    return cells->comment || cells->width != sample->width ||
           (sparse && cells->words > 0 && cells->filled < fullest);
}

static bool is_one_short(const ew_csv_sample *sample, size_t row) {
    if (sample->rows[row].width + 1 != sample->width)
        return false;
    for (size_t below = row + 1; below < sample->count; below++)
        if (sample->rows[below].filled == sample->width)
            return true;
    return false;
}

/* Judges the odd row just above the first row of data. */
static bool heads_data(const ew_csv_sample *sample, size_t row, const ew_read_request *request) {
    const ew_sample_row *cells = &sample->rows[row];
    if (cells->comment)
        return cells->width == sample->width &&
               (sample->width > 1 || request->header == EW_YES || request->for_labels);
    if (is_one_short(sample, row) && ew_sample_has_row_names(sample, row + 1))
        return true;
    return cells->numbers == 0 && cells->words > 1;
}

/* Without a header, an odd row that holds numbers is data, to be read or refused as such. */
static size_t first_data_row(const ew_csv_sample *sample, size_t first_full) {
    for (size_t row = 0; row < first_full; row++)
        if (!sample->rows[row].comment && sample->rows[row].numbers > 0)
            return row;
    return first_full;
}

static ew_status find_start(const ew_csv_sample *sample, const ew_input *input,
                            const ew_read_request *request, size_t *start, bool *has_header,
                            ew_error *error) {
    size_t row = 0;
    while (row + 1 < sample->count && may_be_title(sample, row))
        row++;
    ew_read_choice header = ew_sample_is_header(sample, row, request);
    /* Under a header one short, a first row of numbers is data whatever its pattern. */
    bool above =
        row > 0 && heads_data(sample, row - 1, request) &&
        (header != EW_YES || (is_one_short(sample, row - 1) && sample->rows[row].numbers > 0 &&
                              ew_sample_has_row_names(sample, row)));
    if (header != EW_YES && !above && first_data_row(sample, row) < row) {
        row = first_data_row(sample, row);
        above = row > 0 && heads_data(sample, row - 1, request);
    }
    if (header == EW_FIND_OUT && !above && request->header == EW_FIND_OUT)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s, line %zu: this row could be column names or data; %s", input->name.text,
                       sample->rows[row].line,
                       request->for_labels ? "give the columns names that are words"
                                           : "say which with --header yes or --header no");
    *has_header =
        request->header == EW_FIND_OUT ? above || header == EW_YES : request->header == EW_YES;
    *start = *has_header ? row - above : first_data_row(sample, row);
    return EW_OK;
}

static ew_status lay_out(const ew_csv_sample *sample, const ew_input *input,
                         const ew_read_request *request, ew_csv_layout *layout, ew_error *error) {
    if (sample->count == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "%s has no rows of data", input->name.text);
    size_t start;
    bool has_header;
    EW_TRY(find_start(sample, input, request, &start, &has_header, error));
    const ew_sample_row *first = &sample->rows[start];
    *layout = (ew_csv_layout){.separator = sample->separator,
                              .first_line = first->line,
                              .titles = start,
                              .has_header = has_header,
                              .header_is_comment = has_header && first->comment,
                              .header_is_short = has_header && is_one_short(sample, start)};
    /* Columns at the end that are always empty come from trailing separators. */
    for (size_t row = start; row < sample->count; row++)
        if (sample->rows[row].width == sample->width && sample->rows[row].filled > layout->width)
            layout->width = sample->rows[row].filled;
    if (layout->width == 0)
        layout->width = sample->width;
    return EW_OK;
}

ew_status ew_csv_find_layout(ew_input *input, const ew_read_request *request, ew_csv_layout *layout,
                             ew_error *error) {
    ew_csv_sample *sample = calloc(1, sizeof *sample);
    if (!sample)
        return EW_FAIL_MEMORY(error);
    ew_status status = ew_sample_take(sample, input, request, error);
    if (status == EW_OK)
        status = lay_out(sample, input, request, layout, error);
    ew_string_set_free(&sample->texts);
    free(sample->values);
    free(sample);
    return status;
}
