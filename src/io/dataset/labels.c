/* Matches the rows of a labels file with those of the table. */
#include "io/dataset/dataset.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_KEYS = 4 };

/* Columns that may name the rows. */
typedef struct keys {
    size_t count;
    ew_grid_column columns[MOST_KEYS];
} keys;

typedef struct join {
    ew_grid_column table, labels;
    size_t matched;
    size_t repeat; /* a row of the labels whose name came before, or SIZE_MAX */
    uint32_t *rows;
} join;

static void add_key(keys *found, const ew_sheet *sheet, size_t index) {
    if (found->count < MOST_KEYS)
        found->columns[found->count++] = ew_sheet_column(sheet, index);
}

static bool is_role(const ew_grid_column *role, const ew_sheet *sheet, size_t index) {
    return ew_column_is(*role, &sheet->grid, index);
}

static bool is_confounder(const ew_assembly *assembly, size_t index) {
    for (size_t i = 0; i < assembly->typing.confounder_count; i++)
        if (is_role(&assembly->confounders[i], &assembly->labels, index))
            return true;
    return false;
}

static bool shares_name(const ew_sheet *sheet, size_t index, const ew_sheet *other) {
    ew_text name = ew_text_of(ew_header_name(&sheet->header, index));
    /* Names such as x1, or pandas' 0, are shared by chance. */
    bool generated = ew_is_digit(name.start[name.start[0] == 'x']);
    return !generated && ew_string_set_find_like(&other->header.names, name) != EW_NONE;
}

static keys find_table_keys(const ew_assembly *assembly) {
    const ew_sheet *sheet = &assembly->sheet;
    keys found = {0};
    for (size_t index = 0; index < sheet->header.count; index++) {
        bool named_rows =
            sheet->flags[index] & EW_ROW_NAMES || (is_role(&assembly->typing.group, sheet, index) &&
                                                   sheet->request->options.group_pattern);
        /* Both files starting with the same name, such as subject, is a join too. */
        if (assembly->typing.table.kinds[index] == EW_KIND_IDENTIFIER || named_rows ||
            (index == 0 && assembly->typing.table.kinds[0] != EW_KIND_IGNORED &&
             shares_name(sheet, 0, &assembly->labels)))
            add_key(&found, sheet, index);
    }
    return found;
}

/* Sorts the labels file's columns into those that name rows and those that could be the target. */
static ew_status sort_label_columns(ew_assembly *assembly, keys *found, ew_error *error) {
    const ew_sheet *labels = &assembly->labels;
    ew_tally others = {0};
    size_t other = 0;
    for (size_t index = 0; index < labels->header.count; index++) {
        if (is_role(&assembly->typing.target, labels, index) || is_confounder(assembly, index))
            continue;
        ew_grid_column column = ew_sheet_column(labels, index);
        bool is_key = index == 0 && (shares_name(labels, 0, &assembly->sheet) ||
                                     ew_name_suggests_identifier(ew_column_name(column)));
        if (!is_key)
            EW_TRY(ew_column_is_identifier(column, &is_key, error));
        if (is_key && labels->header.count > 1) {
            add_key(found, labels, index);
        } else if (!is_role(&assembly->typing.group, labels, index)) {
            ew_tally_add(&others, ew_column_name(column));
            other = index;
        }
    }
    if (assembly->typing.target.grid || assembly->sheet.request->options.without_target)
        return EW_OK;
    if (others.count != 1)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: name the column to predict with --target; the candidates are %s",
                       labels->name.text, ew_tally_list(&others).text);
    assembly->typing.target = ew_sheet_column(labels, other);
    return EW_OK;
}

static bool match_rows(join *pair, ew_string_set *names, uint32_t *row_of_name) {
    ew_digits digits;
    for (size_t row = 0; row < pair->labels.grid->rows; row++) {
        ew_text key = ew_column_key(pair->labels, row, &digits);
        size_t known = names->count;
        uint32_t index = ew_string_set_add(names, key);
        if (index == EW_NONE)
            return false;
        if (index == known)
            row_of_name[index] = (uint32_t)row;
        else if (key.length > 0)
            pair->repeat = row;
    }
    for (size_t row = 0; row < pair->table.grid->rows; row++) {
        ew_text key = ew_column_key(pair->table, row, &digits);
        uint32_t index = key.length > 0 ? ew_string_set_find(names, key) : EW_NONE;
        pair->rows[row] = index == EW_NONE ? EW_NONE : row_of_name[index];
        pair->matched += index != EW_NONE;
    }
    return true;
}

static bool try_join(join *pair) {
    ew_string_set names = {0};
    uint32_t *row_of_name = calloc(pair->labels.grid->rows, sizeof *row_of_name);
    pair->rows = calloc(pair->table.grid->rows, sizeof *pair->rows);
    bool done = row_of_name && pair->rows && match_rows(pair, &names, row_of_name);
    ew_string_set_free(&names);
    free(row_of_name);
    return done;
}

static bool is_numbered(ew_grid_column column) {
    return !isnan(ew_column_value(column, 0));
}

/* A file's own index of rows matches any other's, so real names count for more. */
static size_t merit(const join *pair) {
    bool index = is_numbered(pair->labels) && ew_column_flags(pair->labels) & EW_ROW_NAMES;
    return pair->matched * (index ? 1 : 3);
}

static ew_status find_best_join(ew_assembly *assembly, const keys *table, const keys *labels,
                                join *best, ew_error *error) {
    for (size_t i = 0; i < table->count * labels->count; i++) {
        join pair = {table->columns[i / labels->count], labels->columns[i % labels->count], 0,
                     SIZE_MAX, NULL};
        bool done = try_join(&pair);
        if (done && (i == 0 || merit(&pair) > merit(best) ||
                     (merit(&pair) == merit(best) && !is_numbered(pair.labels)))) {
            free(assembly->label_rows);
            assembly->label_rows = pair.rows;
            *best = pair;
        } else {
            free(pair.rows);
        }
        if (!done)
            return EW_FAIL_MEMORY(error);
    }
    return EW_OK;
}

static bool is_in_same_order(const join *pair) {
    bool same = pair->table.grid->rows == pair->labels.grid->rows;
    for (size_t row = 0; same && row < pair->table.grid->rows; row++) {
        ew_digits table_digits, label_digits;
        same = ew_text_is(ew_column_key(pair->table, row, &table_digits),
                          ew_column_key(pair->labels, row, &label_digits).start);
    }
    return same;
}

static ew_status check_join(ew_assembly *assembly, const join *pair, ew_error *error) {
    const ew_sheet *sheet = &assembly->sheet;
    const ew_sheet *labels = &assembly->labels;
    ew_digits digits;
    if (is_in_same_order(pair)) {
        free(assembly->label_rows);
        assembly->label_rows = NULL;
        return EW_OK;
    }
    if (pair->repeat != SIZE_MAX)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: '%s' has a row already; keep one row for each name",
                       ew_column_place(pair->labels, pair->repeat).text,
                       ew_show(ew_column_text(pair->labels, pair->repeat, &digits)).text);
    /* One file counting from 0 and the other from 1 would shift every label. */
    bool shifted =
        is_numbered(pair->table) && sheet->rows == labels->rows && pair->matched + 1 == sheet->rows;
    if (2 * pair->matched >= sheet->rows && !shifted)
        return EW_OK;
    size_t row = 0;
    while (pair->rows[row] != EW_NONE)
        row++;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s: its column '%s' has %zu of the table's %zu row names, and lacks '%s'; make "
                   "the names agree, or remove them to match rows by position%s",
                   labels->name.text, ew_show(ew_column_name(pair->labels)).text, pair->matched,
                   sheet->rows, ew_show(ew_column_text(pair->table, row, &digits)).text,
                   pair->matched > 0 || sheet->flipped
                       ? ""
                       : ". If the table holds a feature a row, give --transpose");
}

/* Only the table's length shows that a list of labels starts with pandas' header 0, or that its
   blank lines are missing labels. Sets label_rows if so. */
static ew_status align_list(ew_assembly *assembly, ew_error *error) {
    const ew_sheet *labels = &assembly->labels;
    size_t rows = assembly->sheet.rows;
    if (labels->header.count > 1 || !labels->lines || labels->flipped)
        return EW_OK;
    ew_digits digits;
    bool headed = labels->headless && labels->rows == rows + 1 &&
                  strcmp(ew_column_text(ew_sheet_column(labels, 0), 0, &digits), "0") == 0;
    if (!headed && labels->lines[labels->rows - 1] - labels->lines[0] + 1 != rows)
        return EW_OK;
    assembly->label_rows = calloc(rows, sizeof *assembly->label_rows);
    if (!assembly->label_rows)
        return EW_FAIL_MEMORY(error);
    for (size_t row = 0; row < rows; row++)
        assembly->label_rows[row] = EW_NONE;
    for (uint32_t label = headed; label < labels->rows; label++)
        assembly->label_rows[headed ? label - 1 : labels->lines[label] - labels->lines[0]] = label;
    ew_note(labels->notes, "Took %s.",
            headed ? "the 0 above the labels for a header, as pandas writes it"
                   : "blank lines among the labels for missing labels");
    return EW_OK;
}

static ew_status join_by_position(ew_assembly *assembly, ew_error *error) {
    const ew_sheet *sheet = &assembly->sheet;
    const ew_sheet *labels = &assembly->labels;
    if (labels->rows != sheet->rows)
        EW_TRY(align_list(assembly, error));
    if (labels->rows != sheet->rows && !assembly->label_rows)
        return EW_FAIL(
            error, EW_BAD_INPUT, "%s has %zu label%s, but %s has %zu rows; %s", labels->name.text,
            labels->rows, ew_plural(labels->rows), sheet->name.text, sheet->rows,
            labels->rows + 2 >= sheet->header.count && labels->rows <= sheet->header.count
                ? "if the table holds a feature a row, give --transpose"
                : "give one label a line, under a header that is a word, or give both "
                  "files a column of row names");
    ew_note(sheet->notes, "Matched the rows of %s by position.", labels->name.text);
    return EW_OK;
}

/* The table's own copy of a column that the labels file supplies would give the answer away. */
static void leave_out_copy(ew_assembly *assembly, ew_grid_column *role) {
    if (role->grid != &assembly->labels.grid)
        return;
    role->row_of = assembly->label_rows;
    uint32_t copy = ew_header_find(&assembly->sheet.header, ew_column_name(*role));
    if (copy < EW_SEVERAL && shares_name(&assembly->labels, role->index, &assembly->sheet) &&
        assembly->typing.table.kinds[copy] <= EW_KIND_CATEGORIES) {
        assembly->typing.table.kinds[copy] = EW_KIND_ROLE;
        ew_note(assembly->sheet.notes, "Left out the table's own '%s' for that of %s.",
                ew_show(ew_column_name(*role)).text, role->grid->name);
    }
}

ew_status ew_join_labels(ew_assembly *assembly, ew_error *error) {
    keys table = find_table_keys(assembly);
    keys labels = {0};
    EW_TRY(sort_label_columns(assembly, &labels, error));
    ew_typed_grid *sheet = assembly->typing.sheets = &assembly->typed_labels;
    assembly->typing.sheet_count = 1;
    sheet->grid = &assembly->labels.grid;
    EW_TRY(ew_find_kinds(&assembly->typing, sheet, error));
    join best = {0};
    EW_TRY(find_best_join(assembly, &table, &labels, &best, error));
    if (best.table.grid) {
        EW_TRY(check_join(assembly, &best, error));
        if (assembly->typing.table.kinds[best.table.index] <= EW_KIND_CATEGORIES)
            assembly->typing.table.kinds[best.table.index] = EW_KIND_IDENTIFIER;
        ew_note(assembly->sheet.notes, "Matched %zu of the %zu rows of %s by its column '%s'.",
                best.matched < assembly->labels.rows ? best.matched : assembly->labels.rows,
                assembly->labels.rows, assembly->labels.name.text,
                ew_show(ew_column_name(best.labels)).text);
    } else {
        EW_TRY(join_by_position(assembly, error));
    }
    sheet->row_of = assembly->label_rows;
    if (best.table.grid)
        sheet->traits[best.labels.index] |= EW_JOINS;
    /* The format's own labels stay out when a labels file takes their place. */
    if (assembly->sheet.implied_target != EW_NONE)
        assembly->typing.table.kinds[assembly->sheet.implied_target] = EW_KIND_ROLE;
    leave_out_copy(assembly, &assembly->typing.target);
    leave_out_copy(assembly, &assembly->typing.group);
    for (size_t i = 0; i < assembly->typing.confounder_count; i++)
        leave_out_copy(assembly, &assembly->confounders[i]);
    return EW_OK;
}
