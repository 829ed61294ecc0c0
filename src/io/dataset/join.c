/* Matches the rows of each sample sheet with those of the table. */
#include "io/dataset/dataset.h"

#include <math.h>
#include <stdlib.h>

#include "io/sample_names.h"

typedef struct join {
    ew_grid_column table, labels;
    ew_name_match match;
    size_t matched; /* of the table's rows */
    size_t repeat;  /* a row of the labels whose name came before, or SIZE_MAX */
    uint32_t *rows;
} join;

static void add_ids(ew_id_columns *found, ew_grid_column column) {
    if (found->count < EW_MOST_ID_COLUMNS)
        found->columns[found->count++] = column;
}

static ew_status find_table_ids(const ew_assembly *assembly, const ew_sheet *labels,
                                ew_id_columns *found, ew_error *error) {
    const ew_sheet *sheet = &assembly->sheet;
    const unsigned char *kinds = assembly->typing.table.kinds;
    for (size_t index = 0; index < sheet->header.count; index++) {
        ew_grid_column column = ew_sheet_column(sheet, index);
        bool named_rows = sheet->flags[index] & EW_ROW_NAMES ||
                          (ew_column_is(assembly->typing.group, column.grid, index) &&
                           sheet->request->options.group_pattern);
        /* Both files starting with the same name, such as subject, is a join too. */
        if (kinds[index] == EW_KIND_IDENTIFIER || named_rows ||
            (index == 0 && kinds[0] != EW_KIND_IGNORED && ew_shares_name(column, labels)))
            add_ids(found, column);
    }
    if (!sheet->annotations || labels == sheet->annotations)
        return EW_OK;
    size_t first = found->count;
    EW_TRY(ew_find_sample_ids(assembly, sheet->annotations, found, error));
    for (size_t i = first; i < found->count; i++)
        found->columns[i].row_of = assembly->label_rows[assembly->label_count];
    return EW_OK;
}

static bool is_numbered(ew_grid_column column) {
    return !isnan(ew_column_value(column, 0));
}

/* Even after sorting or filtering. */
static bool is_index(ew_grid_column column) {
    return is_numbered(column) && ew_column_flags(column) & EW_ROW_NAMES && !column.grid->flipped &&
           ew_column_value(column, 0) <= (double)column.grid->rows;
}

static bool match_rows(join *pair, const ew_sample_names *names, const ew_sample_names *ids) {
    uint32_t *row_of_id = calloc(ids->keys.count + 1, sizeof *row_of_id);
    pair->rows = calloc(names->count + 1, sizeof *pair->rows);
    bool exactly = is_index(pair->labels) || is_index(pair->table);
    bool done = row_of_id && pair->rows && ew_match_names(names, ids, exactly, &pair->match);
    for (uint32_t row = 0, seen = 0; done && row < ids->count; row++) {
        if (ids->key_of[row] == seen)
            row_of_id[seen++] = row;
        else if (ids->key_of[row] != EW_NONE)
            pair->repeat = row;
    }
    for (size_t row = 0; done && row < names->count; row++) {
        uint32_t id =
            names->key_of[row] == EW_NONE ? EW_NONE : pair->match.id_of[names->key_of[row]];
        pair->rows[row] = id == EW_NONE ? EW_NONE : row_of_id[id];
        pair->matched += id != EW_NONE;
    }
    free(row_of_id);
    free(pair->match.id_of);
    return done;
}

static bool try_join(join *pair, size_t rows) {
    ew_sample_names names = {0}, ids = {0};
    bool done = ew_sample_names_of_column(&names, pair->table, rows) &&
                ew_sample_names_of_column(&ids, pair->labels, pair->labels.grid->rows) &&
                match_rows(pair, &names, &ids);
    ew_sample_names_free(&names);
    ew_sample_names_free(&ids);
    return done;
}

/* A file's own index of rows matches any other's, so real names count for more. Of columns that
 * match equally well, one that is named like an id or like the table's comes first. */
static size_t merit(const join *pair) {
    bool index = is_numbered(pair->labels) && ew_column_flags(pair->labels) & EW_ROW_NAMES;
    bool same_name =
        ew_text_is_like(ew_text_of(ew_column_name(pair->labels)), ew_column_name(pair->table));
    size_t named = (size_t)ew_name_suggests_identifier(ew_column_name(pair->labels)) +
                   ew_name_suggests_identifier(ew_column_name(pair->table));
    return pair->matched ? pair->matched * (index ? 16 : 48) + (pair->match.inexact ? 0 : 8) +
                               (same_name ? 4 : named)
                         : 0;
}

/* Where both files have real names, those must agree. */
static void drop_indices(ew_id_columns *table, ew_id_columns *labels) {
    ew_id_columns named[2] = {{0}, {0}};
    for (size_t side = 0; side < 2; side++) {
        const ew_id_columns *all = side ? labels : table;
        for (size_t i = 0; i < all->count; i++)
            if (!is_index(all->columns[i]))
                add_ids(&named[side], all->columns[i]);
    }
    if (named[0].count && named[1].count) {
        *table = named[0];
        *labels = named[1];
    }
}

static ew_status find_best_join(const ew_id_columns *table, const ew_id_columns *labels,
                                size_t rows, join *best, ew_error *error) {
    ew_grid_column rival = {0};
    for (size_t i = 0; i < table->count * labels->count; i++) {
        join pair = {table->columns[i / labels->count], labels->columns[i % labels->count],
                     .repeat = SIZE_MAX};
        bool done = try_join(&pair, rows);
        if (done && (!best->rows || merit(&pair) > merit(best))) {
            free(best->rows);
            *best = pair;
            rival.grid = NULL;
            continue;
        }
        if (done && merit(&pair) == merit(best) &&
            memcmp(pair.rows, best->rows, rows * sizeof *pair.rows) != 0)
            rival = pair.labels.index == best->labels.index ? pair.table : pair.labels;
        free(pair.rows);
        if (!done)
            return EW_FAIL_MEMORY(error);
    }
    if (!rival.grid)
        return EW_OK;
    return EW_FAIL(
        error, EW_BAD_INPUT,
        "%s: both '%s' and '%s' could name the samples, and they disagree; name the other one in "
        "--ignore",
        rival.grid->name,
        ew_show(ew_column_name(rival.grid == best->labels.grid ? best->labels : best->table)).text,
        ew_show(ew_column_name(rival)).text);
}

static bool is_in_same_order(const join *pair, size_t rows) {
    bool same = rows == pair->labels.grid->rows;
    for (size_t row = 0; same && row < rows; row++) {
        ew_digits table_digits, label_digits;
        same = ew_text_is(ew_column_key(pair->table, row, &table_digits),
                          ew_column_key(pair->labels, row, &label_digits).start);
    }
    return same;
}

/* Lists the names on each side that found no partner. False without memory. */
static bool list_unmatched(const join *pair, size_t rows, ew_tally *names, ew_tally *ids) {
    bool *used = calloc(pair->labels.grid->rows, sizeof *used);
    ew_digits digits;
    for (size_t row = 0; used && row < rows; row++) {
        if (pair->rows[row] == EW_NONE)
            ew_tally_add(names, ew_column_text(pair->table, row, &digits));
        else
            used[pair->rows[row]] = true;
    }
    for (size_t row = 0; used && row < pair->labels.grid->rows; row++)
        if (!used[row])
            ew_tally_add(ids, ew_column_text(pair->labels, row, &digits));
    bool done = used != NULL;
    free(used);
    return done;
}

static ew_status check_join(const ew_sheet *sheet, const join *pair, ew_error *error) {
    const ew_sheet *labels = ew_sheet_of(pair->labels);
    ew_digits digits;
    if (pair->repeat != SIZE_MAX && pair->matched > 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: '%s' has a row already; keep one row for each name",
                       ew_column_place(pair->labels, pair->repeat).text,
                       ew_show(ew_column_text(pair->labels, pair->repeat, &digits)).text);
    if (*pair->match.doubt)
        return EW_FAIL(error, EW_BAD_INPUT, "%s: %s; give each sample the same name in both files",
                       labels->name.text, pair->match.doubt);
    ew_tally names = {0}, ids = {0};
    if (!list_unmatched(pair, sheet->rows, &names, &ids))
        return EW_FAIL_MEMORY(error);
    ew_tally columns = {0};
    for (size_t i = 1; pair->matched == 0 && !sheet->flipped && i < sheet->header.count; i++)
        ew_tally_add(&columns, ew_header_name(&sheet->header, i));
    /* One file counting from 0 and the other from 1 would shift every label. */
    bool shifted =
        is_numbered(pair->table) && sheet->rows == labels->rows && pair->matched + 1 == sheet->rows;
    if ((2 * names.count > sheet->rows && 2 * ids.count > labels->rows) || shifted)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s: its column '%s' has %zu of the table's %zu row names. It lacks %.200s, "
                       "and has %.200s instead; make the names agree%s%.200s",
                       labels->name.text, ew_show(ew_column_name(pair->labels)).text, pair->matched,
                       sheet->rows, ew_tally_list(&names).text, ew_tally_list(&ids).text,
                       columns.count ? ". If the samples are the table's columns, those are " : "",
                       ew_tally_list(&columns).text);
    if (pair->match.inexact)
        ew_note(sheet->notes, "%zu name%s written otherwise in %s, such as '%s' for '%s'.",
                pair->match.inexact, pair->match.inexact == 1 ? " is" : "s are", labels->name.text,
                pair->match.example[1].text, pair->match.example[0].text);
    if (names.count > 0)
        ew_note(sheet->notes, "%s has no row for %s.", labels->name.text,
                ew_tally_list(&names).text);
    if (ids.count > 0 && labels != sheet->annotations)
        ew_note(sheet->notes, "These samples of %s are not in the table: %s.", labels->name.text,
                ew_tally_list(&ids).text);
    return EW_OK;
}

/* Only the table's length shows that a list of labels starts with pandas' header 0, or that its
   blank lines are missing labels. Sets *label_rows if so. */
static ew_status align_list(const ew_sheet *labels, size_t rows, uint32_t **label_rows,
                            ew_error *error) {
    if (labels->header.count > 1 || !labels->lines || labels->flipped)
        return EW_OK;
    ew_digits digits;
    bool headed = labels->headless && labels->rows == rows + 1 &&
                  strcmp(ew_column_text(ew_sheet_column(labels, 0), 0, &digits), "0") == 0;
    if (!headed && labels->lines[labels->rows - 1] - labels->lines[0] + 1 != rows)
        return EW_OK;
    *label_rows = calloc(rows, sizeof **label_rows);
    if (!*label_rows)
        return EW_FAIL_MEMORY(error);
    for (size_t row = 0; row < rows; row++)
        (*label_rows)[row] = EW_NONE;
    for (uint32_t label = headed; label < labels->rows; label++)
        (*label_rows)[headed ? label - 1 : labels->lines[label] - labels->lines[0]] = label;
    ew_note(labels->notes, "Took %s.",
            headed ? "the 0 above the labels for a header, as pandas writes it"
                   : "blank lines among the labels for missing labels");
    return EW_OK;
}

static ew_status join_by_position(const ew_sheet *sheet, const ew_sheet *labels,
                                  uint32_t **label_rows, ew_error *error) {
    if (labels->rows != sheet->rows)
        EW_TRY(align_list(labels, sheet->rows, label_rows, error));
    if (labels->rows != sheet->rows && !*label_rows)
        return EW_FAIL(
            error, EW_BAD_INPUT, "%s has %zu label%s, but %s has %zu rows; %s", labels->name.text,
            labels->rows, ew_plural(labels->rows), sheet->name.text, sheet->rows,
            labels->rows + 2 >= sheet->header.count && labels->rows <= sheet->header.count
                ? "if the table holds a feature a row, give --transpose"
                : "give both files a column that names the samples, or give one label for each "
                  "row, under a header that is a word");
    ew_note(sheet->notes, "Matched the rows of %s by position.", labels->name.text);
    return EW_OK;
}

/* The table's own copy of a column that a sample sheet supplies would give the answer away. */
static void leave_out_copy(ew_assembly *assembly, const ew_typed_grid *typed,
                           ew_grid_column *role) {
    if (role->grid != typed->grid)
        return;
    role->row_of = typed->row_of;
    uint32_t copy = ew_header_find(&assembly->sheet.header, ew_column_name(*role));
    if (copy < EW_SEVERAL && ew_shares_name(*role, &assembly->sheet) &&
        assembly->typing.table.kinds[copy] <= EW_KIND_CATEGORIES) {
        assembly->typing.table.kinds[copy] = EW_KIND_ROLE;
        ew_note(assembly->sheet.notes, "Left out the table's own '%s' for that of %s.",
                ew_show(ew_column_name(*role)).text, role->grid->name);
    }
}

static ew_status join_rows(ew_assembly *assembly, size_t index, ew_error *error) {
    const ew_sheet *sheet = &assembly->sheet, *labels = assembly->sheets[index];
    ew_id_columns table = {0}, ids = {0};
    EW_TRY(find_table_ids(assembly, labels, &table, error));
    EW_TRY(ew_find_sample_ids(assembly, labels, &ids, error));
    drop_indices(&table, &ids);
    join best = {0};
    ew_status status = find_best_join(&table, &ids, sheet->rows, &best, error);
    assembly->label_rows[index] = best.rows;
    EW_TRY(status);
    /* A count of the rows is no name. */
    if (!best.rows ||
        (best.matched == 0 && (ew_is_row_index(best.labels) || ew_is_row_index(best.table)))) {
        free(best.rows);
        assembly->label_rows[index] = NULL;
        return join_by_position(sheet, labels, &assembly->label_rows[index], error);
    }
    if (is_in_same_order(&best, sheet->rows)) {
        free(best.rows);
        assembly->label_rows[index] = NULL;
    } else {
        EW_TRY(check_join(sheet, &best, error));
    }
    unsigned char *kinds = assembly->typing.table.kinds;
    if (best.table.grid == &sheet->grid && kinds[best.table.index] <= EW_KIND_CATEGORIES)
        kinds[best.table.index] = EW_KIND_IDENTIFIER;
    assembly->typing.sheets[index].traits[best.labels.index] |= EW_JOINS;
    if (labels != sheet->annotations)
        ew_note(sheet->notes, "Matched %zu of the %zu rows of %s by its column '%s'.",
                best.matched < labels->rows ? best.matched : labels->rows, labels->rows,
                labels->name.text, ew_show(ew_column_name(best.labels)).text);
    return EW_OK;
}

ew_status ew_join_sheets(ew_assembly *assembly, ew_error *error) {
    ew_typing *typing = &assembly->typing;
    typing->sheet_count = assembly->sheet_count;
    /* The file's own annotations, which are last, may have the names that a sheet goes by. */
    for (size_t i = assembly->sheet_count; i-- > 0;) {
        ew_typed_grid *typed = &typing->sheets[i];
        typed->grid = &assembly->sheets[i]->grid;
        EW_TRY(ew_find_kinds(typing, typed, error));
        if (assembly->sheets[i]->in_order)
            typed->traits[0] |= EW_JOINS;
        else
            EW_TRY(join_rows(assembly, i, error));
        typed->row_of = assembly->label_rows[i];
        leave_out_copy(assembly, typed, &typing->target);
        leave_out_copy(assembly, typed, &typing->group);
        leave_out_copy(assembly, typed, &typing->event);
        for (size_t role = 0; role < typing->confounder_count; role++)
            leave_out_copy(assembly, typed, &assembly->confounders[role]);
    }
    /* The format's own labels stay out when a sample sheet takes their place. */
    if (assembly->label_count > 0 && assembly->sheet.implied_target != EW_NONE)
        typing->table.kinds[assembly->sheet.implied_target] = EW_KIND_ROLE;
    return EW_OK;
}
