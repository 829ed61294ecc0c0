/* Finds sacct's header, and how its columns are set apart. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "io/schedule/sacct/rows.h"

enum { HEADER_LINES = 1000 };

static bool is_in_name(char letter) {
    return ew_is_letter(letter) || ew_is_digit(letter) || letter == '_';
}

static ew_text unquoted(ew_text text) {
    text = ew_text_trim(text);
    while (text.length && *text.start == '"')
        text = ew_text_after(text, 1);
    while (text.length && text.start[text.length - 1] == '"')
        text.length--;
    return text;
}

/* What follows the job's id, or else comes before it. The start is NULL unless the line has that
 * column, and a time. A table of our own may have both beside its deadlines. */
static ew_text find_gap(ew_text line, bool *is_ours) {
    ew_text gap = {0}, before = {0};
    bool has_id = false, has_time = false;
    for (size_t at = 0, end; at < line.length; at = end) {
        bool in_name = is_in_name(line.start[at]);
        for (end = at; end < line.length && is_in_name(line.start[end]) == in_name;)
            end++;
        ew_text run = {line.start + at, end - at};
        ew_sacct_type type = in_name ? ew_sacct_type_of(run) : EW_SACCT_WORD;
        if (!in_name && has_id && !gap.start && end < line.length)
            gap = run;
        before = in_name || has_id ? before : run;
        has_id |= type == EW_SACCT_ID;
        has_time |=
            type == EW_SACCT_MOMENT || type == EW_SACCT_DURATION || ew_text_is_like(run, "JobName");
        *is_ours |= ew_text_is_like(run, "deadline_s");
    }
    return has_id && has_time && !*is_ours ? (gap.start ? gap : before) : (ew_text){0};
}

static void add_column(ew_sacct_rows *rows, ew_text name) {
    name = unquoted(name);
    snprintf(rows->names[rows->width], sizeof *rows->names, "%.*s", (int)name.length, name.start);
    /* A first column without a name is one that R or pandas added. */
    rows->types[rows->width] = rows->width || name.length ? ew_sacct_type_of(name) : EW_SACCT_WORD;
    rows->width++;
}

static void split_header(ew_sacct_rows *rows) {
    for (const char *at = rows->header; at && rows->width < EW_SACCT_MOST_COLUMNS;) {
        const char *end = strstr(at, rows->delimiter);
        add_column(rows, (ew_text){at, end ? (size_t)(end - at) : strlen(at)});
        at = end ? end + strlen(rows->delimiter) : NULL;
    }
}

/* A run of dashes stands under each name. */
static void follow_dashes(ew_sacct_rows *rows, ew_text dashes) {
    ew_text header = ew_text_of(rows->header);
    for (size_t at = 0, start = 0; at < dashes.length && rows->width < EW_SACCT_MOST_COLUMNS;
         at++) {
        if (dashes.start[at] != '-' || (at + 1 < dashes.length && dashes.start[at + 1] == '-'))
            continue;
        rows->ends[rows->width] = at + 1;
        add_column(rows, ew_sacct_span(header, start, at + 1));
        start = at + 1;
    }
}

/* Spaces set columns apart only above a line of dashes, since a title has them too. */
static ew_status take_header(ew_sacct_rows *rows, ew_text line, ew_text gap, ew_error *error) {
    free(rows->header);
    if (!(rows->header = strndup(line.start, line.length)))
        return EW_FAIL_MEMORY(error);
    ew_text delimiter = memchr(gap.start, '\t', gap.length) ? ew_text_of("\t") : unquoted(gap);
    snprintf(rows->delimiter, sizeof rows->delimiter, "%.*s", (int)delimiter.length,
             delimiter.start);
    if (*rows->delimiter)
        split_header(rows);
    return EW_OK;
}

static bool has_column(const ew_sacct_rows *rows, ew_sacct_type type) {
    for (size_t i = 0; i < rows->width; i++)
        if (rows->types[i] == type)
            return true;
    return false;
}

static ew_status find_header(ew_sacct_rows *rows, ew_error *error) {
    bool is_ours = false;
    while (rows->input->line < HEADER_LINES && !is_ours && !has_column(rows, EW_SACCT_ID)) {
        ew_text line;
        EW_TRY(ew_input_line(rows->input, &line, error));
        if (!line.start)
            break;
        rows->width = 0;
        ew_text gap = find_gap(line, &is_ours);
        if (gap.start)
            EW_TRY(take_header(rows, line, gap, error));
        else if (rows->header && !*rows->delimiter && ew_text_starts_like(line, "--"))
            follow_dashes(rows, line);
    }
    return EW_OK;
}

ew_status ew_sacct_rows_start(ew_sacct_rows *rows, bool *recognised, ew_error *error) {
    ew_input_mark top = ew_input_hold(rows->input);
    ew_status status = find_header(rows, error);
    size_t last = rows->input->line;
    ew_input_rewind(rows->input, top);
    *recognised = status == EW_OK && has_column(rows, EW_SACCT_ID);
    for (ew_text line; *recognised && status == EW_OK && rows->input->line < last;)
        status = ew_input_line(rows->input, &line, error);
    return status;
}
