/* Stores a frozen model with the names that match it to another table. docs/output.md gives the
 * layout. */
#include "io/dataset/dataset.h"

#include <stdio.h>
#include <stdlib.h>

#include "io/csv_cell.h"

static const char KIND[] = "named-panel";
enum { VERSION = 2 };

static void write_count(ew_record *record, size_t count) {
    uint32_t stored = (uint32_t)count;
    EW_RECORD_VALUE(record, stored);
}

static void write_text(ew_record *record, const char *text) {
    ew_record_bytes(record, (void *)text, strlen(text) + 1);
}

static void write_column(ew_record *record, const ew_dataset *dataset, const char *name,
                         ew_namesake place, const ew_string_set *texts, const uint32_t *indices,
                         size_t count) {
    write_text(record, name);
    write_count(record,
                ew_string_set_find_like(&dataset->header.names, ew_text_of(name)) == EW_SEVERAL);
    write_count(record, place.length);
    write_count(record, place.order);
    write_count(record, place.count);
    write_count(record, count);
    for (size_t i = 0; i < count; i++)
        write_text(record, ew_string_set_at(texts, indices ? indices[i] : i));
}

ew_status ew_panel_file_write(const char *path, const ew_dataset *dataset, const uint32_t *features,
                              size_t count, ew_frozen frozen, ew_error *error) {
    const ew_table *table = &dataset->table;
    bool valid = table->target && frozen.size > 0;
    for (size_t i = 0; i < count; i++)
        valid &= features[i] < table->features;
    if (!valid)
        return EW_FAIL(error, EW_BAD_INPUT, "the model and its features are not of this table");
    ew_record record;
    ew_record_start(&record, KIND, VERSION);
    write_count(&record, count);
    write_count(&record, dataset->confounders.features);
    write_count(&record, dataset->unnamed_columns);
    write_text(&record, dataset->missing ? dataset->missing : "");
    for (size_t i = 0; i < count; i++) {
        uint32_t levels = table->levels ? table->levels[features[i]] : 0;
        write_column(
            &record, dataset, ew_dataset_feature_name(dataset, features[i]),
            ew_header_namesake(&dataset->header, dataset->columns[features[i]]), &dataset->texts,
            levels ? dataset->level_texts + dataset->first_level[features[i]] : NULL, levels);
    }
    for (size_t i = 0; i < dataset->confounders.features; i++) {
        const ew_vocabulary *own = &dataset->confounder_words[i];
        write_column(&record, dataset, own->name, own->place, &own->words, NULL, own->words.count);
    }
    /* In a new table, x1 would be a feature. */
    write_column(&record, dataset, dataset->unnamed_labels ? "label" : dataset->classes.name,
                 dataset->unnamed_labels ? (ew_namesake){0, 0, 1} : dataset->target_place,
                 &dataset->texts, dataset->classes.texts, table->classes);
    ew_record_bytes(&record, (void *)frozen.bytes, frozen.size);
    ew_status status = ew_record_save(&record, path, error);
    ew_record_free(&record);
    return status;
}

/* Names reach terminals and JSON, so they must be as clean as a reader leaves them. */
static const char *read_text(ew_record *record) {
    char *text = (char *)record->bytes + record->position;
    const char *end = record->failed ? NULL : memchr(text, 0, record->size - record->position);
    record->failed = !end || !ew_text_is_utf8(ew_text_of(text));
    if (record->failed)
        return "";
    ew_blank_controls(text, (size_t)(end - text));
    record->position += (size_t)(end - text) + 1;
    return text;
}

static char *composed_copy(const char *stored) {
    ew_text text = ew_text_of(stored);
    char *copy;
    return !ew_text_compose(&text, &copy) || copy ? copy : strdup(stored);
}

static bool read_column(ew_record *record, ew_vocabulary *column) {
    uint32_t count = 0, has_twin = 0;
    column->name = composed_copy(read_text(record));
    if (!column->name)
        return false;
    ew_record_bounded(record, &has_twin, 1);
    column->has_twin = has_twin;
    if (ew_record_version(record) >= 2) {
        ew_record_bounded(record, &column->place.length, (uint32_t)strlen(column->name));
        EW_RECORD_VALUE(record, column->place.order);
        EW_RECORD_VALUE(record, column->place.count);
        record->failed |= column->place.order >= column->place.count;
    }
    EW_RECORD_VALUE(record, count);
    for (uint32_t i = 0; i < count && !record->failed; i++) {
        uint32_t code = ew_string_set_add(&column->words, ew_text_of(read_text(record)));
        if (code == EW_NONE)
            return false;
        record->failed |= code != i;
    }
    return true;
}

static ew_status read_model(const char *path, ew_panel_file *file, ew_error *error) {
    ew_record *record = &file->record;
    EW_TRY(ew_record_load(record, path, KIND, VERSION, error));
    uint32_t most = record->size < INT32_MAX ? (uint32_t)record->size / 4 : INT32_MAX / 4;
    ew_record_bounded(record, &file->features, most);
    ew_record_bounded(record, &file->confounders, most);
    EW_RECORD_VALUE(record, file->unnamed_columns);
    file->missing = read_text(record);
    size_t count = (size_t)file->features + file->confounders + 1;
    file->columns = calloc(count, sizeof *file->columns);
    for (size_t i = 0; i < count && !record->failed; i++)
        if (!file->columns || !read_column(record, &file->columns[i]))
            return EW_FAIL_MEMORY(error);
    if (record->failed || file->features == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "%s is damaged; restore it from a copy",
                       ew_show_path(path).text);
    file->frozen = (ew_frozen){record->bytes + record->position, record->size - record->position};
    return EW_OK;
}

ew_status ew_panel_file_read(const char *path, ew_panel_file **file, ew_error *error) {
    *file = calloc(1, sizeof **file);
    ew_status status = *file ? read_model(path, *file, error) : EW_FAIL_MEMORY(error);
    if (status != EW_OK) {
        ew_panel_file_free(*file);
        *file = NULL;
    }
    return status;
}

void ew_panel_file_free(ew_panel_file *file) {
    if (!file)
        return;
    ew_vocabularies_free(file->columns, (size_t)file->features + file->confounders + 1);
    ew_record_free(&file->record);
    free(file);
}

ew_frozen ew_panel_file_frozen(const ew_panel_file *file) {
    return file->frozen;
}

/* The confounders and the columns of categories, as an option lists them. NULL without memory. */
static char *list_exact(const ew_panel_file *model) {
    char *list = NULL;
    size_t size;
    FILE *stream = open_memstream(&list, &size);
    for (size_t i = 0; stream && i < model->features + model->confounders; i++) {
        if (model->columns[i].words.count || i >= model->features) {
            /* The number after a shared name may be another in the new table. */
            const ew_vocabulary *own = &model->columns[i];
            char *shared = own->place.count > 1 ? strndup(own->name, own->place.length) : NULL;
            ew_csv_write_text(stream, shared ? shared : own->name);
            putc(',', stream);
            free(shared);
        }
    }
    if (stream && fclose(stream) == 0)
        return list;
    free(list);
    return NULL;
}

ew_status ew_dataset_read_for_panel(const char *path, const ew_read_options *options,
                                    const ew_panel_file *file, ew_dataset **dataset,
                                    ew_error *error) {
    ew_read_options own = options ? *options : (ew_read_options){0};
    char *exact = list_exact(file);
    own.without_target = !own.target;
    own.target = own.target ? own.target : file->columns[file->features + file->confounders].name;
    own.adjust = exact;
    if (!own.missing && *file->missing)
        own.missing = file->missing;
    own.task = own.categorical = own.keep = NULL;
    *dataset = NULL;
    ew_status status =
        exact ? ew_read_dataset(path, &own, file, dataset, error) : EW_FAIL_MEMORY(error);
    free(exact);
    return status;
}
