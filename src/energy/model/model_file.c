/* A stored model holds its samples, and loading fits them again: that takes milliseconds, and
 * leaves the terms free to improve. */
#include <string.h>

#include "base/error.h"
#include "base/record.h"
#include "energy/model/model.h"

static const char KIND[] = "model";
enum { VERSION = 1, BYTES_A_ROW = sizeof(uint32_t) + (EW_KNOBS + 2) * sizeof(double) };

static void transfer_flag(ew_record *record, bool *flag) {
    uint32_t value = *flag;
    ew_record_bounded(record, &value, 1);
    *flag = value;
}

/* When reading, a count is bounded by the bytes that its items would need. */
static void transfer_count(ew_record *record, size_t *count, size_t bytes_each) {
    uint32_t value = (uint32_t)*count;
    ew_record_bounded(record, &value, (uint32_t)(record->size / bytes_each));
    *count = value;
}

static void transfer_head(ew_record *record, ew_samples *samples, uint32_t *form) {
    ew_record_bounded(record, form, EW_FORMS - 1);
    for (int knob = 0; knob < EW_KNOBS; knob++)
        transfer_flag(record, &samples->uses[knob]);
    transfer_flag(record, &samples->estimated);
    EW_RECORD_VALUE(record, samples->default_core_mhz);
    EW_RECORD_VALUE(record, samples->default_mem_mhz);
    transfer_count(record, &samples->task_count, sizeof(uint32_t));
    transfer_count(record, &samples->count, BYTES_A_ROW);
}

static void transfer_row(ew_record *record, ew_sample *row) {
    transfer_count(record, &row->task, 1);
    EW_RECORD_VALUE(record, row->setting.knobs);
    EW_RECORD_VALUE(record, row->seconds);
    EW_RECORD_VALUE(record, row->watts);
}

ew_status ew_model_save(const ew_model *model, const char *path, ew_error *error) {
    ew_record record;
    ew_samples samples = model->samples;
    uint32_t form = model->form;
    ew_record_start(&record, KIND, VERSION);
    transfer_head(&record, &samples, &form);
    for (size_t task = 0; task < samples.task_count; task++) {
        size_t length = strlen(samples.tasks[task]);
        transfer_count(&record, &length, 1);
        ew_record_bytes(&record, (char *)samples.tasks[task], length);
    }
    for (size_t i = 0; i < samples.count; i++) {
        ew_sample row = samples.rows[i];
        transfer_row(&record, &row);
    }
    ew_status status = ew_record_save(&record, path, error);
    ew_record_free(&record);
    return status;
}

/* Returns false without memory. */
static bool read_samples(ew_record *record, ew_arena *memory, ew_samples *samples, uint32_t *form) {
    transfer_head(record, samples, form);
    const char **names = ew_arena_allocate(memory, samples->task_count, sizeof *names);
    ew_sample *rows = ew_arena_allocate(memory, samples->count, sizeof *rows);
    if (!names || !rows)
        return false;
    for (size_t task = 0; task < samples->task_count && !record->failed; task++) {
        size_t length = 0;
        transfer_count(record, &length, 1);
        char *name = ew_arena_allocate(memory, length + 1, 1);
        if (!name)
            return false;
        ew_record_bytes(record, name, length);
        names[task] = name;
    }
    for (size_t i = 0; i < samples->count; i++)
        transfer_row(record, &rows[i]);
    samples->tasks = names;
    samples->rows = rows;
    return true;
}

ew_status ew_model_load(const char *path, ew_model **model, ew_error *error) {
    ew_record record;
    ew_arena memory = {0};
    ew_samples samples = {0};
    uint32_t form = 0;
    *model = NULL;
    ew_status status = ew_record_load(&record, path, KIND, VERSION, error);
    if (status == EW_OK && !read_samples(&record, &memory, &samples, &form))
        status = EW_FAIL_MEMORY(error);
    if (status == EW_OK && (record.failed || record.position != record.size))
        status = EW_FAIL(error, EW_BAD_INPUT, "%s is damaged; fit its samples again", path);
    if (status == EW_OK)
        status = ew_model_fit(&samples, (ew_form)form, model, error);
    ew_arena_free(&memory);
    ew_record_free(&record);
    return status;
}
