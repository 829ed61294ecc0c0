/* Tells a row of names from a row of data. */
#include "io/delimited/top_rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "table/naming/header.h"

/* By chance, 8 values stand in order once in 20,000 rows. */
enum { SURE_RUN = 8, LIKELY_RUN = 5, SHORTEST_RUN = 3, FEW_ROWS = 4, MANY_ROWS = 10 };

/* The pattern in one row's numbers. */
typedef struct run {
    size_t count;
    bool ordered; /* strictly rising or falling, like wavelengths */
    bool even;    /* and by equal steps */
    bool whole;   /* all are whole and not negative */
    bool distinct;
    bool numbering; /* consecutive whole numbers in any order */
} run;

static int compare_doubles(const void *left, const void *right) {
    double first = *(const double *)left;
    double second = *(const double *)right;
    return (first > second) - (first < second);
}

static run find_run(const ew_top_rows *top, size_t row) {
    double values[EW_TOP_CELLS];
    run found = {0, true, true, true, true, false};
    for (size_t column = 0; column < top->rows[row].count; column++)
        if (isfinite(values[found.count] = ew_top_value(top, row, column)))
            found.count++;
    if (found.count < 2)
        return (run){.count = found.count};
    double step = values[1] - values[0];
    for (size_t i = 0; i < found.count; i++) {
        found.whole &= values[i] >= 0 && values[i] == floor(values[i]);
        double rise = i > 0 ? values[i] - values[i - 1] : step;
        found.ordered &= rise * step > 0;
        found.even &= fabs(rise - step) < 0.01 * fabs(step);
    }
    qsort(values, found.count, sizeof *values, compare_doubles);
    for (size_t i = 1; i < found.count; i++)
        found.distinct &= values[i] != values[i - 1];
    found.numbering = found.whole && found.distinct &&
                      values[found.count - 1] - values[0] == (double)(found.count - 1);
    return found;
}

/* How a row's cells compare with the columns below them. */
typedef struct contrast {
    size_t words_over_numbers;
    size_t recurring_words;
    size_t outliers; /* numbers far outside their column */
    bool fractions_below;
} contrast;

static void compare_column(const ew_top_rows *top, size_t row, size_t column, size_t first_below,
                           contrast *found) {
    size_t numbers = 0, words = 0, fractions = 0;
    bool recurs = false;
    double low = INFINITY, high = -INFINITY;
    const char *own = ew_top_text(top, row, column);
    for (size_t below = first_below; below < top->count; below++) {
        const char *text = ew_top_text(top, below, column);
        double value = ew_top_value(top, below, column);
        numbers += !isnan(value);
        words += *text && isnan(value);
        fractions += isfinite(value) && value != floor(value);
        recurs |= text == own;
        low = fmin(low, value);
        high = fmax(high, value);
    }
    double value = ew_top_value(top, row, column);
    if (*own && isnan(value)) {
        found->words_over_numbers += numbers > words;
        found->recurring_words += recurs && numbers <= words;
    } else if (numbers > 0 && !isnan(value)) {
        found->outliers += value < low - (high - low) || value > high + (high - low);
        found->fractions_below |= 2 * fractions > numbers;
    }
}

bool ew_top_has_row_names(const ew_top_rows *top, size_t row) {
    bool counting = true;
    bool naming = true;
    for (size_t below = row; below < top->count; below++) {
        const char *text = ew_top_text(top, below, 0);
        double value = ew_top_value(top, below, 0);
        counting &= value == ew_top_value(top, row, 0) + (double)(below - row);
        naming &= *text && isnan(value);
        for (size_t above = row; above < below; above++)
            naming &= text != ew_top_text(top, above, 0);
    }
    return row < top->count && (counting || naming);
}

static bool only_words_below(const ew_top_rows *top, size_t row) {
    for (size_t below = row + 1; below < top->count; below++)
        if (top->rows[below].numbers > 0)
            return false;
    return row + 1 < top->count;
}

static bool holds_word(const ew_top_rows *top, size_t row, const char *word) {
    for (size_t column = 0; word && column < top->rows[row].count; column++)
        if (isnan(ew_top_value(top, row, column)) &&
            ew_text_is_like(ew_text_of(ew_top_text(top, row, column)), word))
            return true;
    return false;
}

bool ew_top_names_role(const ew_top_rows *top, size_t row, const ew_read_request *request) {
    return holds_word(top, row, request->options.target) ||
           holds_word(top, row, request->options.group);
}

/* A row without numbers is still data if it has a sample's name, a class, or a value like <5. */
static bool describes_columns(const ew_top_rows *top, size_t row, size_t first_numbers) {
    contrast found = {0};
    for (size_t column = 0; column < top->rows[row].count; column++) {
        const char *text = ew_top_text(top, row, column);
        if (ew_is_dressed_number(text) || ew_has_unit(text) || *text == '<' || *text == '>')
            return false;
        compare_column(top, row, column, first_numbers, &found);
    }
    bool named = strpbrk(ew_top_text(top, row, 0), "0123456789") &&
                 isnan(ew_top_value(top, first_numbers, 0));
    return found.words_over_numbers > 0 && !found.recurring_words && !named;
}

size_t ew_top_first_data(const ew_top_rows *top, size_t header) {
    size_t numbers = header + 1, row = header + 1;
    while (numbers < top->count && top->rows[numbers].numbers == 0)
        numbers++;
    bool hashes_name_rows = *ew_top_text(top, top->count - 1, 0) == '#';
    while (row < numbers && row + 1 < top->count &&
           ((*ew_top_text(top, row, 0) == '#' && !hashes_name_rows) ||
            (numbers < top->count && describes_columns(top, row, numbers))))
        row++;
    return row;
}

/* Keeps of a row's pattern only what the rows below it rarely show. */
static run find_unusual_run(const ew_top_rows *top, size_t row) {
    size_t ordered = 0, even = 0, numbering = 0;
    for (size_t below = row + 1; below < top->count; below++) {
        run other = find_run(top, below);
        ordered += other.ordered;
        even += other.even && other.count >= SHORTEST_RUN;
        numbering += other.numbering;
    }
    size_t rare = (top->count - row - 1) / 10;
    run own = find_run(top, row);
    own.ordered &= ordered <= rare;
    own.even &= even <= rare;
    own.numbering &= numbering <= rare;
    return own;
}

/* Judges a row of numbers, which may be wavelengths, years, patients or pandas' 0, 1, 2. */
static ew_read_choice judge_numbers(const ew_top_rows *top, size_t row, const contrast *found) {
    run own = find_run(top, row);
    run unusual = find_unusual_run(top, row);
    double first = ew_top_value(top, row, 0);
    bool counts_up = unusual.even && own.numbering && ew_top_value(top, row, 1) == first + 1;
    bool whole_over_fractions = own.whole && own.distinct && found->fractions_below;
    if ((counts_up && first == 0 && whole_over_fractions) ||
        (own.count >= LIKELY_RUN && unusual.even) ||
        (own.count >= SURE_RUN && (unusual.ordered || unusual.numbering)))
        return EW_YES;
    size_t rows = top->count - row;
    if (rows < (own.count < SHORTEST_RUN ? MANY_ROWS : FEW_ROWS))
        return EW_NO;
    bool apart = 2 * found->outliers > own.count;
    bool from_start = counts_up && ((first == 0 && own.count >= SHORTEST_RUN) ||
                                    (first == 1 && own.count > SHORTEST_RUN));
    bool doubtful =
        from_start || (own.ordered && apart) || (unusual.ordered && own.count > LIKELY_RUN) ||
        (whole_over_fractions && (counts_up || (unusual.even && own.count >= SHORTEST_RUN) ||
                                  (own.count >= SURE_RUN && (apart || top->rows[row].words > 0))));
    return doubtful ? EW_FIND_OUT : EW_NO;
}

/* Whether nearly all cells but the first are different ids of a sample sheet. */
static bool names_samples(const ew_top_rows *top, size_t row, const ew_read_request *request) {
    size_t count = top->rows[row].count, known = 0;
    for (size_t column = 1; request->id_texts.count > 0 && column < count; column++)
        known += ew_request_knows_sample(request, ew_top_text(top, row, column));
    return known >= SURE_RUN && 4 * known >= 3 * (count - 1) &&
           ew_top_count_names(top, row) >= known;
}

ew_read_choice ew_top_is_header(const ew_top_rows *top, size_t row,
                                const ew_read_request *request) {
    const ew_top_row *cells = &top->rows[row];
    contrast found = {0};
    for (size_t column = 0; column < cells->count; column++)
        compare_column(top, row, column, row + 1, &found);
    const char *corner = ew_top_text(top, row, 0);
    if (names_samples(top, row, request))
        return EW_YES;
    if (ew_top_names_role(top, row, request))
        return found.recurring_words && !found.words_over_numbers ? EW_NO : EW_YES;
    if ((ew_name_suggests_identifier(corner) && !found.recurring_words) ||
        (ew_name_is_index(corner) && cells->count > 1 && row + 2 < top->count &&
         ew_top_has_row_names(top, row + 1)))
        return EW_YES;
    /* pandas heads a nameless series of labels with 0. */
    if (request->for_labels && top->width == 1 && strcmp(corner, "0") == 0)
        return only_words_below(top, row) ? EW_YES : EW_NO;
    if (cells->numbers == 0)
        return cells->words > 0 && (found.words_over_numbers || !found.recurring_words) ? EW_YES
                                                                                        : EW_NO;
    ew_read_choice by_numbers = judge_numbers(top, row, &found);
    if (found.words_over_numbers == 0 || by_numbers == EW_YES)
        return by_numbers;
    /* One word among measurements could as well be a stray in the first row of data. */
    run own = find_run(top, row);
    bool named = found.words_over_numbers >= cells->numbers || by_numbers == EW_FIND_OUT ||
                 ((own.whole || (own.ordered && own.count >= SHORTEST_RUN)) &&
                  2 * found.outliers > own.count);
    return named ? EW_YES : EW_FIND_OUT;
}
