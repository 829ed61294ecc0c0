/* Files with a feature a row. Their cells already lie feature by feature; what is left is to tell
   the file's columns that are samples from those that describe the features. */
#include "io/readers/csv.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "io/sample_names.h"

enum { FEWEST_ORDERED = 6, FEWEST_NUMBERED = 4 };

typedef struct file_column {
    size_t numbers, words;
    bool is_sample;
} file_column;

typedef struct flipping {
    ew_sheet *sheet;
    const ew_layout *layout;
    const bool *named;
    ew_header header; /* the file's own */
    unsigned char *flags;
    size_t lines;
    file_column *columns;
    uint32_t *scratch; /* for each line */
    uint32_t names;    /* the file's column that names the features, or EW_NONE */
} flipping;

static ew_cell cell_at(const flipping *flip, size_t line, size_t column) {
    return flip->sheet->cells[line * flip->header.count + column];
}

static const char *name_of(const flipping *flip, size_t column) {
    return ew_header_name(&flip->header, column);
}

static bool is_text(const file_column *counts) {
    /* Gene names may include a few that a spreadsheet made into numbers. */
    return counts->words > 10 * counts->numbers;
}

/* Says whether any column is mostly numbers. */
static bool count_cells(flipping *flip) {
    for (size_t line = 0; line < flip->lines; line++) {
        for (size_t column = 0; column < flip->header.count; column++) {
            ew_cell cell = cell_at(flip, line, column);
            bool number = !isnan(ew_sheet_value(flip->sheet, cell));
            flip->columns[column].numbers += number;
            flip->columns[column].words += !number && ew_cell_is_text(cell);
        }
    }
    for (size_t column = 1; column < flip->header.count; column++)
        if (flip->columns[column].numbers > flip->columns[column].words)
            return true;
    return false;
}

static size_t count_distinct(const flipping *flip, size_t column) {
    uint32_t *bits = flip->scratch;
    for (size_t line = 0; line < flip->lines; line++)
        bits[line] = cell_at(flip, line, column).bits;
    qsort(bits, flip->lines, sizeof *bits, ew_compare_indices);
    size_t distinct = 0;
    for (size_t line = 0; line < flip->lines; line++)
        distinct +=
            (line == 0 || bits[line] != bits[line - 1]) && bits[line] != EW_MISSING_CELL.bits;
    return distinct;
}

/* How a column's numbers go down the lines. */
typedef struct course {
    bool ordered, whole, counts_lines;
    double size; /* the sum of their magnitudes */
} course;

static course follow(const flipping *flip, size_t column) {
    size_t rises = 0, falls = 0;
    double last = NAN;
    course found = {.whole = true, .counts_lines = true};
    for (size_t line = 0; line < flip->lines; line++) {
        double value = ew_sheet_value(flip->sheet, cell_at(flip, line, column));
        found.counts_lines &= line == 0 ? value == 0 || value == 1 : value == last + 1;
        if (isnan(value))
            continue;
        found.whole &= value == floor(value);
        found.size += fabs(value);
        rises += value >= last;
        falls += value <= last;
        last = value;
    }
    found.ordered = !rises != !falls;
    return found;
}

static bool has_digit(const char *name) {
    return strpbrk(name, "0123456789") != NULL;
}

static bool share_stem(const char *one, const char *other) {
    size_t stem = strcspn(one, "0123456789");
    return one[stem] && strncmp(one, other, stem) == 0 && ew_is_digit(other[stem]);
}

/* Wavelengths, masses and the numbers of genes all differ, and are unlike the samples' values. */
static bool first_column_names_features(const flipping *flip) {
    size_t last = flip->header.count - 1, numbered = 0;
    const char *name = name_of(flip, 0);
    bool headed = flip->layout->header_line > 0;
    if (flip->sheet->request->for_labels || last == 0)
        return false;
    if (flip->flags[0] & EW_ROW_NAMES || ew_name_suggests_identifier(name))
        return true;
    if ((headed && share_stem(name, name_of(flip, 1))) ||
        10 * count_distinct(flip, 0) < 9 * flip->lines)
        return false;
    for (size_t column = 1; column <= last; column++)
        numbered += has_digit(name_of(flip, column));
    course own = follow(flip, 0), other = follow(flip, last);
    if (own.ordered && flip->lines >= FEWEST_ORDERED && (headed || !other.ordered))
        return true;
    return headed && ((own.whole && !other.whole) ||
                      (!has_digit(name) && numbered == last && last >= FEWEST_NUMBERED &&
                       (own.size > 3 * other.size || other.size > 3 * own.size)));
}

/* How many columns in front describe the features. Numbers among text do, as a gene's start does,
 * and so does the rest up to the first name with a digit. */
static size_t count_leading(const flipping *flip) {
    size_t block = 0;
    bool numbers = false, mixed = false;
    for (; block < flip->header.count && !has_digit(name_of(flip, block)); block++) {
        mixed |= numbers && is_text(&flip->columns[block]);
        numbers |= block > 0 && !is_text(&flip->columns[block]);
    }
    return mixed && block < flip->header.count ? block : first_column_names_features(flip);
}

static ew_status check_lists(const flipping *flip, ew_error *error) {
    const ew_read_request *request = flip->sheet->request;
    const ew_fields *lists[] = {&request->ignore, &request->samples};
    for (size_t list = 0; list < 2; list++) {
        for (size_t i = 0; i < lists[list]->count; i++) {
            const char *entry = ew_fields_at(lists[list], i);
            bool found = false;
            for (size_t column = 0; column < flip->header.count && !found; column++)
                found = ew_entry_covers(entry, name_of(flip, column));
            if (found &&
                ew_string_set_add(&flip->sheet->ignored_rows, ew_text_of(entry)) == EW_NONE)
                return EW_FAIL_MEMORY(error);
            if (!found && *entry && lists[list] == &request->samples)
                return EW_FAIL(error, EW_BAD_INPUT,
                               "%s: --samples '%s' matches no column; give names, or a pattern "
                               "with * that fits one such as '%s'",
                               flip->sheet->name.text, ew_show(entry).text,
                               ew_show(name_of(flip, flip->header.count - 1)).text);
        }
    }
    return EW_OK;
}

/* A model is applied to samples without a label too. They must be named like those with one; or, if
 * there are none, have a digit in their names where most columns do. */
static bool resembles_samples(const flipping *flip, size_t column, size_t numbered) {
    for (size_t other = 0; flip->named && other < flip->header.count; other++)
        if (flip->named[other] && ew_names_are_alike(name_of(flip, column), name_of(flip, other)))
            return true;
    return !flip->named && (has_digit(name_of(flip, column)) || numbered < FEWEST_NUMBERED ||
                            2 * numbered + 1 < flip->header.count);
}

/* A format, a sample sheet or --samples says which the samples are; otherwise the cells do. */
static void find_samples(flipping *flip) {
    const ew_read_request *request = flip->sheet->request;
    size_t declared = flip->layout->annotation_columns, numbered = 0;
    bool numeric = count_cells(flip);
    size_t leading = declared ? declared : count_leading(flip);
    for (size_t column = 0; column < flip->header.count; column++)
        numbered += has_digit(name_of(flip, column));
    for (size_t column = 0; column < flip->header.count; column++) {
        file_column *own = &flip->columns[column];
        bool measured = column >= leading && own->numbers + own->words > 0 &&
                        !(is_text(own) && (numeric || column == 0));
        if (declared)
            own->is_sample = column >= declared;
        else if (flip->named && (flip->named[column] || !request->model_names))
            own->is_sample = flip->named[column];
        else if (request->options.samples)
            own->is_sample = measured || column > 0;
        else
            own->is_sample =
                measured && (!request->model_names || resembles_samples(flip, column, numbered));
        own->is_sample &= ew_request_allows_sample(request, name_of(flip, column));
    }
}

static size_t count_model_names(const flipping *flip, size_t column) {
    const ew_string_set *names = flip->sheet->request->model_names;
    size_t count = 0;
    for (size_t line = 0; names && line < flip->lines; line++) {
        ew_digits digits;
        const char *text = ew_sheet_text(flip->sheet, cell_at(flip, line, column), &digits);
        count += ew_string_set_find(names, ew_text_of(text)) != EW_NONE;
    }
    return count;
}

/* The column with a model's names; or else, of those in front of the samples or failing that behind
 * them, the one with the most different names. A count of the lines is the last resort. */
static void find_names(flipping *flip) {
    size_t most_known = 0, most = 0;
    bool behind = false;
    for (size_t column = 0; column < flip->header.count; column++) {
        behind |= flip->columns[column].is_sample;
        if (flip->columns[column].is_sample ||
            ew_list_covers(&flip->sheet->request->ignore, name_of(flip, column)))
            continue;
        size_t known = count_model_names(flip, column), merit = 0;
        bool may_name = column == 0 || (is_text(&flip->columns[column]) &&
                                        !(flip->layout->annotation_columns && most > 0));
        if (may_name && (!behind || most <= 1))
            merit = follow(flip, column).counts_lines ? 1 : count_distinct(flip, column);
        if (behind && 2 * merit < flip->lines)
            merit = 0;
        if (known > most_known || (known == most_known && merit > most)) {
            most_known = known;
            most = merit;
            flip->names = (uint32_t)column;
        }
    }
}

/* The first column was read with its text, in case it named the features. */
static ew_cell sample_cell(const flipping *flip, size_t line, size_t column) {
    ew_cell cell = cell_at(flip, line, column);
    if (column > 0 || flip->header.count < 2 || ew_cell_is_text(cell_at(flip, line, 1)))
        return cell;
    float value = (float)ew_sheet_value(flip->sheet, cell);
    return isfinite(value) ? (ew_cell){.number = value} : cell;
}

static ew_status move_cells(flipping *flip, ew_error *error) {
    ew_sheet *sheet = flip->sheet;
    size_t kept = 0;
    for (size_t line = 0; line < flip->lines; line++) {
        ew_digits digits;
        ew_cell name = flip->names == EW_NONE ? EW_MISSING_CELL : cell_at(flip, line, flip->names);
        EW_TRY(
            ew_sheet_add_column(sheet, ew_text_of(ew_sheet_text(sheet, name, &digits)), 0, error));
        for (size_t column = 0; column < flip->header.count; column++)
            if (flip->columns[column].is_sample)
                sheet->cells[kept++] = sample_cell(flip, line, column);
    }
    sheet->rows = 0;
    for (size_t column = 0; column < flip->header.count; column++)
        sheet->rows += flip->columns[column].is_sample;
    return EW_OK;
}

/* The file's header becomes one more column, under the name in its corner. */
static ew_status add_row_names(flipping *flip, ew_error *error) {
    ew_sheet *sheet = flip->sheet;
    const char *corner =
        flip->names == EW_NONE ? "row names" : ew_header_name(&flip->header, flip->names);
    EW_TRY(ew_sheet_add_column(sheet, ew_text_of(corner), EW_ROW_NAMES | EW_EXACT, error));
    EW_TRY(ew_sheet_reserve(sheet, sheet->rows, sheet->header.count, error));
    if (!EW_RESERVE(sheet->lines, sheet->line_capacity, sheet->header.count))
        return EW_FAIL_MEMORY(error);
    sheet->header.last = flip->lines - 1;
    sheet->lines[flip->lines] = sheet->lines[0] - 1;
    ew_cell *cell = sheet->cells + flip->lines * sheet->rows;
    for (size_t column = 0; column < flip->header.count; column++)
        if (flip->columns[column].is_sample)
            EW_TRY(ew_sheet_parse_cell(sheet, ew_text_of(ew_header_name(&flip->header, column)),
                                       EW_EXACT | EW_NOMINAL, cell++, error));
    return EW_OK;
}

static void note_left_out(const flipping *flip) {
    ew_tally others = {0};
    size_t count = 0;
    uint32_t previous = EW_NONE;
    for (size_t column = 0; column < flip->header.count; column++) {
        if (flip->columns[column].is_sample || column == flip->names)
            continue;
        if (flip->header.name_of[column] != previous)
            ew_tally_add(&others, ew_header_name(&flip->header, column));
        previous = flip->header.name_of[column];
        count++;
    }
    if (flip->names != EW_NONE)
        ew_note(flip->sheet->notes, "Each line is a feature, named by the file's column '%s'.",
                ew_show(ew_header_name(&flip->header, flip->names)).text);
    if (count > 0)
        ew_note(flip->sheet->notes, "Left out %zu of the file's columns as %s: %s.", count,
                flip->named && !flip->sheet->request->options.samples
                    ? "no sample sheet names them"
                    : "annotation, empty or ignored (see --samples)",
                ew_tally_list(&others).text);
}

static ew_status flip_sheet(flipping *flip, ew_error *error) {
    ew_sheet *sheet = flip->sheet;
    EW_TRY(check_lists(flip, error));
    find_samples(flip);
    find_names(flip);
    EW_TRY(move_cells(flip, error));
    if (sheet->rows == 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: no column holds a sample; check --transpose, --samples and --ignore",
                       sheet->name.text);
    if (flip->layout->header_line)
        EW_TRY(add_row_names(flip, error));
    if (!ew_header_number_repeats(&sheet->header))
        return EW_FAIL_MEMORY(error);
    ew_sheet_flag_columns(sheet);
    note_left_out(flip);
    return EW_OK;
}

ew_status ew_flip_sheet(ew_sheet *sheet, const ew_layout *layout, const bool *named,
                        ew_error *error) {
    flipping flip = {.sheet = sheet,
                     .layout = layout,
                     .named = named,
                     .header = sheet->header,
                     .flags = sheet->flags,
                     .lines = sheet->rows,
                     .columns = calloc(sheet->header.count, sizeof(file_column)),
                     .scratch = calloc(sheet->rows, sizeof(uint32_t)),
                     .names = EW_NONE};
    sheet->header = (ew_header){0};
    sheet->flags = NULL;
    sheet->flag_capacity = 0;
    ew_status status =
        flip.columns && flip.scratch ? flip_sheet(&flip, error) : EW_FAIL_MEMORY(error);
    ew_header_clear(&flip.header);
    free(flip.flags);
    free(flip.columns);
    free(flip.scratch);
    return status;
}
