/* LIBSVM and SVMlight: "label [qid:n] index:value ... [# comment]". The width is known only at the
   end, so values are packed as they come and then spread out in place. */
#include "io/readers/reader.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"

/* A gap between indices takes one byte, or this mark and four more. */
enum { LONG_GAP = 255 };

typedef struct sparse_row {
    ew_cell label, query;
    size_t values;
} sparse_row;

typedef struct libsvm_reading {
    ew_input *input;
    ew_sheet *sheet;
    sparse_row *rows;
    unsigned char *gaps;
    size_t value_count, gap_bytes, row_capacity, gap_capacity;
    size_t end; /* past the highest index */
    bool from_zero, has_queries;
} libsvm_reading;

/* Takes the next word off *rest; it is empty at a comment or the end. */
static ew_text next_word(ew_text *rest) {
    while (rest->length > 0 && ew_is_blank(rest->start[0]))
        *rest = ew_text_after(*rest, 1);
    ew_text word = {rest->start, 0};
    while (word.length < rest->length && !ew_is_blank(word.start[word.length]) &&
           word.start[word.length] != '#')
        word.length++;
    *rest = ew_text_after(*rest, word.length);
    return word;
}

/* Splits "index:value", leaving the value in *word. */
static bool take_index(ew_text *word, size_t *index) {
    size_t digits = 0;
    for (*index = 0; digits < word->length && digits < 18 && ew_is_digit(word->start[digits]);)
        *index = *index * 10 + (size_t)(word->start[digits++] - '0');
    if (digits == 0 || digits + 1 >= word->length || word->start[digits] != ':')
        return false;
    *word = ew_text_after(*word, digits + 1);
    return true;
}

static bool recognises_libsvm(ew_text start) {
    ew_text line;
    ew_text word;
    do {
        line = ew_next_telling_line(&start, '#');
        if (isnan(ew_number_parse_any(next_word(&line))))
            return false;
        word = next_word(&line);
    } while (word.length == 0);
    if (ew_text_starts_like(word, "qid:"))
        return true;
    /* A time of day looks like one pair, but plain cells follow it. */
    ew_text next = next_word(&line);
    size_t index;
    return take_index(&word, &index) && !isnan(ew_number_parse(word, '.')) &&
           (next.length == 0 || take_index(&next, &index));
}

static ew_status add_value(libsvm_reading *reading, size_t gap, ew_text text, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    if (reading->value_count >= sheet->cell_capacity)
        EW_TRY(ew_sheet_check_size(sheet, sheet->rows + 1, reading->end, error));
    if (!EW_RESERVE(sheet->cells, sheet->cell_capacity, reading->value_count + 1) ||
        !EW_RESERVE(reading->gaps, reading->gap_capacity, reading->gap_bytes + 5))
        return EW_FAIL_MEMORY(error);
    reading->gaps[reading->gap_bytes++] = gap < LONG_GAP ? (unsigned char)gap : LONG_GAP;
    if (gap >= LONG_GAP) {
        uint32_t long_gap = (uint32_t)gap;
        memcpy(reading->gaps + reading->gap_bytes, &long_gap, sizeof long_gap);
        reading->gap_bytes += sizeof long_gap;
    }
    ew_cell *cell = &sheet->cells[reading->value_count++];
    if (ew_number_scan(text.start, '.', &cell->number) == text.start + text.length &&
        !ew_request_may_list(sheet->request, cell->number))
        return EW_OK;
    EW_TRY(ew_sheet_parse_cell(sheet, text, 0, cell, error));
    if (ew_cell_is_text(*cell) && isnan(ew_sheet_value(sheet, *cell)))
        return EW_FAIL_LINE(reading->input, error,
                            "the value '%s' is not a number; correct it, or list it in --missing",
                            ew_show_text(text).text);
    return EW_OK;
}

static ew_status read_pairs(libsvm_reading *reading, ew_text rest, sparse_row *row,
                            ew_error *error) {
    size_t next = 0;
    for (ew_text word; (word = next_word(&rest)).length > 0;) {
        size_t index;
        if (word.start[0] == 'q' && ew_text_starts_like(word, "qid:")) {
            reading->has_queries = true;
            EW_TRY(ew_sheet_parse_cell(reading->sheet, ew_text_after(word, 4), EW_EXACT,
                                       &row->query, error));
            continue;
        }
        if (!take_index(&word, &index))
            return EW_FAIL_LINE(reading->input, error, "expected index:value, not '%s'%s",
                                ew_show_text(word).text,
                                reading->input->line_is_open ? "; the file looks truncated" : "");
        if (index < next)
            return EW_FAIL_LINE(reading->input, error,
                                "index %zu follows %zu; indices must rise along a line", index,
                                next - 1);
        reading->from_zero |= index == 0;
        if (index >= reading->end)
            reading->end = index + 1;
        EW_TRY(add_value(reading, index - next, word, error));
        next = index + 1;
        row->values++;
    }
    return EW_OK;
}

static ew_status read_row(libsvm_reading *reading, ew_text line, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    ew_text label = next_word(&line);
    if (label.length == 0)
        return EW_OK;
    if (memchr(label.start, ':', label.length) || memchr(label.start, ',', label.length))
        return EW_FAIL_LINE(reading->input, error, "a line must start with one label, not '%s'",
                            ew_show_text(label).text);
    if (!EW_RESERVE(reading->rows, reading->row_capacity, sheet->rows + 1) || !reading->rows ||
        !EW_RESERVE(sheet->lines, sheet->line_capacity, sheet->rows + 1))
        return EW_FAIL_MEMORY(error);
    sheet->line = reading->input->line;
    sheet->lines[sheet->rows] = (uint32_t)sheet->line;
    sparse_row *row = &reading->rows[sheet->rows];
    *row = (sparse_row){EW_MISSING_CELL, EW_MISSING_CELL, 0};
    EW_TRY(ew_sheet_parse_cell(sheet, label, EW_EXACT, &row->label, error));
    EW_TRY(read_pairs(reading, line, row, error));
    sheet->rows++;
    return EW_OK;
}

/* With the packed values at the end of the table, writing never overtakes reading. */
static void spread_out(const libsvm_reading *reading, size_t features, ew_cell zero) {
    ew_sheet *sheet = reading->sheet;
    ew_cell *out = sheet->cells;
    const ew_cell *value = memmove(out + sheet->rows * sheet->header.count - reading->value_count,
                                   out, reading->value_count * sizeof *out);
    const unsigned char *gaps = reading->gaps;
    for (const sparse_row *row = reading->rows; row < reading->rows + sheet->rows; row++) {
        ew_cell *end = out + features;
        for (size_t i = 0; i < row->values; i++) {
            uint32_t gap = *gaps++;
            if (gap == LONG_GAP) {
                memcpy(&gap, gaps, sizeof gap);
                gaps += sizeof gap;
            }
            for (gap -= i == 0 && !reading->from_zero; gap > 0; gap--)
                *out++ = zero;
            *out++ = *value++;
        }
        while (out < end)
            *out++ = zero;
        if (reading->has_queries)
            *out++ = row->query;
        *out++ = row->label;
    }
}

static ew_status read_table(libsvm_reading *reading, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    for (;;) {
        ew_text line;
        EW_TRY(ew_input_line(reading->input, &line, error));
        if (!line.start)
            break;
        EW_TRY(read_row(reading, line, error));
    }
    size_t features = reading->end - (reading->end > 0 && !reading->from_zero);
    EW_TRY(ew_sheet_reserve(sheet, sheet->rows, features + reading->has_queries + 1, error));
    EW_TRY(ew_sheet_add_unnamed(sheet, features, error));
    if (reading->has_queries)
        EW_TRY(ew_sheet_add_column(sheet, ew_text_of("qid"), EW_ROW_NAMES, error));
    EW_TRY(ew_sheet_add_column(sheet, ew_text_of("label"), 0, error));
    sheet->implied_target = (uint32_t)sheet->header.last;
    ew_sheet_flag_columns(sheet);
    snprintf(sheet->format, sizeof sheet->format, "LIBSVM%s",
             reading->from_zero ? ", where index 0 is x1" : "");
    ew_cell zero;
    EW_TRY(ew_sheet_number_cell(sheet, 0, 0, &zero, error));
    if (sheet->rows > 0)
        spread_out(reading, features, zero);
    return EW_OK;
}

static ew_status read_libsvm(ew_input *input, const char *path, ew_sheet *sheet, ew_error *error) {
    (void)path;
    libsvm_reading reading = {.input = input, .sheet = sheet};
    ew_status status = read_table(&reading, error);
    free(reading.rows);
    free(reading.gaps);
    return status == EW_OK ? ew_sheet_turn(sheet, error) : status;
}

const ew_reader ew_libsvm_reader = {.name = "libsvm",
                                    .extensions = " libsvm svm svmlight ",
                                    .is_text = true,
                                    .recognises = recognises_libsvm,
                                    .read = read_libsvm};
