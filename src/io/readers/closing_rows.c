/* Tells a spreadsheet's closing rows of statistics from samples that are named like them. */
#include "io/readers/csv.h"

#include <math.h>

#include "base/array.h"

enum { FEWEST_SAMPLES = 2, MOST_FOOTER_ROWS = 8 };

/* What rounding may do to a figure: a share of the column's deviation, and of the figure itself. */
static const double DEVIATION_SLACK = 0.05, SUM_SLACK = 1e-3, MEAN_SLACK = 1e-6;

static ew_cell cell_at(const ew_sheet *sheet, size_t row, size_t column) {
    return sheet->cells[row * sheet->header.count + column];
}

static bool is_named_like_summary(const ew_sheet *sheet, size_t row) {
    static const char *const words[] = {
        "total", "totals", "grand total", "sum", "mean",     "average", "avg", "median", "sd",
        "std",   "stdev",  "se",          "sem", "variance", "min",     "max", "count"};
    ew_digits digits;
    ew_cell first = cell_at(sheet, row, 0);
    ew_text name = ew_text_of(ew_sheet_text(sheet, first, &digits));
    name.length -= name.length > 0 && name.start[name.length - 1] == ':';
    bool named = false;
    for (size_t i = 0; i < EW_COUNT(words); i++)
        named |= ew_text_is_like(name, words[i]);
    for (size_t above = 0; named && above < row; above++)
        named = cell_at(sheet, above, 0).bits != first.bits;
    return named;
}

typedef struct moments {
    double count, mean, squares;
} moments;

static moments measure_column(const ew_sheet *sheet, size_t samples, size_t column) {
    moments found = {0};
    for (size_t row = 0; row < samples; row++) {
        double value = ew_sheet_value(sheet, cell_at(sheet, row, column));
        if (!isfinite(value))
            continue;
        double offset = value - found.mean;
        found.mean += offset / ++found.count;
        found.squares += offset * (value - found.mean);
    }
    return found;
}

/* Whether most numbers in `row` are the sums, or the means, of the first `samples` rows. */
static bool sums_up(const ew_sheet *sheet, size_t samples, size_t row) {
    size_t compared = 0, sums = 0, means = 0;
    for (size_t column = 1; column < sheet->header.count; column++) {
        double value = ew_sheet_value(sheet, cell_at(sheet, row, column));
        moments above = measure_column(sheet, samples, column);
        if (isnan(value) || above.squares <= 0)
            continue;
        double slack = DEVIATION_SLACK * sqrt(above.squares / above.count);
        compared++;
        sums += fabs(value - above.mean * above.count) <= slack + SUM_SLACK * fabs(value);
        means += fabs(value - above.mean) <= slack + MEAN_SLACK * fabs(value);
    }
    return 2 * sums > compared || 2 * means > compared;
}

static size_t count_samples(const ew_sheet *sheet) {
    for (size_t samples = sheet->rows - 1;
         samples >= FEWEST_SAMPLES && is_named_like_summary(sheet, samples); samples--)
        for (size_t row = samples; row < sheet->rows; row++)
            if (sums_up(sheet, samples, row))
                return samples;
    return sheet->rows;
}

static bool is_numbered_name(const ew_sheet *sheet, size_t row) {
    ew_digits digits;
    return strpbrk(ew_sheet_text(sheet, cell_at(sheet, row, 0), &digits), "0123456789") != NULL;
}

static bool has_label(const ew_sheet *sheet, size_t row) {
    const char *target = sheet->request->options.target;
    uint32_t column = target ? ew_header_find(&sheet->header, target) : EW_NONE;
    ew_digits digits;
    return (column < EW_SEVERAL && !ew_cell_is_missing(cell_at(sheet, row, column))) ||
           ew_request_knows_sample(sheet->request,
                                   ew_sheet_text(sheet, cell_at(sheet, row, 0), &digits));
}

/* A footer is a few rows after the table's only empty line, named by words alone where every
 * sample's name has a digit. */
static size_t count_before_footer(const ew_sheet *sheet) {
    size_t samples = 0;
    while (samples < sheet->rows && sheet->lines[samples] == sheet->lines[0] + samples)
        samples++;
    size_t rest = sheet->rows - samples;
    bool footer = rest > 0 && rest <= MOST_FOOTER_ROWS && samples > 2 * rest;
    for (size_t row = 0; footer && row < sheet->rows; row++)
        footer = row < samples
                     ? is_numbered_name(sheet, row)
                     : !is_numbered_name(sheet, row) && ew_cell_is_text(cell_at(sheet, row, 0)) &&
                           !has_label(sheet, row);
    return footer ? samples : sheet->rows;
}

void ew_csv_drop_summaries(ew_sheet *sheet) {
    if (sheet->rows <= FEWEST_SAMPLES || sheet->header.count < 2)
        return;
    ew_digits digits;
    size_t samples = count_samples(sheet);
    if (samples == sheet->rows && !sheet->flipped)
        samples = count_before_footer(sheet);
    if (!sheet->flipped && is_named_like_summary(sheet, samples - 1))
        ew_note(
            sheet->notes,
            "Line %u of %s starts with '%s' but holds no sums or means of the rows above, so it "
            "counts as a sample; remove it if it is none.",
            sheet->lines[samples - 1], sheet->name.text,
            ew_sheet_text(sheet, cell_at(sheet, samples - 1, 0), &digits));
    for (size_t row = samples; row < sheet->rows; row++)
        ew_note(sheet->notes, "Left out line %u of %s, a '%s' row.", sheet->lines[row],
                sheet->name.text, ew_sheet_text(sheet, cell_at(sheet, row, 0), &digits));
    sheet->rows = samples;
}
