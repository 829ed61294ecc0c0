/* CSV, TSV and tables set out with spaces. */
#include "io/readers/csv.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"

/* Cells under an empty name, which must be empty too. No option sets this bit before the end. */
enum { NAMELESS = EW_KEPT, NAME_CELLS = 3 };

typedef struct csv_reading {
    ew_input *input;
    ew_sheet *sheet;
    ew_layout layout;
    ew_fields fields, spare;
    bool *named;           /* NULL, or for each column whether a sample sheet names it */
    unsigned char *blanks; /* for each column: the further lines of names that leave it blank */
    ew_tally skipped;      /* the numbers of further lines of names or units */
    size_t header_width;   /* with its empty cells at the end */
    size_t comments;
} csv_reading;

static ew_status add_named(ew_sheet *sheet, const char *name, ew_error *error) {
    unsigned flags = ew_name_suggests_identifier(name) ? EW_EXACT : 0;
    if (!*name && sheet->header.count > 0)
        flags = NAMELESS;
    else if (ew_name_is_index(name))
        flags = EW_ROW_NAMES | EW_EXACT;
    name = !*name && flags != NAMELESS ? "row names" : name;
    return ew_sheet_add_column(sheet, ew_text_of(name), flags, error);
}

/* A merged cell has its name in the first of its columns. */
static ew_status join_levels(csv_reading *reading, ew_error *error) {
    const ew_fields *upper = &reading->fields, *lower = &reading->spare;
    size_t uppers = ew_fields_filled(upper), lowers = ew_fields_filled(lower);
    const char *above = "";
    for (size_t i = 0; i < uppers || i < lowers; i++) {
        bool has_upper = i < uppers && !ew_fields_is_blank(upper, i);
        const char *below = i < lowers ? ew_fields_at(lower, i) : "";
        above = has_upper ? ew_fields_at(upper, i) : *below ? above : "";
        char *name;
        if (asprintf(&name, "%s%s%s", above, *above && *below ? " " : "", below) < 0)
            return EW_FAIL_MEMORY(error);
        ew_status status = add_named(reading->sheet, name, error);
        free(name);
        EW_TRY(status);
    }
    return EW_OK;
}

static ew_status name_columns(csv_reading *reading, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    const ew_fields *names = &reading->fields;
    if (reading->layout.header_is_short)
        EW_TRY(ew_sheet_add_column(sheet, ew_text_of("row names"),
                                   EW_ROW_NAMES | EW_UNHEADED | EW_EXACT, error));
    reading->header_width = names->count + reading->layout.header_is_short;
    if (reading->layout.second_line)
        return join_levels(reading, error);
    size_t filled = ew_fields_filled(names), spares = ew_fields_filled(&reading->spare);
    for (size_t i = 0; i < filled || i < spares; i++)
        EW_TRY(add_named(sheet,
                         i < filled && !ew_fields_is_blank(names, i) ? ew_fields_at(names, i)
                         : i < spares ? ew_fields_at(&reading->spare, i)
                                      : "",
                         error));
    return EW_OK;
}

static ew_status read_header(csv_reading *reading, ew_error *error) {
    const ew_layout *layout = &reading->layout;
    ew_sheet *sheet = reading->sheet;
    ew_input *input = reading->input;
    sheet->line = layout->header_line;
    EW_TRY(ew_layout_split_line(layout, input, layout->header_line, &reading->fields, error));
    size_t other = layout->second_line ? layout->second_line : layout->spare_line;
    EW_TRY(ew_layout_split_line(layout, input, other, &reading->spare, error));
    EW_TRY(name_columns(reading, error));
    if (sheet->header.count == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "%s, line %zu: the header names no columns",
                       input->name.text, layout->header_line);
    if (layout->annotation_columns || !sheet->request->sample_id_count)
        return EW_OK;
    EW_TRY(ew_layout_split_line(layout, input, layout->data_line, &reading->fields, error));
    return ew_find_named_samples(sheet, &reading->fields, &reading->named, error);
}

static ew_status read_top(csv_reading *reading, ew_error *error) {
    const ew_layout *layout = &reading->layout;
    ew_sheet *sheet = reading->sheet;
    EW_TRY(layout->header_line ? read_header(reading, error)
                               : ew_sheet_add_unnamed(sheet, layout->width, error));
    sheet->flipped =
        sheet->request->options.transpose || reading->named || layout->annotation_columns;
    if (sheet->flipped)
        return EW_OK;
    if (!ew_header_number_repeats(&sheet->header))
        return EW_FAIL_MEMORY(error);
    ew_sheet_flag_columns(sheet);
    return EW_OK;
}

/* Only a line of ids counts, whose cells mostly differ as units do not. False without memory. */
static bool count_blanks(csv_reading *reading) {
    const ew_fields *fields = &reading->fields;
    size_t columns = reading->sheet->header.count;
    ew_string_set ids = {0};
    bool done = true;
    for (size_t i = 1; done && i < fields->count; i++)
        done = ew_string_set_add(&ids, ew_fields_text(fields, i)) != EW_NONE;
    for (size_t i = 1; 3 * ids.count >= 2 * columns && i < columns; i++)
        reading->blanks[i] +=
            reading->blanks[i] < 2 && (i >= fields->count || ew_fields_is_blank(fields, i));
    ew_string_set_free(&ids);
    return done;
}

/* The lines above the data. With a feature a row, words that differ are a feature, or the target.
 */
static ew_status pass_top_line(csv_reading *reading, ew_text line, bool *is_row, ew_error *error) {
    const ew_layout *layout = &reading->layout;
    const ew_fields *fields = &reading->fields;
    size_t number = reading->input->line;
    *is_row = false;
    if (number < layout->first_line || line.start[0] == '#' || layout->annotation_columns)
        return EW_OK;
    if (number == layout->header_line ||
        number == layout->second_line) /* whose names may run over several lines */
        return ew_fields_split(&reading->fields, line, layout->separator, reading->input, error);
    EW_TRY(ew_fields_split(&reading->fields, line, layout->separator, NULL, error));
    size_t filled = ew_fields_filled(fields);
    for (size_t i = 2; reading->sheet->flipped && i < filled && !ew_fields_is_blank(fields, 0); i++)
        *is_row |= !ew_fields_is_blank(fields, i) &&
                   strcmp(ew_fields_at(fields, i), ew_fields_at(fields, filled - 1)) != 0;
    if (!count_blanks(reading))
        return EW_FAIL_MEMORY(error);
    char name[64];
    snprintf(name, sizeof name, "%zu", number);
    if (!*is_row && filled > 0)
        ew_tally_add(&reading->skipped, name);
    return EW_OK;
}

/* Delimits the cell at `cursor` and returns its end, or NULL if that takes the full CSV rules. */
static const char *scan_text(const char *cursor, const char *end, char separator, ew_text *text) {
    if (*cursor == '"') {
        const char *quote = memchr(cursor + 1, '"', (size_t)(end - cursor - 1));
        if (!quote || quote[-1] == '\\')
            return NULL;
        *text = (ew_text){cursor + 1, (size_t)(quote - cursor - 1)};
        return memchr(text->start, '\\', text->length) ? NULL : quote + 1;
    }
    const char *stop = cursor;
    for (; stop < end && *stop != separator && !(separator == EW_WHITESPACE && *stop == '\t');
         stop++)
        if (*stop == '"')
            return NULL;
    *text = (ew_text){cursor, (size_t)(stop - cursor)};
    return stop;
}

static const char *scan_number(const char *cursor, int mark, float *value) {
    bool quoted = *cursor == '"';
    const char *stop = ew_number_scan(cursor + quoted, mark, value);
    if (!quoted || !stop)
        return stop;
    return *stop == '"' ? stop + 1 : NULL;
}

static bool ends_cell(const char *stop, const char *end, char separator) {
    return stop &&
           (*stop == separator || stop == end || (separator == EW_WHITESPACE && *stop == '\t'));
}

/* Reads a line of plain cells straight from the input. On anything else, errors included, it gives
   false and read_split_row starts the line again. */
static bool read_plain_row(csv_reading *reading, ew_text line, ew_cell *row) {
    ew_sheet *sheet = reading->sheet;
    const ew_read_request *request = sheet->request;
    const unsigned char *flags = sheet->flags;
    const char separator = reading->layout.separator;
    const bool whitespace = separator == EW_WHITESPACE;
    const size_t columns = sheet->header.count;
    const char *cursor = line.start;
    const char *end = line.start + line.length;
    int mark = sheet->decimal.mark == separator ? EW_NO_MARK : sheet->decimal.mark;
    for (size_t column = 0; column < columns; column++) {
        while (*cursor == ' ' || (whitespace && *cursor == '\t'))
            cursor++;
        if (cursor == end && whitespace)
            return false;
        const char *stop = flags[column] ? NULL : scan_number(cursor, mark, &row[column].number);
        if (!ends_cell(stop, end, separator) || ew_request_may_list(request, row[column].number)) {
            ew_text text;
            stop = scan_text(cursor, end, separator, &text);
            if (!ends_cell(stop, end, separator) || (flags[column] & NAMELESS && text.length > 0) ||
                ew_sheet_parse_cell(sheet, text, flags[column], &row[column], NULL) != EW_OK)
                return false;
            mark = sheet->decimal.mark == separator ? EW_NO_MARK : sheet->decimal.mark;
        }
        if (stop == end)
            return column + 1 == columns;
        cursor = stop + 1;
    }
    while (*cursor == separator || *cursor == ' ')
        cursor++;
    return cursor == end;
}

static ew_status check_width(const csv_reading *reading, ew_error *error) {
    const ew_fields *fields = &reading->fields;
    const ew_sheet *sheet = reading->sheet;
    size_t columns = sheet->header.count;
    size_t filled = ew_fields_filled(fields);
    for (size_t column = 0; column < filled; column++)
        if ((column < columns ? sheet->flags[column] & NAMELESS : column < reading->header_width) &&
            !ew_fields_is_blank(fields, column))
            return EW_FAIL_LINE(reading->input, error,
                                "column %zu holds '%s' but has no name in the header; name the "
                                "column, remove it, or give --names-line",
                                column + 1, ew_show(ew_fields_at(fields, column)).text);
    if (fields->count >= columns && filled <= columns)
        return EW_OK;
    const char *advice =
        fields->count > columns        ? "quote cells that hold the separator, or set --separator"
        : reading->input->line_is_open ? "the file ends in this row, so it looks truncated"
                                       : "fill the row with NA or remove it, or set --separator";
    return EW_FAIL_LINE(reading->input, error, "the row has %zu cell%s, but %s %zu; %s",
                        fields->count, ew_plural(fields->count),
                        reading->layout.header_line ? "the header has" : "other rows have", columns,
                        advice);
}

static bool is_listed(const char *name, const ew_read_request *request) {
    ew_text text = ew_text_of(name);
    for (size_t i = 0; i < request->categorical.count; i++)
        if (ew_text_is_like(text, ew_fields_at(&request->categorical, i)))
            return true;
    return (request->options.target && ew_text_is_like(text, request->options.target)) ||
           (request->options.group && ew_text_is_like(text, request->options.group));
}

/* With features as rows: whether this row, whose first cells are in `start`, needs all its digits
   because an option names it. */
static bool names_exact_row(const csv_reading *reading, const ew_fields *start) {
    const ew_read_request *request = reading->sheet->request;
    char numbered[24];
    snprintf(numbered, sizeof numbered, "x%zu", reading->sheet->rows + 1);
    const ew_input *input = reading->input;
    const char *rest = input->buffer + input->position;
    bool last = input->drained && rest[strspn(rest, " \t\r\n,;")] == '\0';
    bool named = is_listed(numbered, request) || is_listed(numbered + 1, request) ||
                 (last && is_listed("last", request));
    for (size_t i = 0; i < start->count && i < NAME_CELLS; i++)
        named |= is_listed(ew_fields_at(start, i), request);
    return named;
}

static ew_status read_split_row(csv_reading *reading, ew_text line, unsigned row_flags,
                                ew_cell *row, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    const ew_fields *fields = &reading->fields;
    bool comment = ew_is_comment(line);
    EW_TRY(
        ew_fields_split(&reading->fields, line, reading->layout.separator, reading->input, error));
    if (comment && (fields->count != sheet->header.count || !ew_fields_at(fields, 0)[1])) {
        reading->comments++;
        return EW_OK;
    }
    EW_TRY(check_width(reading, error));
    for (size_t column = 0; column < sheet->header.count; column++)
        EW_TRY(ew_sheet_parse_cell(sheet,
                                   sheet->flags[column] & NAMELESS ? ew_text_of("")
                                                                   : ew_fields_text(fields, column),
                                   sheet->flags[column] | row_flags, &row[column], error));
    sheet->rows++;
    return EW_OK;
}

static bool is_empty(ew_text line, char separator) {
    const char filler[] = {' ', '\t', ',', '"', separator, '\0'};
    return strspn(line.start, filler) >= line.length;
}

/* Enough of a line to hold the cells that may name it. */
static ew_text first_cells(ew_text line, char separator) {
    size_t length = 0;
    bool quoted = false;
    for (size_t cells = 0; length < line.length && cells < NAME_CELLS; length++) {
        quoted ^= line.start[length] == '"';
        cells += !quoted && length > 0 && line.start[length] == separator &&
                 line.start[length - 1] != separator;
    }
    return (ew_text){line.start, length};
}

static ew_status read_row(csv_reading *reading, ew_text line, ew_error *error) {
    ew_sheet *sheet = reading->sheet;
    ew_cell *row;
    sheet->line = reading->input->line;
    EW_TRY(ew_sheet_next_row(sheet, &row, error));
    unsigned row_flags = 0;
    const ew_read_options *options = &sheet->request->options;
    if (sheet->flipped && !reading->layout.annotation_columns &&
        (options->target || options->group || options->categorical)) {
        ew_text start = first_cells(line, reading->layout.separator);
        EW_TRY(ew_fields_split(&reading->fields, start, reading->layout.separator, NULL, error));
        row_flags = names_exact_row(reading, &reading->fields) ? EW_EXACT : 0;
    }
    if (row_flags || line.start[0] == '#' || !read_plain_row(reading, line, row))
        return read_split_row(reading, line, row_flags, row, error);
    sheet->rows++;
    return EW_OK;
}

static void describe(const csv_reading *reading) {
    const ew_layout *layout = &reading->layout;
    ew_sheet *sheet = reading->sheet;
    char other[32];
    snprintf(other, sizeof other, "CSV separated by '%c'", layout->separator);
    snprintf(sheet->format, sizeof sheet->format, "%s%s%s",
             layout->separator == ','             ? "CSV"
             : layout->separator == '\t'          ? "TSV"
             : layout->separator == EW_WHITESPACE ? "text separated by spaces"
                                                  : other,
             sheet->decimal.mark == ',' ? ", decimal commas" : "",
             layout->header_line ? "" : ", no header");
    if (layout->titles > 0)
        ew_note(sheet->notes, "Skipped the text above line %zu of %s.", layout->first_line,
                sheet->name.text);
    if (layout->second_line)
        ew_note(sheet->notes, "Lines %zu and %zu of %s name the columns together.",
                layout->header_line, layout->second_line, sheet->name.text);
    if (reading->skipped.count > 0)
        ew_note(sheet->notes,
                "Line %zu of %s names the columns, and --names-line chooses another. Skipped as "
                "further names or units: line%s %s.",
                layout->header_line, sheet->name.text, ew_plural(reading->skipped.count),
                ew_tally_list(&reading->skipped).text);
    if (reading->comments > 0)
        ew_note(sheet->notes, "Skipped %zu comment line%s in %s.", reading->comments,
                ew_plural(reading->comments), sheet->name.text);
}

/* Where several lines give each feature its ids, a column without any is about the samples. */
static void leave_out_annotation(const csv_reading *reading) {
    ew_sheet *sheet = reading->sheet;
    ew_tally names = {0};
    for (size_t i = 1; i < sheet->header.count; i++) {
        const char *name = ew_header_name(&sheet->header, i);
        if (reading->blanks[i] < 2 || sheet->flags[i] ||
            ew_list_covers(&sheet->request->keep, name))
            continue;
        sheet->flags[i] = EW_IGNORED;
        ew_tally_add(&names, name);
    }
    ew_note_tally(sheet->notes,
                  "Ignored, since the further lines of names leave them blank (see --keep)",
                  &names);
}

static ew_status read_rows(csv_reading *reading, ew_error *error) {
    const ew_layout *layout = &reading->layout;
    ew_sheet *sheet = reading->sheet;
    for (;;) {
        ew_text line;
        EW_TRY(ew_input_line(reading->input, &line, error));
        if (!line.start)
            break;
        if (layout->end_mark && ew_text_starts_like(line, layout->end_mark))
            return EW_OK;
        /* pandas writes a missing label as a pair of quotes. */
        bool gap =
            sheet->request->for_labels && sheet->header.count == 1 && ew_text_is(line, "\"\"");
        bool is_row = gap || !is_empty(line, layout->separator);
        if (is_row && reading->input->line < layout->data_line)
            EW_TRY(pass_top_line(reading, line, &is_row, error));
        if (is_row)
            EW_TRY(read_row(reading, line, error));
    }
    return layout->end_mark
               ? EW_FAIL_LINE(reading->input, error,
                              "the file ends before %s, so it is truncated; download it again",
                              layout->end_mark)
               : EW_OK;
}

static ew_status read_table(csv_reading *reading, ew_error *error) {
    const ew_layout *layout = &reading->layout;
    ew_sheet *sheet = reading->sheet;
    sheet->decimal = layout->decimal;
    sheet->headless = !layout->header_line;
    EW_TRY(read_top(reading, error));
    /* A number that names a feature keeps its digits. */
    if (sheet->flipped && layout->header_line)
        sheet->flags[0] |= EW_EXACT;
    if (!(reading->blanks = calloc(sheet->header.count + 1, 1)))
        return EW_FAIL_MEMORY(error);
    EW_TRY(read_rows(reading, error));
    if (!sheet->flipped && !sheet->request->model_names)
        leave_out_annotation(reading);
    if (!layout->annotation_columns)
        ew_csv_drop_summaries(sheet);
    describe(reading);
    ew_input_close(reading->input); /* its buffer can be large, and turning the table needs room */
    if (sheet->rows == 0)
        return EW_OK;
    sheet->flipped |= sheet->request->for_labels && sheet->rows == 1 && sheet->headless;
    return sheet->flipped ? ew_flip_sheet(sheet, layout, reading->named, error)
                          : ew_sheet_turn(sheet, error);
}

ew_status ew_csv_declare(ew_input *input, const ew_read_request *request, size_t annotation_columns,
                         ew_layout *layout, ew_error *error) {
    ew_input_mark mark = ew_input_hold(input);
    ew_text line;
    EW_TRY(ew_input_filled_line(input, &line, error));
    if (!line.start)
        return EW_FAIL_LINE(input, error, "%s",
                            "the file ends before its table, so it is truncated");
    /* The formats have tabs, but a spreadsheet may have saved the file again. */
    const char *separator = "\t;,";
    while (separator[1] && !memchr(line.start, *separator, line.length))
        separator++;
    *layout = (ew_layout){.separator = (char)(request->separator ? request->separator : *separator),
                          .first_line = input->line,
                          .header_line = input->line,
                          .data_line = input->line + 1,
                          .decimal = {.mark = request->decimal ? request->decimal : EW_NO_MARK,
                                      .given = request->decimal},
                          .annotation_columns = annotation_columns};
    ew_input_rewind(input, mark);
    return EW_OK;
}

ew_status ew_csv_read_declared(ew_input *input, const ew_layout *layout, ew_sheet *sheet,
                               ew_error *error) {
    csv_reading reading = {.input = input, .sheet = sheet, .layout = *layout};
    ew_status status = read_table(&reading, error);
    ew_fields_free(&reading.fields);
    ew_fields_free(&reading.spare);
    free(reading.named);
    free(reading.blanks);
    return status;
}

static ew_status read_csv(ew_input *input, const char *path, ew_sheet *sheet, ew_error *error) {
    (void)path;
    ew_layout layout;
    EW_TRY(ew_layout_find(input, sheet->request, &layout, error));
    return ew_csv_read_declared(input, &layout, sheet, error);
}

const ew_reader ew_csv_reader = {.name = "csv",
                                 .extensions = " csv tsv txt ",
                                 .is_text = true,
                                 .can_transpose = true,
                                 .read = read_csv};
