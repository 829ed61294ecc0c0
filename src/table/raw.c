#include "table/raw.h"

#include <string.h>

#include "table/words.h"

ew_status ew_check_sparse(const char *name, const ew_table *table, ew_error *error) {
    const size_t *starts = table->starts;
    const uint32_t *rows = table->value_rows;
    if (!starts && !rows)
        return EW_OK;
    if (!starts || !rows || !table->values || starts[0] != 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s is sparse, so it needs values, their rows, and starts from 0", name);
    for (size_t column = 0; column < table->features; column++)
        if (starts[column + 1] < starts[column] ||
            starts[column + 1] - starts[column] > table->rows)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "%s: sparse column %zu starts at %zu and ends at %zu; it must have from "
                           "0 to %zu values",
                           name, column, starts[column], starts[column + 1], table->rows);
    for (size_t column = 0; column < table->features; column++) {
        size_t first = starts[column], end = starts[column + 1];
        unsigned wrong = first < end && rows[end - 1] >= table->rows;
        for (size_t i = first + 1; i < end; i++)
            wrong |= rows[i] <= rows[i - 1];
        if (wrong)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "%s: the rows of sparse column %zu must ascend without repeats, and be "
                           "below %zu",
                           name, column, table->rows);
    }
    return EW_OK;
}

static ew_status find_places(ew_raw_grid *own, const ew_raw_table *raw, ew_error *error) {
    ew_table layout = {.rows = raw->rows,
                       .features = raw->columns,
                       .values = raw->values,
                       .starts = raw->starts,
                       .value_rows = raw->value_rows};
    EW_TRY(ew_check_sparse(raw->name, &layout, error));
    if (!raw->starts)
        return EW_OK;
    if (raw->exact)
        return EW_FAIL(error, EW_BAD_INPUT, "%s is sparse, so it takes no exact values", raw->name);
    own->places =
        (ew_sparse_places){raw->starts, raw->value_rows,
                           ew_arena_allocate(&own->memory, raw->rows, sizeof(ew_cell)), SIZE_MAX};
    own->grid.sparse = &own->places;
    return own->places.whole ? EW_OK : EW_FAIL_MEMORY(error);
}

static ew_status index_names(ew_raw_grid *own, const ew_raw_table *raw, ew_error *error) {
    uint32_t *starts = ew_arena_allocate(&own->memory, raw->columns, sizeof *starts);
    if (!starts)
        return EW_FAIL_MEMORY(error);
    size_t start = 0;
    for (size_t column = 0; column < raw->columns; column++) {
        if (start > UINT32_MAX)
            return EW_FAIL(error, EW_BAD_INPUT, "%s: the names take over 4 GB", raw->name);
        starts[column] = (uint32_t)start;
        start += strlen(raw->names + start) + 1;
    }
    own->names = (ew_string_set){raw->columns, (char *)raw->names, .starts = starts};
    return EW_OK;
}

static ew_status read_words(ew_raw_grid *own, const ew_raw_table *raw, ew_error *error) {
    if (raw->word_count > EW_MOST_TEXTS)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has over %u different words; drop columns of text, or make them numbers",
                       raw->name, EW_MOST_TEXTS);
    ew_cell *cells = ew_arena_allocate(&own->memory, raw->word_count, sizeof *cells);
    double *values = ew_arena_allocate(&own->memory, raw->word_count, sizeof *values);
    if (!cells || !values)
        return EW_FAIL_MEMORY(error);
    const char *next = raw->words;
    for (size_t i = 0; i < raw->word_count; i++, next += strlen(next) + 1) {
        ew_text word = ew_text_trim(ew_text_of(next));
        cells[i] = EW_MISSING_CELL;
        if (ew_is_missing_word(word))
            continue;
        uint32_t index = ew_string_set_add(&own->texts, word);
        if (index == EW_NONE)
            return EW_FAIL_MEMORY(error);
        cells[i] = ew_cell_of_text(index);
        values[index] = ew_number_parse(word, '.');
    }
    own->grid.word_cells = cells;
    own->grid.text_values = values;
    return EW_OK;
}

static ew_status read_flags(ew_raw_grid *own, const ew_raw_table *raw, ew_error *error) {
    unsigned char *flags = ew_arena_allocate(&own->memory, raw->columns, 1);
    if (!flags)
        return EW_FAIL_MEMORY(error);
    own->grid.flags = flags;
    for (size_t column = 0; raw->flags && column < raw->columns; column++) {
        unsigned given = raw->flags[column];
        flags[column] = (given & EW_COLUMN_WORDS ? EW_EXACT : 0) |
                        (given & EW_COLUMN_NOMINAL ? EW_NOMINAL : 0) |
                        (given & EW_COLUMN_DATES ? EW_DATE : 0) |
                        (given & EW_COLUMN_CATEGORICAL ? EW_CATEGORICAL : 0) |
                        (given & EW_COLUMN_KEPT ? EW_KEPT : 0) |
                        (given & EW_COLUMN_ROW_NAMES ? EW_ROW_NAMES : 0);
        ew_grid_column cells = {&own->grid, column, NULL};
        for (size_t row = 0; given & EW_COLUMN_WORDS && row < raw->rows; row++) {
            float index = ew_column_cells(cells)[row].number;
            if (index < 0 || index >= (float)raw->word_count)
                return EW_FAIL(error, EW_BAD_INPUT, "%s: %g is not the index of a word",
                               ew_column_place(cells, row).text, index);
        }
    }
    return EW_OK;
}

ew_status ew_raw_grid_open(ew_raw_grid *own, const ew_raw_table *raw, ew_error *error) {
    *own = (ew_raw_grid){0};
    if (!raw)
        return EW_OK;
    if (!raw->name || !raw->values || !raw->names || (raw->word_count && !raw->words) ||
        raw->rows < 1 || raw->columns < 1 || raw->rows > INT32_MAX || raw->columns > INT32_MAX)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "a raw table needs a name, its columns' names and values, and from 1 to %d "
                       "rows and columns",
                       INT32_MAX);
    own->grid = (ew_grid){.name = raw->name,
                          .rows = raw->rows,
                          .columns = raw->columns,
                          .cells = (const ew_cell *)raw->values,
                          .names = &own->names,
                          .texts = &own->texts,
                          .in_memory = true,
                          .counts_from_zero = !raw->counts_from_one,
                          .exact = raw->exact};
    EW_TRY(find_places(own, raw, error));
    EW_TRY(index_names(own, raw, error));
    EW_TRY(read_words(own, raw, error));
    return read_flags(own, raw, error);
}

void ew_raw_grid_close(ew_raw_grid *own) {
    ew_string_set_free(&own->texts);
    ew_arena_free(&own->memory);
}
