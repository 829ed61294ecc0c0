#include "evowatt/io.h"

#include <math.h>

#include "base/record.h"
#include "io/fields.h"
#include "io/number.h"

typedef struct reading {
    ew_input input;
    ew_fields cells;
    ew_record values;
    size_t variables;
    bool marks[2]; /* whether a decimal point, and a decimal comma, was seen */
} reading;

/* A comma is a decimal mark where something else separates the numbers, or there is only one. */
static char find_separator(ew_text line, size_t variables) {
    if (memchr(line.start, ';', line.length))
        return ';';
    bool comma = false, gap = false;
    for (size_t i = 0; i < line.length; i++) {
        bool beside_comma = i > 0 && (line.start[i] == ',' || line.start[i - 1] == ',');
        bool beside_blank = i > 0 && (ew_is_blank(line.start[i]) || ew_is_blank(line.start[i - 1]));
        if (line.start[i] == ',' && (i == 0 || i + 1 == line.length))
            return ',';
        if (beside_comma && beside_blank)
            return ',';
        comma |= line.start[i] == ',';
        gap |= ew_is_blank(line.start[i]);
    }
    return comma && !gap && variables != 1 ? ',' : EW_WHITESPACE;
}

/* A line that begins like a number, or is half numbers, is a point with a mistake in it. */
static bool is_heading(ew_text line) {
    size_t words = 0, numbers = 0;
    for (size_t end = 0; line.length > 0; line = ew_text_after(line, end + (end < line.length))) {
        for (end = 0; end < line.length && !strchr(" \t,;\"", line.start[end]);)
            end++;
        ew_text word = {line.start, end};
        size_t marks = 0;
        while (marks < end && strchr("+-.", word.start[marks]))
            marks++;
        if (words == 0 && marks < end &&
            (ew_is_digit(word.start[marks]) || ew_text_is_like(ew_text_after(word, marks), "nan")))
            return false;
        words += end > 0;
        numbers += end > 0 && !isnan(ew_number_parse(word, '.'));
    }
    return 2 * numbers < words;
}

/* Not so a spreadsheet's error, such as #N/A. */
static bool is_comment(ew_text line) {
    return *line.start == '#' && (line.length == 1 || line.start[1] < 'A' || line.start[1] > 'Z');
}

static ew_status take_point(reading *file, size_t filled, ew_error *error) {
    for (size_t i = 0; i < filled; i++) {
        const char *cell = ew_fields_at(&file->cells, i);
        double value = ew_number_parse_any(ew_text_of(cell));
        if (!isfinite(value))
            return EW_FAIL_LINE(
                &file->input, error,
                "value %zu is '%s', not a finite number; mend it or remove the line", i + 1,
                ew_show(cell).text);
        file->marks[0] |= strchr(cell, '.') != NULL;
        file->marks[1] |= strchr(cell, ',') != NULL;
        if (file->marks[0] && file->marks[1])
            return EW_FAIL_LINE(&file->input, error,
                                "at '%s' both points and commas have stood inside numbers; use one "
                                "decimal mark, and none for thousands",
                                ew_show(cell).text);
        EW_RECORD_VALUE(&file->values, value);
    }
    file->variables = file->variables ? file->variables : filled;
    if (filled != file->variables)
        return EW_FAIL_LINE(&file->input, error,
                            "the point has %zu number%s, not %zu; give one for each variable",
                            filled, ew_plural(filled), file->variables);
    return file->values.failed ? EW_FAIL_MEMORY(error) : EW_OK;
}

static ew_status read_lines(reading *file, const char *path, ew_error *error) {
    EW_TRY(ew_input_open(&file->input, path, error));
    EW_TRY(ew_input_start_text(&file->input, error));
    for (ew_text line;;) {
        EW_TRY(ew_input_line(&file->input, &line, error));
        if (!line.start)
            break;
        line = ew_text_trim(line);
        if (line.length == 0 || is_comment(line))
            continue;
        EW_TRY(ew_fields_split(&file->cells, line, find_separator(line, file->variables), NULL,
                               error));
        size_t filled = ew_fields_filled(&file->cells);
        if (filled > 0 && (file->values.size > 0 || !is_heading(line)))
            EW_TRY(take_point(file, filled, error));
    }
    if (file->values.size == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "%s holds no points; write a row of numbers a line",
                       file->input.name.text);
    return EW_OK;
}

ew_status ew_points_read(const char *path, size_t variables, ew_point_list *points,
                         ew_error *error) {
    reading file = {.variables = variables};
    ew_status status = read_lines(&file, path, error);
    ew_input_close(&file.input);
    ew_fields_free(&file.cells);
    *points =
        (ew_point_list){status == EW_OK ? file.values.size / sizeof(double) / file.variables : 0,
                        file.variables, (double *)file.values.bytes};
    return status;
}
