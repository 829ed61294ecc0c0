/* What a cell's stored value means: a shared string, a date, or a number. */
#include <math.h>
#include <time.h>

#include "base/array.h"
#include "io/readers/xlsx/xlsx.h"

enum { FORMAT_IDS = 1 << 16, SECONDS_A_DAY = 86400 };
/* Serial numbers of days. Excel counts a 29 February 1900 that never was. */
enum { FALSE_LEAP_DAY = 60, DAY_1904 = 1462, DAY_1970 = 25569, DAY_10000 = 2958466 };

static ew_status on_string(ew_xlsx_part *part, const char *name, const char **attributes,
                           ew_error *error) {
    ew_workbook *book = part->book;
    if (attributes || strcmp(name, "si") != 0)
        return EW_OK;
    ew_text text = ew_xlsx_part_text(part, 0);
    char *copy = ew_xlsx_extend(&book->strings, text.length + 1);
    if (!copy || !EW_RESERVE(book->string_starts, book->string_capacity, book->string_count + 1))
        return EW_FAIL_MEMORY(error);
    memcpy(copy, text.start, text.length);
    copy[text.length] = '\0';
    book->string_starts[book->string_count++] = (size_t)(copy - book->strings.start);
    return EW_OK;
}

ew_status ew_xlsx_read_strings(ew_workbook *book, ew_error *error) {
    /* Some writers name this part without storing it. A cell that needs it says so. */
    if (!book->strings_part ||
        book->api.zip_name_locate(book->zip, book->strings_part, ZIP_FL_NOCASE) < 0)
        return EW_OK;
    return ew_xlsx_part_read((ew_xlsx_part){book, book->strings_part, .handle = on_string}, error);
}

/* ECMA-376 part 1, 18.8.30; 27 to 36 and 50 to 58 are East Asian, 71 to 81 Thai. */
static bool is_built_in_date(size_t id) {
    return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) ||
           (id >= 50 && id <= 58) || (id >= 71 && id <= 81);
}

/* By the code's first placeholder. Quotes, escapes and brackets such as [Red] hold none. */
static bool shows_date(const char *code) {
    for (; *code; code++) {
        if (*code == '[' && code[1] && strchr("hms", ew_fold_case(code[1])) &&
            (code[2] == ']' || code[2] == code[1]))
            return true;
        if (*code == '"' || *code == '[')
            code = strchr(code + 1, *code == '"' ? '"' : ']');
        else if (strchr("\\_*", *code))
            code++;
        else if (strchr("0#?@gdmyhs", ew_fold_case(*code)))
            return !strchr("0#?@", *code) && !ew_text_starts_like(ew_text_of(code), "general");
        if (!code || !*code)
            break;
    }
    return false;
}

typedef struct style_reading {
    bool *is_date; /* for each format's id */
    bool in_formats, in_styles;
} style_reading;

static ew_status on_style(ew_xlsx_part *part, const char *name, const char **attributes,
                          ew_error *error) {
    style_reading *reading = part->user;
    if (strcmp(name, "numFmts") == 0)
        reading->in_formats = attributes;
    if (strcmp(name, "cellXfs") == 0)
        reading->in_styles = attributes;
    if (!attributes)
        return EW_OK;
    size_t id = ew_xlsx_index(ew_text_of(ew_xlsx_attribute(attributes, "numFmtId")));
    if (reading->in_formats && strcmp(name, "numFmt") == 0 && id < FORMAT_IDS)
        reading->is_date[id] = shows_date(ew_xlsx_attribute(attributes, "formatCode"));
    if (!reading->in_styles || strcmp(name, "xf") != 0)
        return EW_OK;
    char *style = ew_xlsx_extend(&part->book->date_styles, 1);
    if (!style)
        return EW_FAIL_MEMORY(error);
    *style = (char)(id < FORMAT_IDS && reading->is_date[id]);
    return EW_OK;
}

ew_status ew_xlsx_read_styles(ew_workbook *book, ew_error *error) {
    if (!book->styles_part)
        return EW_OK;
    style_reading reading = {.is_date = ew_arena_allocate(&book->arena, FORMAT_IDS, sizeof(bool))};
    if (!reading.is_date)
        return EW_FAIL_MEMORY(error);
    for (size_t id = 0; id < FORMAT_IDS; id++)
        reading.is_date[id] = is_built_in_date(id);
    return ew_xlsx_part_read((ew_xlsx_part){book, book->styles_part, on_style, .user = &reading},
                             error);
}

static ew_digits write_date(const ew_workbook *book, double days) {
    long long seconds = llround(days * SECONDS_A_DAY);
    const char *form = seconds < SECONDS_A_DAY        ? "%H:%M:%S"
                       : seconds % SECONDS_A_DAY == 0 ? "%Y-%m-%d"
                                                      : "%Y-%m-%d %H:%M:%S";
    long long shift = book->from_1904 ? DAY_1904 : days < FALSE_LEAP_DAY;
    time_t moment = (time_t)(seconds + (shift - DAY_1970) * SECONDS_A_DAY);
    struct tm parts;
    ew_digits date = {""};
    if (gmtime_r(&moment, &parts))
        strftime(date.text, sizeof date.text, form, &parts);
    return date;
}

/* 5.1 is stored as 5.0999999999999996, 3 as 3.0 and 0.001 as 1E-3. As a value that makes no
 * difference, but as a column's or a class's name it does. */
static bool may_be_shorter(ew_text number) {
    return memchr(number.start, 'E', number.length) ||
           (number.length > 2 && memcmp(number.start + number.length - 2, ".0", 2) == 0) ||
           (number.length > 16 && memchr(number.start, '.', number.length) &&
            (memmem(number.start, number.length, "00000", 5) ||
             memmem(number.start, number.length, "99999", 5)));
}

/* Without memory a date is not remembered, and so is refused if it strays. */
static void remember_date(ew_workbook *book, const char *date, double value) {
    size_t known = book->dates.count;
    if (!EW_RESERVE(book->date_numbers, book->date_capacity, known + 1))
        return;
    uint32_t index = ew_string_set_add(&book->dates, ew_text_of(date));
    if (index != EW_NONE)
        book->date_numbers[index] =
            index == known || book->date_numbers[index] == value ? value : NAN;
}

ew_text ew_xlsx_number(ew_workbook *book, ew_text stored, size_t style, ew_digits *digits) {
    bool is_date = style < book->date_styles.length && book->date_styles.start[style];
    double value = is_date || may_be_shorter(stored) ? ew_number_parse(stored, '.') : NAN;
    if (!isfinite(value))
        return stored;
    is_date &= value >= 0 && value < DAY_10000;
    *digits = is_date ? write_date(book, value) : ew_format_double(value);
    if (is_date)
        remember_date(book, digits->text, value);
    return ew_text_of(digits->text);
}

static double number_of_date(const ew_workbook *book, const ew_sheet *sheet, ew_cell cell) {
    if (!ew_cell_is_text(cell))
        return NAN;
    const char *text = ew_string_set_at(&sheet->texts, ew_cell_text_index(cell));
    uint32_t index = ew_string_set_find(&book->dates, ew_text_of(text));
    return index == EW_NONE ? NAN : book->date_numbers[index];
}

ew_status ew_xlsx_undo_stray_dates(const ew_workbook *book, ew_sheet *sheet, ew_error *error) {
    ew_tally columns = {0};
    for (size_t column = 0; book->dates.count > 0 && column < sheet->header.count; column++) {
        ew_cell *cells = sheet->cells + column * sheet->rows;
        size_t dates = 0, numbers = 0;
        for (size_t row = 0; row < sheet->rows; row++) {
            dates += !isnan(number_of_date(book, sheet, cells[row]));
            numbers += !isnan(ew_sheet_value(sheet, cells[row]));
        }
        if (dates == 0 || dates >= numbers)
            continue;
        ew_tally_add(&columns, ew_header_name(&sheet->header, column));
        for (size_t row = 0; row < sheet->rows; row++) {
            double value = number_of_date(book, sheet, cells[row]);
            if (!isnan(value))
                EW_TRY(
                    ew_sheet_number_cell(sheet, value, sheet->flags[column], &cells[row], error));
        }
    }
    ew_note_tally(sheet->notes, "Read as numbers, though some cells are shown as dates", &columns);
    return EW_OK;
}
