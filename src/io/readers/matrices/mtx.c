/* Matrix Market, as NIST specifies it, with the names of its features and samples in two files. */
#include <stdio.h>

#include "io/readers/matrices/entries.h"
#include "io/readers/matrices/name_files.h"
#include "io/readers/reader.h"

static const char BANNER[] = "%%MatrixMarket";
enum { ROWS, COLUMNS, COUNT };

typedef struct mtx_reading {
    ew_input *input;
    ew_sheet *sheet;
    bool is_array, is_pattern;
    int mirror; /* the factor of the entry across the diagonal; 0 for none */
    size_t sizes[3];
    bool swapped; /* a row of the file is a feature */
    ew_entries entries;
} mtx_reading;

static bool recognises_mtx(ew_text start) {
    return ew_text_starts_like(start, BANNER);
}

static bool has_word(ew_text line, const char *word) {
    for (; line.length > 1; line = ew_text_after(line, 1))
        if (ew_is_blank(line.start[0]) && ew_text_starts_like(ew_text_after(line, 1), word))
            return true;
    return false;
}

static ew_status read_top(mtx_reading *reading, ew_error *error) {
    ew_text line;
    EW_TRY(ew_input_filled_line(reading->input, &line, error));
    if (!line.start || !recognises_mtx(line) || !has_word(line, "matrix") ||
        has_word(line, "array") == has_word(line, "coordinate") || has_word(line, "complex"))
        return EW_FAIL_LINE(
            reading->input, error,
            "expected '%s matrix coordinate' or 'array', of numbers that are not complex", BANNER);
    reading->is_array = has_word(line, "array");
    reading->is_pattern = has_word(line, "pattern") && !reading->is_array;
    reading->mirror =
        has_word(line, "skew") ? -1 : has_word(line, "symmetric") || has_word(line, "hermitian");
    do
        EW_TRY(ew_input_filled_line(reading->input, &line, error));
    while (line.start && line.start[0] == '%');
    size_t *sizes = reading->sizes, wanted = reading->is_array ? 2 : 3;
    if (!line.start || ew_parse_sizes(line, sizes, 3) != wanted || !sizes[ROWS] ||
        !sizes[COLUMNS] || sizes[ROWS] > EW_MOST_TEXTS || sizes[COLUMNS] > EW_MOST_TEXTS ||
        (reading->mirror && sizes[ROWS] != sizes[COLUMNS]))
        return EW_FAIL_LINE(reading->input, error,
                            "expected the counts of rows and columns, from 1 to 8 million%s",
                            reading->is_array ? "" : ", and of entries");
    if (reading->is_array)
        sizes[COUNT] = reading->mirror ? sizes[ROWS] * (sizes[ROWS] + (size_t)reading->mirror) / 2
                                       : sizes[ROWS] * sizes[COLUMNS];
    return EW_OK;
}

/* Moves past an index from 1 and the blanks around it, and gives it from 0; SIZE_MAX if none. */
static inline size_t take_index(const char **cursor) {
    const char *at = *cursor;
    size_t index = 0;
    while (ew_is_blank(*at))
        at++;
    for (; ew_is_digit(*at) && index < UINT32_MAX; at++)
        index = 10 * index + (size_t)(*at - '0');
    if (!ew_is_blank(*at) && *at != '\r' && *at != '\n' && *at)
        return SIZE_MAX;
    while (ew_is_blank(*at))
        at++;
    *cursor = at;
    return index - 1;
}

static void add_entry(mtx_reading *reading, size_t row, size_t column, float value) {
    ew_entries *entries = &reading->entries;
    entries->rows[entries->count] = (uint32_t)(reading->swapped ? column : row);
    entries->columns[entries->count] = (uint32_t)(reading->swapped ? row : column);
    entries->values[entries->count].number = value;
    entries->count += value != 0;
}

static ew_status read_value(const mtx_reading *reading, ew_text text, float *value,
                            ew_error *error) {
    if (ew_number_scan(text.start, '.', value) == text.start + text.length)
        return EW_OK;
    text = ew_text_trim(text);
    *value = (float)ew_number_parse(text, '.');
    if (!isnan(*value) || (text.length > 0 && ew_is_missing_word(text)))
        return EW_OK;
    return EW_FAIL_LINE(reading->input, error, "the value '%s' is not a number; %s",
                        ew_show_text(text).text,
                        reading->input->line_is_open ? "the file looks truncated" : "correct it");
}

/* Takes up to `most` plain lines straight from the input's buffer, and returns their count. */
static size_t take_plain_entries(mtx_reading *reading, size_t most) {
    ew_input *input = reading->input;
    const char *line = input->buffer + input->position;
    size_t count = 0;
    for (; count < most && !reading->is_array && !reading->mirror; count++) {
        const char *cursor = line;
        size_t row = take_index(&cursor), column = take_index(&cursor);
        float value = 1;
        cursor = reading->is_pattern ? cursor : ew_number_scan(cursor, '.', &value);
        if (!cursor || *(cursor += *cursor == '\r') != '\n' || row >= reading->sizes[ROWS] ||
            column >= reading->sizes[COLUMNS])
            break;
        add_entry(reading, row, column, value);
        line = cursor + 1;
    }
    input->line += count;
    input->position = (size_t)(line - input->buffer);
    return count;
}

/* An array goes down each column, and from the diagonal if it is mirrored. */
static ew_status read_entries(mtx_reading *reading, ew_error *error) {
    const size_t *sizes = reading->sizes;
    size_t row = reading->mirror < 0, column = 0;
    for (size_t done = 0;;) {
        ew_text line;
        done += take_plain_entries(reading, sizes[COUNT] - done);
        EW_TRY(ew_input_line(reading->input, &line, error));
        if (line.start && !ew_is_digit(line.start[0]) &&
            (line.start[0] == '%' || ew_text_trim(line).length == 0))
            continue;
        if (!line.start && done == sizes[COUNT])
            return EW_OK;
        if (!line.start || done++ == sizes[COUNT])
            return EW_FAIL_LINE(reading->input, error,
                                "there are %s entries than the %zu at the top; the file is %s",
                                line.start ? "more" : "fewer", sizes[COUNT],
                                line.start ? "damaged" : "truncated");
        const char *cursor = line.start;
        if (!reading->is_array) {
            row = take_index(&cursor);
            column = take_index(&cursor);
        }
        if (row >= sizes[ROWS] || column >= sizes[COLUMNS])
            return EW_FAIL_LINE(
                reading->input, error,
                "'%s' does not start with a row from 1 to %zu and a column from 1 to %zu",
                ew_show_text(line).text, sizes[ROWS], sizes[COLUMNS]);
        float value = 1;
        if (!reading->is_pattern)
            EW_TRY(read_value(reading, ew_text_after(line, (size_t)(cursor - line.start)), &value,
                              error));
        add_entry(reading, row, column, value);
        if (reading->mirror && row != column)
            add_entry(reading, column, row, (float)reading->mirror * value);
        if (reading->is_array && ++row == sizes[ROWS]) {
            column++;
            row = reading->mirror ? column + (reading->mirror < 0) : 0;
        }
    }
}

static ew_status read_matrix(mtx_reading *reading, const char *path, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    EW_TRY(read_top(reading, error));
    size_t count = reading->sizes[COUNT], bytes = reading->input->plain_size;
    if (bytes > 0 && count > bytes)
        return EW_FAIL_LINE(reading->input, error,
                            "the file is too short for %zu entries, so it is truncated", count);
    EW_TRY(ew_read_name_files(path, reading->sizes[ROWS], reading->sizes[COLUMNS], sheet,
                              &reading->swapped, error));
    EW_TRY(
        ew_entries_reserve(&reading->entries, sheet, reading->mirror ? 2 * count : count, error));
    EW_TRY(read_entries(reading, error));
    snprintf(sheet->format, sizeof sheet->format, "Matrix Market, a %s a row",
             reading->swapped ? "feature" : "sample");
    return ew_entries_store(&reading->entries, sheet, error);
}

static ew_status read_mtx(ew_input *input, const char *path, ew_sheet *sheet, ew_error *error) {
    mtx_reading reading = {.input = input, .sheet = sheet};
    ew_status status = read_matrix(&reading, path, error);
    ew_entries_free(&reading.entries);
    return status;
}

const ew_reader ew_mtx_reader = {.name = "mtx",
                                 .extensions = " mtx ",
                                 .is_text = true,
                                 .can_transpose = true,
                                 .recognises = recognises_mtx,
                                 .read = read_mtx};
