/* Excel workbooks. */
#include "io/readers/xlsx/xlsx.h"

#include <stdlib.h>

#include "base/memory.h"
#include "io/delimited/top_rows.h"

/* The top of a sheet tells which columns the table spans; its own <dimension> is often wrong. */
enum { SURVEYED_CELLS = 1 << 17, MOST_TEXT_A_BYTE = 1000, ALWAYS_WRITTEN = 1 << 25 };

typedef struct sheet_text {
    ew_xlsx_part part;
    ew_xlsx_rows rows;
    size_t taken; /* of its lines */
} sheet_text;

static bool is_zip(ew_text start) {
    return start.length >= 4 && memcmp(start.start, "PK\x03\x04", 4) == 0;
}

/* A zip's index is at its end, so a pipe is read whole first. */
static ew_status open_archive(ew_input *input, const char *path, ew_workbook *book,
                              ew_error *error) {
    bool in_place = input->plain_size > 0 && strcmp(path, "-") != 0;
    ew_text bytes;
    EW_TRY(ew_input_peek(input, in_place ? 4 : SIZE_MAX, &bytes, error));
    if (!is_zip(bytes))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s is no Excel workbook; if it is text, give --format csv", book->name);
    static const char *const names[] = {EW_LIBZIP_SYMBOLS(EW_SYMBOL_NAME) NULL};
    EW_TRY(ew_load_for_input(input, "libzip", EW_LIBZIP_SONAME, names, &book->api, error));
    book->packed_size = in_place ? input->plain_size : bytes.length;
    zip_error_t fault;
    book->api.zip_error_init(&fault);
    zip_source_t *source =
        in_place ? book->api.zip_source_file_create(path, 0, -1, &fault)
                 : book->api.zip_source_buffer_create(bytes.start, bytes.length, 0, &fault);
    book->zip = source ? book->api.zip_open_from_source(source, ZIP_RDONLY, &fault) : NULL;
    ew_status status = EW_OK;
    if (!book->zip) {
        book->api.zip_source_free(source);
        int code = book->api.zip_error_code_zip(&fault);
        status =
            code == ZIP_ER_MEMORY
                ? EW_FAIL_MEMORY(error)
                : ew_xlsx_fail_damaged(book,
                                       code == ZIP_ER_NOZIP ? "its zip archive is truncated"
                                                            : book->api.zip_error_strerror(&fault),
                                       error);
    }
    book->api.zip_error_fini(&fault);
    return status;
}

static ew_status survey(ew_workbook *book, ew_xlsx_rows *top, ew_error *error) {
    *top = (ew_xlsx_rows){.first = SIZE_MAX, .surveying = true};
    ew_xlsx_part part = {book, book->sheet_part, ew_xlsx_handle_sheet, .user = top};
    ew_status status = ew_xlsx_part_open(&part, error);
    while (status == EW_OK && !part.ended && top->filled_rows < EW_TOP_LINES &&
           top->cells < SURVEYED_CELLS)
        status = ew_xlsx_part_step(&part, error);
    ew_xlsx_part_close(&part);
    if (status == EW_OK && top->cells == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "%s: the sheet '%s' is empty", book->name,
                       ew_show(book->sheet_name).text);
    return status;
}

static ew_status pull_lines(void *source, char *bytes, size_t *count, ew_error *error) {
    sheet_text *text = source;
    ew_xlsx_bytes *lines = &text->rows.lines;
    size_t room = *count;
    for (*count = 0; *count < room;) {
        size_t length = ew_min(room - *count, lines->length - text->taken);
        if (length > 0) {
            memcpy(bytes + *count, lines->start + text->taken, length);
            text->taken += length;
            *count += length;
        } else if (text->part.ended) {
            break;
        } else {
            lines->length = text->taken = 0;
            EW_TRY(ew_xlsx_part_step(&text->part, error));
        }
    }
    return EW_OK;
}

static ew_status read_lines(sheet_text *text, const ew_input *file, ew_sheet *sheet,
                            ew_error *error) {
    const ew_read_request *request = sheet->request;
    ew_read_request with_tabs = *request;
    with_tabs.separator = '\t';
    ew_input lines = {.name = file->name, .pull = pull_lines, .source = text};
    sheet->request = &with_tabs;
    ew_status status = ew_csv_reader.read(&lines, "", sheet, error);
    sheet->request = request;
    ew_input_close(&lines);
    return status;
}

static ew_status describe(const ew_workbook *book, const ew_xlsx_rows *rows, ew_sheet *sheet,
                          ew_error *error) {
    ew_shown name = ew_show(book->sheet_name);
    /* XlsxWriter, and so pandas, store 0 for every formula and leave the rest to Excel. */
    if (book->wants_calculation && rows->formulas > 0 && rows->zero_formulas == rows->formulas)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: the formulas of sheet '%s' were never computed, and all hold 0; open "
                       "the workbook in Excel, or recalculate it in LibreOffice, and save it again",
                       book->name, name.text);
    snprintf(sheet->format, sizeof sheet->format, "sheet '%.64s'%s", name.text,
             sheet->headless ? ", no header" : "");
    if (rows->hidden_rows)
        ew_note(sheet->notes, "Read %zu hidden or filtered row%s of %s like the others.",
                rows->hidden_rows, ew_plural(rows->hidden_rows), book->name);
    return EW_OK;
}

static ew_status read_cells(ew_workbook *book, const ew_input *input, ew_sheet *sheet,
                            ew_error *error) {
    ew_xlsx_rows top;
    EW_TRY(survey(book, &top, error));
    sheet_text text = {
        .part = {book, book->sheet_part, ew_xlsx_handle_sheet, .user = &text.rows},
        .rows = {.first = top.first,
                 .last = top.last,
                 .decimal = sheet->request->decimal == ',' ? ',' : '.',
                 .text_left = ALWAYS_WRITTEN + MOST_TEXT_A_BYTE * book->packed_size}};
    ew_status status = ew_xlsx_part_open(&text.part, error);
    if (status == EW_OK)
        status = read_lines(&text, input, sheet, error);
    ew_xlsx_part_close(&text.part);
    free(text.rows.lines.start);
    if (status == EW_OK)
        status = ew_xlsx_undo_stray_dates(book, sheet, error);
    return status == EW_OK ? describe(book, &text.rows, sheet, error) : status;
}

/* The first sheet is often a cover, so a failure there says that there are others. */
static ew_status point_to_others(const ew_workbook *book, ew_status status, ew_sheet *sheet,
                                 ew_error *error) {
    const ew_read_options *options = &sheet->request->options;
    if (options->sheet || sheet->request->for_labels || !book->other_sheets.count)
        return status;
    if (status == EW_OK && options->target && !options->labels && !options->without_target &&
        ew_header_find(&sheet->header, options->target) == EW_NONE)
        status = EW_FAIL(error, EW_BAD_INPUT, "%s, --target: sheet '%s' has no column named '%s'",
                         book->name, ew_show(book->sheet_name).text, ew_show(options->target).text);
    ew_listing others = ew_tally_list(&book->other_sheets);
    if (status == EW_OK)
        ew_note(sheet->notes, "%s has other sheets, which --sheet reads: %s.", book->name,
                others.text);
    if (status != EW_BAD_INPUT || !error || strlen(error->message) > sizeof error->message / 2)
        return status;
    ew_error cause = *error;
    return EW_FAIL(error, status, "%s (--sheet reads another sheet: %s)", cause.message,
                   others.text);
}

static ew_status read_book(ew_workbook *book, ew_input *input, const char *path, ew_sheet *sheet,
                           ew_error *error) {
    EW_TRY(open_archive(input, path, book, error));
    EW_TRY(ew_xlsx_find_sheet(book, sheet->request->options.sheet, error));
    EW_TRY(ew_xlsx_read_strings(book, error));
    EW_TRY(ew_xlsx_read_styles(book, error));
    return point_to_others(book, read_cells(book, input, sheet, error), sheet, error);
}

static ew_status read_xlsx(ew_input *input, const char *path, ew_sheet *sheet, ew_error *error) {
    ew_workbook book = {.name = input->name.text};
    ew_status status = read_book(&book, input, path, sheet, error);
    if (book.zip)
        book.api.zip_discard(book.zip);
    ew_arena_free(&book.arena);
    free(book.strings.start);
    free(book.string_starts);
    free(book.date_styles.start);
    ew_string_set_free(&book.dates);
    free(book.date_numbers);
    return status;
}

const ew_reader ew_xlsx_reader = {.name = "xlsx",
                                  .extensions = " xlsx xlsm ",
                                  .can_transpose = true,
                                  .recognises = is_zip,
                                  .read = read_xlsx};
