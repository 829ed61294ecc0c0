/* Writes a sheet's rows as lines of tab-separated text. */
#include "base/memory.h"
#include "io/readers/xlsx/xlsx.h"

/* Excel stops at column XFD, but openpyxl goes on to ZZZ. */
enum { LAST_ROW = 1 << 20, MOST_COLUMN_LETTERS = 3, LAST_COLUMN = 26 * (26 * 27 + 1) };

/* Of the attribute t, by its first letter; 'f' is "str", a formula's text. */
enum { NUMBER = 'n', SHARED = 's', BOOLEAN = 'b', ERROR = 'e', FORMULA_TEXT = 'f' };

static ew_status fail_at_cell(const ew_xlsx_part *part, const char *message, ew_error *error) {
    const ew_xlsx_rows *rows = part->user;
    char letters[MOST_COLUMN_LETTERS + 1] = "", *first = letters + MOST_COLUMN_LETTERS;
    for (size_t column = rows->column; column > 0; column = (column - 1) / 26)
        *--first = (char)('A' + (column - 1) % 26);
    return EW_FAIL(error, EW_BAD_INPUT, "%s, sheet '%s', cell %s%zu: %s", part->book->name,
                   ew_show(part->book->sheet_name).text, first, rows->row, message);
}

/* Gaps and shared strings let a small file stand for any amount of text, so that is counted too. */
static ew_status make_room(const ew_xlsx_part *part, size_t count, char **room, ew_error *error) {
    ew_xlsx_rows *rows = part->user;
    if (count > rows->text_left)
        return EW_XLSX_FAIL_TOO_LARGE(part->book, error);
    rows->text_left -= count;
    *room = ew_xlsx_extend(&rows->lines, count);
    return *room ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status repeat(const ew_xlsx_part *part, char byte, size_t count, ew_error *error) {
    char *room;
    EW_TRY(make_room(part, count, &room, error));
    memset(room, byte, count);
    return EW_OK;
}

static ew_status write_text(const ew_xlsx_part *part, ew_text text, ew_error *error) {
    const ew_xlsx_rows *rows = part->user;
    size_t quotes = 0;
    for (size_t i = 0; i < text.length; i++)
        quotes += text.start[i] == '"';
    char *room;
    EW_TRY(make_room(part, text.length + (quotes ? quotes + 2 : 0), &room, error));
    /* Filling with quotes first leaves those at both ends, and the doubled ones. */
    memset(room, '"', quotes ? text.length + quotes + 2 : 0);
    room += quotes > 0;
    for (size_t i = 0; i < text.length; i++) {
        *room = text.start[i];
        if (*room == '.' && rows->type == NUMBER)
            *room = rows->decimal;
        room += 1 + (*room == '"');
    }
    return EW_OK;
}

static ew_status write_cell(const ew_xlsx_part *part, ew_text text, ew_error *error) {
    ew_xlsx_rows *rows = part->user;
    size_t before = rows->written_column ? rows->written_column : rows->first;
    rows->cells++;
    rows->last = ew_max(rows->last, rows->column);
    if (rows->surveying) {
        rows->first = ew_min(rows->first, rows->column);
        rows->written_column = rows->column;
        return EW_OK;
    }
    if (rows->column < rows->first)
        return fail_at_cell(part, "it lies to the left of the table; move or clear it", error);
    if (!rows->written_column)
        EW_TRY(repeat(part, '\n', rows->row - 1 - rows->ended_rows, error));
    rows->written_column = rows->column;
    EW_TRY(repeat(part, '\t', rows->column - before, error));
    return write_text(part, text, error);
}

/* A program that computes nothing takes a heading such as =1+1 for a formula. Anywhere else, a
 * formula without a value must not pass for a gap. */
static ew_status write_uncomputed(ew_xlsx_part *part, ew_error *error) {
    ew_xlsx_rows *rows = part->user;
    if (rows->filled_rows > 0)
        return fail_at_cell(part,
                            "its formula was never computed; open the workbook in Excel or "
                            "LibreOffice and save it again",
                            error);
    char heading[512];
    snprintf(heading, sizeof heading, "=%s", ew_show_text(ew_xlsx_part_text(part, 0)).text);
    rows->type = FORMULA_TEXT;
    return write_cell(part, ew_text_of(heading), error);
}

static ew_status end_cell(ew_xlsx_part *part, ew_error *error) {
    ew_xlsx_rows *rows = part->user;
    ew_workbook *book = part->book;
    if (rows->has_formula && part->text.length == rows->formula_length &&
        !(rows->has_value && rows->type == FORMULA_TEXT))
        return write_uncomputed(part, error);
    ew_text text = ew_xlsx_part_text(part, rows->formula_length);
    rows->formulas += rows->has_formula;
    rows->zero_formulas += rows->has_formula && rows->type == NUMBER && ew_text_is(text, "0");
    ew_digits digits;
    if (text.length == 0)
        return EW_OK;
    if (rows->type == NUMBER) {
        text = ew_xlsx_number(book, text, rows->style, &digits);
    } else if (rows->type == SHARED) {
        size_t index = ew_xlsx_index(text);
        if (index >= book->string_count)
            return fail_at_cell(part, "its text is missing, so the file is damaged", error);
        text = ew_text_of(book->strings.start + book->string_starts[index]);
    } else if (rows->type == BOOLEAN) {
        text = ew_text_of(*text.start == '1' || *text.start == 't' ? "TRUE" : "FALSE");
    } else if (rows->type == ERROR) {
        text = ew_text_of("#N/A");
    }
    return text.length ? write_cell(part, text, error) : EW_OK;
}

static ew_status start_cell(ew_xlsx_part *part, const char **attributes, ew_error *error) {
    ew_xlsx_rows *rows = part->user;
    const char *place = ew_xlsx_attribute(attributes, "r");
    const char *type = ew_xlsx_attribute(attributes, "t");
    size_t column = 0;
    for (; ew_is_letter(*place) && column <= LAST_COLUMN; place++)
        column = 26 * column + (size_t)(ew_fold_case(*place) - 'a' + 1);
    column = column ? column : rows->column + 1;
    if (column <= rows->column || column > LAST_COLUMN)
        return ew_xlsx_fail_damaged(part->book, "a cell is out of order or past the last column",
                                    error);
    rows->column = column;
    rows->style = ew_xlsx_index(ew_text_of(ew_xlsx_attribute(attributes, "s")));
    rows->type = (char)(!*type ? NUMBER : strcmp(type, "str") == 0 ? FORMULA_TEXT : *type);
    rows->has_formula = rows->has_value = false;
    part->text.length = rows->formula_length = 0;
    return EW_OK;
}

static ew_status start_row(const ew_xlsx_part *part, const char **attributes, ew_error *error) {
    ew_xlsx_rows *rows = part->user;
    const char *number = ew_xlsx_attribute(attributes, "r");
    size_t row = *number ? ew_xlsx_index(ew_text_of(number)) : rows->row + 1;
    if (row <= rows->row || row > LAST_ROW)
        return ew_xlsx_fail_damaged(part->book, "a row is out of order or past the last", error);
    rows->row = row;
    rows->column = 0;
    rows->row_hidden = ew_xlsx_is_true(ew_xlsx_attribute(attributes, "hidden"));
    return EW_OK;
}

static ew_status end_row(const ew_xlsx_part *part, ew_error *error) {
    ew_xlsx_rows *rows = part->user;
    size_t written = rows->written_column;
    rows->written_column = 0;
    rows->filled_rows += written > 0;
    rows->hidden_rows += written > 0 && rows->row_hidden;
    if (!written || rows->surveying)
        return EW_OK;
    rows->ended_rows = rows->row;
    EW_TRY(repeat(part, '\t', rows->last - written, error));
    return repeat(part, '\n', 1, error);
}

static void note_formula(ew_xlsx_part *part, const char *name, bool starts) {
    ew_xlsx_rows *rows = part->user;
    rows->has_value |= name[0] == 'v' && !name[1];
    if (name[0] != 'f' || name[1] || rows->has_value)
        return;
    rows->has_formula = true;
    part->collecting = starts;
    rows->formula_length = part->text.length;
}

/* Depths tell a row and a cell from their namesakes in drawings and extensions. */
ew_status ew_xlsx_handle_sheet(ew_xlsx_part *part, const char *name, const char **attributes,
                               ew_error *error) {
    enum { DATA = 2, ROW, CELL, IN_CELL };
    ew_xlsx_rows *rows = part->user;
    unsigned depth = part->depth + !attributes;
    if (depth == DATA)
        rows->in_data = attributes && strcmp(name, "sheetData") == 0;
    if (!rows->in_data) {
        part->collecting = false;
        return EW_OK;
    }
    if (depth == ROW)
        return attributes ? start_row(part, attributes, error) : end_row(part, error);
    if (depth == CELL && name[0] == 'c' && !name[1])
        return attributes ? start_cell(part, attributes, error) : end_cell(part, error);
    if (depth == IN_CELL)
        note_formula(part, name, attributes);
    return EW_OK;
}
