/* The parts of the reader for Excel workbooks (ECMA-376). A sheet is turned into lines of
 * tab-separated text as it is unpacked, and the CSV reader takes those, so both follow one set of
 * rules and a line's number is its row's. */
#ifndef EW_IO_READERS_XLSX_H
#define EW_IO_READERS_XLSX_H

#include <expat.h>
#include <stdio.h>
#include <zip.h>

#include "base/arena.h"
#include "io/readers/on_demand.h"
#include "io/readers/reader.h"

#define EW_LIBZIP_SYMBOLS(X)                                                                       \
    X(zip_discard)                                                                                 \
    X(zip_error_code_zip)                                                                          \
    X(zip_error_fini)                                                                              \
    X(zip_error_init)                                                                              \
    X(zip_error_strerror)                                                                          \
    X(zip_fclose)                                                                                  \
    X(zip_file_strerror)                                                                           \
    X(zip_fopen_index)                                                                             \
    X(zip_fread)                                                                                   \
    X(zip_name_locate)                                                                             \
    X(zip_open_from_source)                                                                        \
    X(zip_source_buffer_create)                                                                    \
    X(zip_source_file_create)                                                                      \
    X(zip_source_free)                                                                             \
    X(zip_stat)                                                                                    \
    X(zip_strerror)

/* Bytes that grow. All zero is empty. */
typedef struct ew_xlsx_bytes {
    char *start;
    size_t length, capacity;
} ew_xlsx_bytes;

typedef struct ew_workbook {
    const char *name; /* of the file, for messages */
    struct {
        EW_LIBZIP_SYMBOLS(EW_SYMBOL_POINTER)
    } api;
    zip_t *zip;
    size_t packed_size;
    ew_arena arena; /* holds the names below */
    const char *sheet_name;
    ew_tally other_sheets;
    const char *sheet_part, *strings_part, *styles_part; /* the last two may be NULL */
    bool from_1904;
    bool wants_calculation; /* its writer asks that formulas be computed on opening */
    ew_xlsx_bytes strings;  /* the shared ones, each ended by a NUL */
    size_t *string_starts, string_count, string_capacity;
    ew_xlsx_bytes date_styles; /* for each style, whether it shows a date or a time */
    ew_string_set dates;       /* as they were written out */
    double *date_numbers;      /* what each of those was stored as; NaN if that differed */
    size_t date_capacity;
} ew_workbook;

/* part.c: one XML file of the archive. */

typedef struct ew_xlsx_part ew_xlsx_part;

/* Gets an element's name without its prefix, and its attributes; at its end these are NULL. */
typedef ew_status ew_xlsx_handler(ew_xlsx_part *part, const char *name, const char **attributes,
                                  ew_error *error);

struct ew_xlsx_part {
    ew_workbook *book;
    const char *path;
    ew_xlsx_handler *handle;
    void *user;
    ew_xlsx_bytes text; /* of each <v> and <t> since it was last taken */
    bool collecting;    /* a handler sets this to have any other element's text too */
    bool ended;

    zip_file_t *file;
    XML_Parser parser;
    zip_uint64_t left;
    unsigned depth, phonetic_depth, idle_steps;
    ew_status status;
    ew_error *error;
};

/* Set the first four fields. Close the part even when this fails. */
ew_status ew_xlsx_part_open(ew_xlsx_part *part, ew_error *error);
/* Parses a few more kilobytes. */
ew_status ew_xlsx_part_step(ew_xlsx_part *part, ew_error *error);
void ew_xlsx_part_close(ew_xlsx_part *part);
/* All three, to the part's end. */
ew_status ew_xlsx_part_read(ew_xlsx_part part, ew_error *error);

/* Takes the text so far, from `start` on, with its escapes undone and without control characters.
 * It lasts until the handler returns. */
ew_text ew_xlsx_part_text(ew_xlsx_part *part, size_t start);
/* By its name without a prefix; "" if there is none. */
const char *ew_xlsx_attribute(const char **attributes, const char *name);
bool ew_xlsx_is_true(const char *value);
/* SIZE_MAX unless `text` is up to nine digits. */
size_t ew_xlsx_index(ew_text text);

/* Where `count` more bytes go, with a NUL after them; NULL without memory. */
char *ew_xlsx_extend(ew_xlsx_bytes *bytes, size_t count);
ew_status ew_xlsx_fail_damaged(const ew_workbook *book, const char *cause, ew_error *error);

#define EW_XLSX_FAIL_TOO_LARGE(book, error)                                                        \
    EW_FAIL((error), EW_BAD_INPUT,                                                                 \
            "%s unpacks to hundreds of times its size, as a zip bomb does; if it is a real "       \
            "table, save the sheet as CSV",                                                        \
            (book)->name)

/* book.c: finds the sheet, by name or number, or for NULL the first that is shown. */
ew_status ew_xlsx_find_sheet(ew_workbook *book, const char *wanted, ew_error *error);

/* values.c */
ew_status ew_xlsx_read_strings(ew_workbook *book, ew_error *error);
ew_status ew_xlsx_read_styles(ew_workbook *book, ew_error *error);
/* A number as the sheet means it: a date, or its shortest form. May be written into `digits`. */
ew_text ew_xlsx_number(ew_workbook *book, ew_text stored, size_t style, ew_digits *digits);
/* Gives the few dates in a column of plain numbers their numbers back. */
ew_status ew_xlsx_undo_stray_dates(const ew_workbook *book, ew_sheet *sheet, ew_error *error);

/* rows.c: the handler of a sheet, whose `user` is this. Columns count from 1. */
typedef struct ew_xlsx_rows {
    size_t first, last; /* the columns that lines span */
    bool surveying;     /* only widen those, and write nothing */
    char decimal;
    ew_xlsx_bytes lines; /* for the caller to take */
    size_t text_left;    /* bytes that may yet be written */
    size_t cells, filled_rows, hidden_rows, formulas, zero_formulas;

    bool in_data, row_hidden, has_formula, has_value;
    size_t row, column, ended_rows, written_column, style;
    size_t formula_length; /* of the cell's text, which its value follows */
    char type;
} ew_xlsx_rows;

ew_xlsx_handler ew_xlsx_handle_sheet;

#endif
