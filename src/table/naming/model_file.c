/* The layout of the file `model`, within the frame of base/record.h. A text ends with a zero byte.
 *   1. The counts of features, of confounders, and of the table's columns if they had no names, or
 *      else 0 (u32 each). Then the text of --missing.
 *   2. For each feature, each confounder and the target: its name; whether the table also had that
 *      name in another letter case (u32); its ew_namesake (three u32); and its count of categories
 *      or classes (u32), followed by their names.
 *   3. The bytes of ew_frozen, which select/apply/saved.c defines. */
#include "evowatt/model_file.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/record.h"
#include "base/strings/string_set.h"

static const char KIND[] = "named-panel";
/* Version 2 adds each column's ew_namesake. */
enum { VERSION = 2 };

typedef struct owned_model {
    ew_named_model view; /* first, so that its address is the whole's */
    ew_model_column *columns;
    ew_record record; /* holds the texts and the frozen model */
} owned_model;

static size_t count_columns(const ew_named_model *model) {
    return (size_t)model->features + model->confounders + 1;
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

/* False without memory. */
static bool read_column(ew_record *record, ew_model_column *column) {
    uint32_t has_twin = 0;
    column->name = read_text(record);
    ew_record_bounded(record, &has_twin, 1);
    column->has_twin = has_twin;
    if (ew_record_version(record) >= 2) {
        ew_record_bounded(record, &column->place.length, (uint32_t)strlen(column->name));
        EW_RECORD_VALUE(record, column->place.order);
        EW_RECORD_VALUE(record, column->place.count);
        /* All zero is a column that came from a file of version 1. */
        record->failed |= column->place.order >= column->place.count && column->place.order > 0;
    }
    EW_RECORD_VALUE(record, column->word_count);
    column->words = (const char *)record->bytes + record->position;
    ew_string_set seen = {0};
    uint32_t code = 0;
    for (uint32_t i = 0; i < column->word_count && !record->failed; i++) {
        code = ew_string_set_add(&seen, ew_text_of(read_text(record)));
        record->failed |= code != i;
    }
    ew_string_set_free(&seen);
    return code != EW_NONE;
}

/* Leaves the record failed if it is no model. False without memory. */
static bool read_model(owned_model *own) {
    ew_record *record = &own->record;
    ew_named_model *model = &own->view;
    uint32_t most = record->size < INT32_MAX ? (uint32_t)record->size / 4 : INT32_MAX / 4;
    ew_record_bounded(record, &model->features, most);
    ew_record_bounded(record, &model->confounders, most);
    EW_RECORD_VALUE(record, model->unnamed_columns);
    const char *missing = read_text(record);
    model->missing = *missing ? missing : NULL;
    model->columns = own->columns = calloc(count_columns(model), sizeof *own->columns);
    bool done = own->columns != NULL;
    for (size_t i = 0; done && i < count_columns(model) && !record->failed; i++)
        done = read_column(record, &own->columns[i]);
    record->failed |= model->features == 0;
    model->frozen = (ew_frozen){record->bytes + record->position, record->size - record->position};
    return done;
}

static ew_status load(owned_model *own, const char *path, ew_error *error) {
    EW_TRY(ew_record_load(&own->record, path, KIND, VERSION, error));
    if (!read_model(own))
        return EW_FAIL_MEMORY(error);
    if (own->record.failed)
        return EW_FAIL(error, EW_BAD_INPUT, "%s is damaged; restore it from a copy",
                       ew_show_path(path).text);
    return EW_OK;
}

ew_status ew_named_model_load(const char *path, ew_named_model **model, ew_error *error) {
    owned_model *own = calloc(1, sizeof *own);
    ew_status status = own ? load(own, path, error) : EW_FAIL_MEMORY(error);
    *model = status == EW_OK ? &own->view : NULL;
    if (status != EW_OK)
        ew_named_model_free((ew_named_model *)own);
    return status;
}

void ew_named_model_free(ew_named_model *model) {
    owned_model *own = (owned_model *)model;
    if (!own)
        return;
    free(own->columns);
    ew_record_free(&own->record);
    free(own);
}

static void write_count(ew_record *record, uint32_t count) {
    EW_RECORD_VALUE(record, count);
}

static void write_text(ew_record *record, const char *text) {
    ew_record_bytes(record, (void *)text, strlen(text) + 1);
}

static void write_column(ew_record *record, const ew_model_column *column) {
    write_text(record, column->name);
    write_count(record, column->has_twin);
    write_count(record, column->place.length);
    write_count(record, column->place.order);
    write_count(record, column->place.count);
    write_count(record, column->word_count);
    const char *word = column->words;
    for (size_t i = 0; i < column->word_count; i++, word += strlen(word) + 1)
        write_text(record, word);
}

/* A caller's own names may be ones that no reader makes, and such a file would never open. */
static ew_status check_readable(const ew_record *written, size_t start, ew_error *error) {
    owned_model again = {
        .record = {
            .bytes = written->bytes, .size = written->size, .position = start, .reading = true}};
    bool done = !written->failed && read_model(&again);
    free(again.columns);
    if (!done)
        return EW_FAIL_MEMORY(error);
    if (again.record.failed || again.view.frozen.size == 0)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the model cannot be saved: it needs a target and a feature, its names must "
                       "be UTF-8, and no two categories of a column may be spelt the same");
    return EW_OK;
}

ew_status ew_named_model_save(const ew_named_model *model, const char *path, ew_error *error) {
    ew_record record;
    ew_record_start(&record, KIND, VERSION);
    size_t start = record.size;
    write_count(&record, model->features);
    write_count(&record, model->confounders);
    write_count(&record, model->unnamed_columns);
    write_text(&record, model->missing ? model->missing : "");
    for (size_t i = 0; i < count_columns(model); i++)
        write_column(&record, &model->columns[i]);
    ew_record_bytes(&record, (void *)model->frozen.bytes, model->frozen.size);
    ew_status status = check_readable(&record, start, error);
    if (status == EW_OK)
        status = ew_record_save(&record, path, error);
    ew_record_free(&record);
    return status;
}
