/* Writes part of a dataset as CSV that reads back to the same values. */
#include "io/dataset/dataset.h"

#include <math.h>

#include "base/atomic_file.h"
#include "io/csv_cell.h"

typedef struct csv_writing {
    const ew_dataset *dataset;
    const uint32_t *features;
    size_t count;
    FILE *stream;
    bool line_started;
} csv_writing;

static void write_text(csv_writing *writing, const char *text) {
    if (writing->line_started)
        putc(',', writing->stream);
    writing->line_started = true;
    ew_csv_write_text(writing->stream, text);
}

static void write_caption(csv_writing *writing, uint32_t index) {
    const char *text = ew_string_set_at(&writing->dataset->texts, index);
    write_text(writing, *text ? text : "NA");
}

static void end_line(csv_writing *writing) {
    putc('\n', writing->stream);
    writing->line_started = false;
}

static void write_header(csv_writing *writing) {
    const ew_dataset *dataset = writing->dataset;
    if (dataset->row_names.name)
        write_text(writing, dataset->row_names.name);
    if (dataset->group_names.name)
        write_text(writing, dataset->group_names.name);
    for (size_t i = 0; i < writing->count; i++)
        write_text(writing, ew_dataset_feature_name(dataset, writing->features[i]));
    if (dataset->classes.name)
        write_text(writing, dataset->classes.name);
    if (dataset->events)
        write_text(writing, dataset->event_column);
    end_line(writing);
}

/* The same --event reads it back. */
static const char *event_text(const ew_dataset *dataset, size_t row) {
    const char *value = dataset->event_value ? dataset->event_value : "1";
    return dataset->events[row]                                 ? value
           : strcmp(value, "0") == 0 || strcmp(value, "2") == 0 ? "1"
                                                                : "0";
}

static void write_row(csv_writing *writing, size_t row) {
    const ew_dataset *dataset = writing->dataset;
    const ew_table *table = &dataset->table;
    ew_sparse_places places = {table->starts, table->value_rows, .whole_index = SIZE_MAX};
    ew_grid grid = {
        .rows = table->rows, .cells = dataset->cells, .sparse = table->starts ? &places : NULL};
    if (dataset->row_names.name)
        write_caption(writing, dataset->row_names.texts[row]);
    if (dataset->group_names.name)
        write_caption(writing, dataset->group_names.texts[row]);
    for (size_t i = 0; i < writing->count; i++) {
        uint32_t feature = writing->features[i];
        float value = ew_column_cell((ew_grid_column){.grid = &grid, .index = feature}, row).number;
        if (isnan(value))
            write_text(writing, "NA");
        else if (table->levels && table->levels[feature] > 0)
            write_caption(writing,
                          dataset->level_texts[dataset->first_level[feature] + (uint32_t)value]);
        else
            write_text(writing, ew_format_float(value).text);
    }
    if (table->classes > 0)
        write_caption(writing, dataset->classes.texts[(size_t)table->target[row]]);
    else if (table->target)
        write_text(writing, ew_format_double(table->target[row]).text);
    if (dataset->events)
        write_text(writing, event_text(dataset, row));
    end_line(writing);
}

ew_status ew_dataset_write_csv(const ew_dataset *dataset, const uint32_t *features, size_t count,
                               const char *path, ew_error *error) {
    for (size_t i = 0; i < count; i++)
        if (features[i] >= dataset->table.features)
            return EW_FAIL(error, EW_BAD_INPUT, "there is no feature %u in a table of %zu",
                           features[i], dataset->table.features);
    ew_atomic_file file;
    EW_TRY(ew_atomic_file_open(&file, path, error));
    csv_writing writing = {dataset, features, count, file.stream, false};
    write_header(&writing);
    for (size_t row = 0; row < dataset->table.rows && !ferror(file.stream); row++)
        write_row(&writing, row);
    return ew_atomic_file_commit(&file, error);
}
