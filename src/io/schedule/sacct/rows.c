#include "io/schedule/sacct/rows.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "io/schedule/sacct/values.h"

/* A command line may be a whole script, but a row that never fits must not take in the file. */
enum { MOST_PIECES = 2048, MOST_LINES = 2000 };
static const double EARLIEST_DATE = 1e9;

static bool may_stretch(const ew_sacct_rows *rows, size_t column) {
    ew_sacct_type type = rows->types[column];
    return type == EW_SACCT_FREE ||
           (strcmp(rows->delimiter, ",") == 0 && (type >= EW_SACCT_TRES || type == EW_SACCT_ID));
}

/* The text before the next delimiter. After the last, `rest` has no start. */
static ew_text take_piece(const ew_sacct_rows *rows, ew_text *rest) {
    size_t size = strlen(rows->delimiter);
    const char *end = memmem(rest->start, rest->length, rows->delimiter, size);
    ew_text piece = {rest->start, end ? (size_t)(end - rest->start) : rest->length};
    *rest = end ? ew_text_after(*rest, piece.length + size) : (ew_text){0};
    return piece;
}

static bool split(ew_sacct_rows *rows, ew_text rest) {
    rows->piece_count = 0;
    while (rest.start) {
        if (!EW_RESERVE(rows->pieces, rows->piece_capacity, rows->piece_count + 1))
            return false;
        /* The last piece keeps any delimiters that are left. */
        bool last = rows->piece_count == MOST_PIECES;
        rows->pieces[rows->piece_count++] = last ? rest : take_piece(rows, &rest);
        rest.start = last ? NULL : rest.start;
    }
    return true;
}

/* Gives each column from this one on its cell, with `used` of the surplus pieces gone already. Of
 * two ways that fit, it takes the one with the surplus further right, but a list of resources takes
 * all that it can. `dead_ends` has a flag for each column and each count. With `filled`, that list
 * may not be empty. */
/* NOLINTNEXTLINE(misc-no-recursion): it is as deep as there are columns. */
static bool align(ew_sacct_rows *rows, size_t column, size_t used, bool filled, bool *dead_ends) {
    size_t surplus = rows->piece_count - rows->width;
    if (column == rows->width)
        return used == surplus;
    bool *dead_end = dead_ends ? &dead_ends[column * (surplus + 1) + used] : NULL;
    if (dead_end && *dead_end)
        return false;
    const ew_text *first = &rows->pieces[column + used];
    bool of_resources = rows->types[column] == EW_SACCT_TRES;
    size_t most = may_stretch(rows, column) ? surplus - used : 0;
    for (size_t i = 0; i <= most; i++) {
        size_t more = of_resources ? most - i : i;
        const char *end = first[more].start + first[more].length;
        rows->cells[column] = ew_text_trim((ew_text){first->start, (size_t)(end - first->start)});
        if (ew_sacct_fits(rows->types[column], rows->cells[column]) &&
            !(filled && of_resources && !rows->cells[column].length) &&
            align(rows, column + 1, used + more, filled, dead_ends))
            return true;
    }
    if (dead_end)
        *dead_end = true;
    return false;
}

static bool cells_fit(const ew_sacct_rows *rows) {
    for (size_t i = 0; i < rows->width; i++)
        if (!ew_sacct_fits(rows->types[i], rows->cells[i]))
            return false;
    return true;
}

/* A spreadsheet that saved the output again has quoted it. If so, this fills the cells. */
static ew_status try_quotes(ew_sacct_rows *rows, ew_text text, bool *quoted, ew_error *error) {
    *quoted = false;
    if (rows->delimiter[1] || (*rows->delimiter == '|' && *rows->header != '"') ||
        !memchr(text.start, '"', text.length))
        return EW_OK;
    EW_TRY(ew_fields_split(&rows->quoted, text, *rows->delimiter, NULL, error));
    if (rows->quoted.count != rows->width || rows->quoted.open_quote)
        return EW_OK;
    for (size_t i = 0; i < rows->width; i++)
        rows->cells[i] = ew_fields_text(&rows->quoted, i);
    *quoted = true;
    return EW_OK;
}

static ew_status cut(ew_sacct_rows *rows, ew_text text, bool *fits, ew_error *error) {
    EW_TRY(try_quotes(rows, text, fits, error));
    *fits = *fits && cells_fit(rows);
    if (*fits)
        return EW_OK;
    if (!split(rows, text))
        return EW_FAIL_MEMORY(error);
    if (rows->piece_count < rows->width)
        return EW_OK;
    size_t surplus = rows->piece_count - rows->width;
    size_t flags = rows->width * (surplus + 1);
    bool *dead_ends = surplus ? calloc(2 * flags, sizeof *dead_ends) : NULL;
    if (surplus && !dead_ends)
        return EW_FAIL_MEMORY(error);
    *fits = (surplus && align(rows, 0, 0, true, dead_ends + flags)) ||
            align(rows, 0, 0, false, dead_ends);
    free(dead_ends);
    return EW_OK;
}

static bool is_job_id(ew_text cell) {
    return ew_sacct_fits(EW_SACCT_ID, cell) && ew_is_digit(*cell.start);
}

/* Whether the line starts as a row does, up to the job's id. */
static bool starts_row(const ew_sacct_rows *rows, ew_text line) {
    bool has_id = false;
    for (size_t i = 0; i < rows->width && line.start && rows->types[i] != EW_SACCT_FREE && !has_id;
         i++) {
        ew_text cell = ew_text_trim(take_piece(rows, &line));
        if (!ew_sacct_fits(rows->types[i], cell))
            return false;
        has_id = rows->types[i] == EW_SACCT_ID && is_job_id(cell) && line.start;
    }
    return has_id;
}

static ew_status append(ew_sacct_rows *rows, ew_text line, ew_error *error) {
    if (!EW_RESERVE(rows->text, rows->capacity, rows->length + line.length + 2))
        return EW_FAIL_MEMORY(error);
    if (rows->length)
        rows->text[rows->length++] = ' ';
    memcpy(rows->text + rows->length, line.start, line.length);
    rows->text[rows->length += line.length] = '\0';
    return EW_OK;
}

static ew_status refuse_cells(const ew_sacct_rows *rows, ew_error *error) {
    size_t column = 0;
    while (column + 1 < rows->width && ew_sacct_fits(rows->types[column], rows->cells[column]))
        column++;
    return EW_FAIL(error, EW_BAD_INPUT, "%s, line %zu: %s is '%s', which is not %s",
                   rows->input->name.text, rows->line, ew_show(rows->names[column]).text,
                   ew_show_text(rows->cells[column]).text,
                   ew_sacct_expectation(rows->types[column]));
}

static ew_status refuse_row(ew_sacct_rows *rows, ew_error *error) {
    const ew_text text = {rows->text, rows->length};
    bool quoted;
    EW_TRY(try_quotes(rows, text, &quoted, error));
    if (quoted)
        return refuse_cells(rows, error);
    if (!split(rows, text))
        return EW_FAIL_MEMORY(error);
    if (rows->piece_count != rows->width)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s, line %zu: %zu cells do not fit the header's %zu columns; is the file "
                       "cut short or edited?",
                       rows->input->name.text, rows->line, rows->piece_count, rows->width);
    for (size_t i = 0; i < rows->width; i++)
        rows->cells[i] = ew_text_trim(rows->pieces[i]);
    return refuse_cells(rows, error);
}

/* sacct ends a value that is too wide for its column with a plus. */
static ew_status cut_fixed(ew_sacct_rows *rows, ew_text line, ew_error *error) {
    bool of_step = false;
    for (size_t i = 0; i < rows->width; i++) {
        ew_text cell = rows->cells[i] =
            ew_text_trim(ew_sacct_span(line, i ? rows->ends[i - 1] : 0, rows->ends[i]));
        of_step |= rows->types[i] == EW_SACCT_ID && memchr(cell.start, '.', cell.length);
        if (!of_step && cell.length && cell.start[cell.length - 1] == '+' &&
            rows->types[i] != EW_SACCT_WORD && rows->types[i] != EW_SACCT_FREE &&
            strcmp(rows->names[i], "Partition") != 0)
            return EW_FAIL_LINE(rows->input, error,
                                "%s is cut short, as '%s'; run sacct with --parsable2",
                                ew_show(rows->names[i]).text, ew_show_text(cell).text);
    }
    return of_step || cells_fit(rows) ? EW_OK : refuse_cells(rows, error);
}

/* Blank lines, comments, and the headers of outputs that were joined end to end. */
static bool is_no_row(const ew_sacct_rows *rows, ew_text line) {
    size_t at = 0;
    while (at < line.length &&
           (strchr(" \t-", line.start[at]) || strchr(rows->delimiter, line.start[at])))
        at++;
    return at == line.length || (*line.start == '#' && rows->types[0] != EW_SACCT_FREE) ||
           ew_text_is(line, rows->header);
}

static bool ends_in_free_text(const ew_sacct_rows *rows) {
    return rows->types[rows->width - 1] == EW_SACCT_FREE ||
           (rows->width > 1 && rows->types[rows->width - 1] == EW_SACCT_NOTHING &&
            rows->types[rows->width - 2] == EW_SACCT_FREE);
}

/* The place of the first column of that type, or the width. */
static size_t first_of(const ew_sacct_rows *rows, ew_sacct_type type) {
    size_t column = 0;
    while (column < rows->width && rows->types[column] != type)
        column++;
    return column;
}

/* Whether a line that fits no row can be mere text, and no damaged row. Where text comes before the
 * id, any number may be an id. */
static bool may_be_text(const ew_sacct_rows *rows, ew_text line) {
    bool id_is_hidden = first_of(rows, EW_SACCT_FREE) < first_of(rows, EW_SACCT_ID);
    bool is_text = !starts_row(rows, line);
    for (bool first = true; line.start && is_text; first = false) {
        ew_text piece = ew_text_trim(take_piece(rows, &line));
        is_text = !(ew_sacct_moment(piece) > EARLIEST_DATE) &&
                  !(id_is_hidden && !first && is_job_id(piece));
    }
    return is_text;
}

/* The lines since the last row, which are joined in `rows->text`. */
typedef struct fragment {
    bool follows_row;
    bool may_be_text;
    bool starts_row;
} fragment;

/* Text at the end of the last row, or at the start of the next, is of no use. */
static bool can_drop(const ew_sacct_rows *rows, fragment own, bool row_follows) {
    return !rows->length || (own.may_be_text && ((own.follows_row && ends_in_free_text(rows)) ||
                                                 (row_follows && rows->types[0] == EW_SACCT_FREE)));
}

static ew_status take_line(ew_sacct_rows *rows, fragment *own, ew_text line, bool *fits,
                           ew_error *error) {
    EW_TRY(cut(rows, line, fits, error));
    bool is_first =
        !rows->length || starts_row(rows, line) ||
        (*fits && (!own->starts_row || is_job_id(rows->cells[first_of(rows, EW_SACCT_ID)])));
    if (is_first) {
        if (!can_drop(rows, *own, true))
            return refuse_row(rows, error);
        rows->line = rows->input->line;
        rows->length = 0;
        if (*fits)
            return EW_OK;
        *own = (fragment){own->follows_row, true, starts_row(rows, line)};
    }
    own->may_be_text &= may_be_text(rows, line);
    EW_TRY(append(rows, line, error));
    if (!is_first)
        EW_TRY(cut(rows, (ew_text){rows->text, rows->length}, fits, error));
    if (*fits)
        return EW_OK;
    /* Before a row that starts with its id, text can go at once; a script may have many lines. */
    if (can_drop(rows, *own, true) && first_of(rows, EW_SACCT_ID) < first_of(rows, EW_SACCT_FREE))
        rows->length = 0;
    else if (first_of(rows, EW_SACCT_FREE) == rows->width ||
             rows->input->line > rows->line + MOST_LINES)
        return refuse_row(rows, error);
    return EW_OK;
}

ew_status ew_sacct_rows_next(ew_sacct_rows *rows, bool *found, ew_error *error) {
    fragment own = {.follows_row = rows->line > 0};
    rows->length = 0;
    for (*found = false; !*found;) {
        ew_text line;
        EW_TRY(ew_input_line(rows->input, &line, error));
        if (!line.start)
            return can_drop(rows, own, false) ? EW_OK : refuse_row(rows, error);
        if (rows->length ? ew_text_is(line, rows->header) : is_no_row(rows, line))
            continue;
        if (*rows->delimiter) {
            EW_TRY(take_line(rows, &own, line, found, error));
        } else {
            rows->line = rows->input->line;
            *found = true;
            return cut_fixed(rows, line, error);
        }
    }
    return EW_OK;
}

void ew_sacct_rows_free(ew_sacct_rows *rows) {
    free(rows->header);
    free(rows->text);
    free(rows->pieces);
    ew_fields_free(&rows->quoted);
}
