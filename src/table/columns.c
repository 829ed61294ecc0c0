/* Runs the steps of typing on tables in memory. */
#include "evowatt/columns.h"

#include <stdlib.h>
#include <string.h>

#include "table/events.h"
#include "table/raw.h"
#include "table/typing.h"

typedef struct owned_table {
    ew_typed_table view; /* first, so that its address is the whole's */
    ew_typing typing;
    ew_notes notes;
    ew_arena memory;
} owned_table;

typedef struct grids {
    ew_raw_grid table, target, confounders, event;
} grids;

typedef ew_status column_reader(ew_typing *, size_t, ew_coder *, float *, ew_error *);

static ew_status read_column(owned_table *own, column_reader *read, size_t index,
                             ew_typed_column *typed, ew_error *error) {
    float *values = ew_arena_allocate(&own->memory, own->typing.rows, sizeof *values);
    if (!values)
        return EW_FAIL_MEMORY(error);
    ew_coder coder = {0};
    ew_status status = read(&own->typing, index, &coder, values, error);
    uint32_t *level_rows = ew_arena_allocate(&own->memory, coder.count, sizeof *level_rows);
    if (level_rows && coder.count > 0)
        memcpy(level_rows, coder.first_rows, coder.count * sizeof *level_rows);
    *typed = (ew_typed_column){
        .column = index, .values = values, .levels = coder.count, .level_rows = level_rows};
    ew_coder_free(&coder);
    return status == EW_OK && !level_rows ? EW_FAIL_MEMORY(error) : status;
}

static bool needs_recoding(const ew_typed_grid *table, size_t index) {
    return table->kinds[index] == EW_KIND_CATEGORIES ||
           (table->kinds[index] == EW_KIND_NUMBERS && !(table->traits[index] & EW_PLAIN));
}

static ew_status read_columns(owned_table *own, ew_error *error) {
    const ew_typed_grid *table = &own->typing.table;
    ew_typed_table *view = &own->view;
    size_t count = 0;
    for (size_t index = 0; index < table->grid->columns; index++)
        count += needs_recoding(table, index);
    uint32_t *columns = ew_arena_allocate(&own->memory, table->grid->columns, sizeof *columns);
    ew_typed_column *typed =
        ew_arena_allocate(&own->memory, count + own->typing.confounder_count, sizeof *typed);
    if (!columns || !typed)
        return EW_FAIL_MEMORY(error);
    view->columns = columns;
    view->recoded = typed;
    view->confounders = typed + count;
    for (uint32_t index = 0; index < table->grid->columns; index++) {
        if (table->kinds[index] <= EW_KIND_CATEGORIES)
            columns[view->features++] = index;
        if (needs_recoding(table, index))
            EW_TRY(read_column(own, ew_read_feature, index, &typed[view->recoded_count++], error));
    }
    for (size_t i = 0; i < own->typing.confounder_count; i++)
        EW_TRY(read_column(own, ew_read_confounder, i, &typed[count + i], error));
    return EW_OK;
}

static ew_status take_groups(ew_typing *typing, const uint32_t *groups, ew_error *error) {
    typing->groups = calloc(typing->rows, sizeof *typing->groups);
    if (!typing->groups)
        return EW_FAIL_MEMORY(error);
    for (size_t row = 0; row < typing->rows; row++) {
        typing->groups[row] = groups[typing->kept[row]];
        if (typing->groups[row] >= typing->table.grid->rows)
            return EW_FAIL(error, EW_BAD_INPUT, "row %u: a group must be below the count of rows",
                           typing->kept[row]);
    }
    return EW_OK;
}

static ew_status assign_roles(owned_table *own, grids *given, const ew_typing_options *options,
                              ew_error *error) {
    ew_typing *typing = &own->typing;
    size_t rows = given->table.grid.rows, count = given->confounders.grid.columns;
    if ((options->event &&
         (!options->target || options->event->rows != rows || options->event->columns != 1)) ||
        (options->target && (options->target->rows != rows || options->target->columns != 1)) ||
        (options->confounders && options->confounders->rows != rows))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the target and any event must be one column each, and they and the "
                       "confounders must have the "
                       "table's %zu rows",
                       rows);
    ew_grid_column *confounders = ew_arena_allocate(&own->memory, count, sizeof *confounders);
    if (!confounders)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        confounders[i] = (ew_grid_column){&given->confounders.grid, i, NULL};
    typing->table.grid = &given->table.grid;
    typing->target.grid = options->target ? &given->target.grid : NULL;
    typing->event.grid = options->event ? &given->event.grid : NULL;
    typing->event_value = options->event_value;
    typing->confounders = confounders;
    typing->confounder_count = count;
    typing->task = options->task;
    typing->min_class_rows = options->min_class_rows;
    return EW_OK;
}

static ew_status publish(owned_table *own, ew_error *error) {
    const ew_typing *typing = &own->typing;
    const ew_string_set *sentences = &own->notes.sentences;
    const char **notes = ew_arena_allocate(&own->memory, sentences->count, sizeof *notes);
    if (!notes || own->notes.lost)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < sentences->count; i++)
        notes[i] = ew_string_set_at(sentences, i);
    own->view.note_count = sentences->count;
    own->view.notes = notes;
    own->view.note_options = own->notes.options;
    own->view.rows = typing->rows;
    own->view.kept_rows = typing->kept;
    own->view.target = typing->values;
    own->view.classes = typing->classes;
    own->view.class_rows = typing->class_rows;
    own->view.groups = typing->groups;
    return EW_OK;
}

static ew_status type_table(owned_table *own, grids *given, const ew_raw_table *raw,
                            const ew_typing_options *options, ew_error *error) {
    ew_typing *typing = &own->typing;
    EW_TRY(ew_raw_grid_open(&given->table, raw, error));
    EW_TRY(ew_raw_grid_open(&given->target, options->target, error));
    EW_TRY(ew_raw_grid_open(&given->confounders, options->confounders, error));
    EW_TRY(ew_raw_grid_open(&given->event, options->event, error));
    EW_TRY(assign_roles(own, given, options, error));
    EW_TRY(ew_find_kinds(typing, &typing->table, error));
    EW_TRY(options->target ? ew_type_target(typing, error) : ew_keep_all_rows(typing, error));
    if (options->groups)
        EW_TRY(take_groups(typing, options->groups, error));
    EW_TRY(ew_screen_columns(typing, error));
    EW_TRY(ew_report_columns(typing, error));
    EW_TRY(read_columns(own, error));
    if (options->event) {
        uint8_t *events = ew_arena_allocate(&own->memory, typing->rows, sizeof *events);
        own->view.events = events;
        EW_TRY(events ? ew_read_events(typing, events, &(bool){false}, error)
                      : EW_FAIL_MEMORY(error));
    }
    return publish(own, error);
}

ew_status ew_table_type(const ew_raw_table *raw, const ew_typing_options *options,
                        ew_typed_table **typed, ew_error *error) {
    *typed = NULL;
    if (!raw)
        return EW_FAIL(error, EW_BAD_INPUT, "there is no table to type");
    owned_table *own = calloc(1, sizeof *own);
    if (!own)
        return EW_FAIL_MEMORY(error);
    grids given = {0};
    ew_notes remarks = {0};
    own->notes.finds_options = true;
    own->typing = (ew_typing){.notes = &own->notes, .remarks = &remarks};
    ew_status status =
        type_table(own, &given, raw, options ? options : &(ew_typing_options){0}, error);
    own->typing.remarks = NULL;
    ew_string_set_free(&remarks.sentences);
    ew_raw_grid_close(&given.table);
    ew_raw_grid_close(&given.target);
    ew_raw_grid_close(&given.event);
    ew_raw_grid_close(&given.confounders);
    if (status == EW_OK)
        *typed = &own->view;
    else
        ew_typed_table_free(&own->view);
    return status;
}

void ew_typed_table_free(ew_typed_table *typed) {
    owned_table *own = (owned_table *)typed;
    if (!own)
        return;
    ew_typing_free(&own->typing);
    ew_string_set_free(&own->notes.sentences);
    free(own->notes.options);
    ew_arena_free(&own->memory);
    free(own);
}

ew_status ew_table_recode(const ew_raw_table *raw, size_t column, const ew_known_words *known,
                          double *values, ew_error *error) {
    if (!raw || column >= raw->columns)
        return EW_FAIL(error, EW_BAD_INPUT, "the table has no column %zu", column);
    ew_raw_grid own;
    ew_coder coder = {0};
    ew_status status = ew_raw_grid_open(&own, raw, error);
    const char *word = known->words;
    for (size_t i = 0; status == EW_OK && i < known->count; i++, word += strlen(word) + 1)
        status = ew_coder_teach(&coder, word) ? EW_OK : EW_FAIL_MEMORY(error);
    if (status == EW_OK)
        status = ew_column_recode((ew_grid_column){&own.grid, column, NULL}, raw->rows, &coder,
                                  known->is_target, values, error);
    ew_coder_free(&coder);
    ew_raw_grid_close(&own);
    return status;
}
