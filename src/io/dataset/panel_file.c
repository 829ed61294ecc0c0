/* The model file of a dataset. Its layout is the core's. */
#include "io/dataset/dataset.h"

#include <stdio.h>
#include <stdlib.h>

#include "io/csv_cell.h"

struct ew_panel_file {
    ew_named_model *stored;
    ew_named_model model; /* the same, with its names in the readers' Unicode form */
    ew_arena memory;
};

/* Gives the column some of the texts, or the first `count`. False without memory. */
static bool add_words(ew_model_column *column, const ew_string_set *texts, const uint32_t *indices,
                      size_t count, ew_arena *memory) {
    size_t size = 1;
    for (size_t i = 0; i < count; i++)
        size += strlen(ew_string_set_at(texts, indices ? indices[i] : i)) + 1;
    char *next = ew_arena_allocate(memory, size, 1);
    column->words = next;
    column->word_count = (uint32_t)count;
    for (size_t i = 0; next && i < count; i++)
        next = stpcpy(next, ew_string_set_at(texts, indices ? indices[i] : i)) + 1;
    return next != NULL;
}

/* A column that may be a sample sheet's. */
static ew_model_column describe_role(const ew_dataset *dataset, const char *name,
                                     ew_namesake place) {
    uint32_t found = ew_string_set_find_like(&dataset->header.names, ew_text_of(name));
    return (ew_model_column){.name = name, .has_twin = found == EW_SEVERAL, .place = place};
}

static bool describe_columns(const ew_dataset *dataset, const uint32_t *features, size_t count,
                             ew_model_column *column, ew_arena *memory) {
    const ew_table *table = &dataset->table;
    bool done = true;
    for (size_t i = 0; i < count; i++, column++) {
        *column = ew_header_describe(&dataset->header, dataset->columns[features[i]]);
        if (table->levels && table->levels[features[i]])
            done &= add_words(column, &dataset->texts,
                              dataset->level_texts + dataset->first_level[features[i]],
                              table->levels[features[i]], memory);
    }
    for (size_t i = 0; i < dataset->confounders.features; i++, column++) {
        const ew_vocabulary *own = &dataset->confounder_words[i];
        *column = describe_role(dataset, own->name, own->place);
        done &= add_words(column, &own->words, NULL, own->words.count, memory);
    }
    /* In a new table, x1 would be a feature. */
    *column = dataset->unnamed_labels
                  ? describe_role(dataset, "label", (ew_namesake){0, 0, 1})
                  : describe_role(dataset, dataset->classes.name, dataset->target_place);
    return done &&
           add_words(column, &dataset->texts, dataset->classes.texts, table->classes, memory);
}

ew_status ew_panel_file_write(const char *path, const ew_dataset *dataset, const uint32_t *features,
                              size_t count, ew_frozen frozen, ew_error *error) {
    const ew_table *table = &dataset->table;
    bool valid = table->target && frozen.size > 0;
    for (size_t i = 0; i < count; i++)
        valid &= features[i] < table->features;
    if (!valid)
        return EW_FAIL(error, EW_BAD_INPUT, "the model and its features are not of this table");
    ew_arena memory = {0};
    ew_model_column *columns =
        ew_arena_allocate(&memory, count + dataset->confounders.features + 1, sizeof *columns);
    ew_named_model model = {.features = (uint32_t)count,
                            .confounders = (uint32_t)dataset->confounders.features,
                            .columns = columns,
                            .unnamed_columns = dataset->unnamed_columns,
                            .missing = dataset->missing,
                            .frozen = frozen};
    ew_status status = columns && describe_columns(dataset, features, count, columns, &memory)
                           ? ew_named_model_save(&model, path, error)
                           : EW_FAIL_MEMORY(error);
    ew_arena_free(&memory);
    return status;
}

static bool compose_name(ew_model_column *column, ew_arena *memory) {
    ew_text name = ew_text_of(column->name);
    size_t number_length = name.length - column->place.length;
    char *copy;
    if (!ew_text_compose(&name, &copy))
        return false;
    if (copy) {
        column->name = ew_arena_format(memory, "%s", copy);
        column->place.length =
            name.length > number_length ? (uint32_t)(name.length - number_length) : 0;
    }
    free(copy);
    return column->name != NULL;
}

static ew_status read_model(const char *path, ew_panel_file *file, ew_error *error) {
    EW_TRY(ew_named_model_load(path, &file->stored, error));
    file->model = *file->stored;
    size_t count = (size_t)file->model.features + file->model.confounders + 1;
    ew_model_column *columns = ew_arena_allocate(&file->memory, count, sizeof *columns);
    file->model.columns = columns;
    bool done = columns != NULL;
    for (size_t i = 0; done && i < count; i++) {
        columns[i] = file->stored->columns[i];
        done = compose_name(&columns[i], &file->memory);
    }
    return done ? EW_OK : EW_FAIL_MEMORY(error);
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
    ew_named_model_free(file->stored);
    ew_arena_free(&file->memory);
    free(file);
}

ew_frozen ew_panel_file_frozen(const ew_panel_file *file) {
    return file->model.frozen;
}

/* The confounders and the columns of categories, as an option lists them. NULL without memory. */
static char *list_exact(const ew_named_model *model) {
    char *list = NULL;
    size_t size;
    FILE *stream = open_memstream(&list, &size);
    for (size_t i = 0; stream && i < model->features + model->confounders; i++) {
        if (model->columns[i].word_count || i >= model->features) {
            /* The number after a shared name may be another in the new table. */
            const ew_model_column *own = &model->columns[i];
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
    const ew_named_model *model = &file->model;
    char *exact = list_exact(model);
    own.without_target = !own.target;
    own.target =
        own.target ? own.target : model->columns[model->features + model->confounders].name;
    own.adjust = exact;
    if (!own.missing)
        own.missing = model->missing;
    own.task = own.categorical = own.keep = NULL;
    *dataset = NULL;
    ew_status status =
        exact ? ew_read_dataset(path, &own, model, dataset, error) : EW_FAIL_MEMORY(error);
    free(exact);
    return status;
}
