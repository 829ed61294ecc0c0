/* Files of samples and of candidates. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/array.h"
#include "base/atomic_file.h"
#include "base/error.h"
#include "base/strings/notes.h"
#include "base/strings/string_set.h"
#include "evowatt/experiments.h"
#include "evowatt/plan.h"
#include "io/csv_cell.h"
#include "io/number.h"
#include "io/records/records.h"

/* A column that is no knob may yet set time or power, as a batch size does. Rows that differ in it
 * would be averaged as repeats, so the reader looks for one. */

/* Start from zero, but for `index`. */
typedef struct other_column {
    uint32_t index; /* in the file */
    ew_string_set values;
    uint8_t *levels; /* of each row; no longer kept once the values are too many for a setting */
    size_t capacity;
} other_column;

enum { MOST_LEVELS = 64 };
/* The root mean square of a column's effects on the logarithm: two levels a tenth apart. */
static const double LEAST_EFFECT = 0.05;

/* How far a row's figure lies from the mean of its setting's repeats, in logarithms. */
typedef struct deviation {
    const ew_sample *row;
    double figures[2]; /* of time and power */
} deviation;

typedef struct repeated_rows {
    const ew_sample *first; /* of the file */
    deviation *rows;        /* by task */
    size_t count, settings;
} repeated_rows;

/* False without memory. */
static bool add_cell(other_column *column, size_t row, const char *cell) {
    if (column->values.count > MOST_LEVELS)
        return true;
    uint32_t level = ew_string_set_add(&column->values, ew_text_of(cell));
    if (level == EW_NONE || !EW_RESERVE(column->levels, column->capacity, row + 1))
        return false;
    column->levels[row] = (uint8_t)level;
    return true;
}

static void free_other_column(other_column *column) {
    ew_string_set_free(&column->values);
    free(column->levels);
}

static int by_setting(const void *first, const void *second) {
    const ew_sample *one = ((const deviation *)first)->row;
    const ew_sample *other = ((const deviation *)second)->row;
    if (one->task != other->task)
        return one->task < other->task ? -1 : 1;
    for (int knob = 0; knob < EW_KNOBS; knob++)
        if (one->setting.knobs[knob] != other->setting.knobs[knob])
            return one->setting.knobs[knob] < other->setting.knobs[knob] ? -1 : 1;
    return 0;
}

/* Centres each setting's rows, and drops a setting that has only one. */
static void keep_repeats(repeated_rows *repeats, size_t count) {
    deviation *rows = repeats->rows;
    qsort(rows, count, sizeof *rows, by_setting);
    for (size_t first = 0, end = 0; first < count; first = end) {
        double sums[2] = {0};
        for (; end < count && by_setting(&rows[first], &rows[end]) == 0; end++)
            for (int figure = 0; figure < 2; figure++)
                sums[figure] += rows[end].figures[figure];
        if (end - first == 1)
            continue;
        repeats->settings++;
        for (size_t i = first; i < end; i++) {
            for (int figure = 0; figure < 2; figure++)
                rows[i].figures[figure] -= sums[figure] / (double)(end - first);
            rows[repeats->count++] = rows[i];
        }
    }
}

/* An analysis of variance, in which each task has its own effect for each level. */
static bool explains(const repeated_rows *repeats, const other_column *column, int figure) {
    const deviation *row = repeats->rows, *end = row + repeats->count;
    double total = 0, explained = 0, effects = 0;
    while (row < end) {
        double sums[MOST_LEVELS] = {0}, counts[MOST_LEVELS] = {0};
        for (uint32_t task = row->row->task; row < end && row->row->task == task; row++) {
            uint8_t level = column->levels[row->row - repeats->first];
            sums[level] += row->figures[figure];
            counts[level]++;
            total += row->figures[figure] * row->figures[figure];
        }
        effects--;
        for (size_t level = 0; level < MOST_LEVELS; level++) {
            effects += counts[level] > 0;
            explained += sums[level] * sums[level] / fmax(1, counts[level]);
        }
    }
    double freedom = (double)(repeats->count - repeats->settings) - effects;
    if (effects < 1 || freedom < 2 ||
        explained < LEAST_EFFECT * LEAST_EFFECT * (double)repeats->count)
        return false;
    /* Noise passes this F less than three times in a hundred, and far less with more rows. */
    double least_ratio = 10 + 100 / (freedom * freedom);
    return explained / effects > least_ratio * (total - explained) / freedom;
}

/* Sets `found` to the first such column, or to NULL. */
static ew_status find_hidden_knob(const ew_samples *samples, const other_column *columns,
                                  size_t count, const other_column **found, ew_error *error) {
    *found = NULL;
    if (count == 0)
        return EW_OK;
    repeated_rows repeats = {samples->rows, calloc(samples->count, sizeof(deviation)), 0, 0};
    if (!repeats.rows)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < samples->count; i++) {
        const ew_sample *row = &samples->rows[i];
        repeats.rows[i] = (deviation){row, {log(row->seconds), log(row->watts)}};
    }
    keep_repeats(&repeats, samples->count);
    for (const other_column *column = columns; column < columns + count && !*found; column++)
        if (column->values.count <= MOST_LEVELS &&
            (explains(&repeats, column, 0) || explains(&repeats, column, 1)))
            *found = column;
    free(repeats.rows);
    return EW_OK;
}

enum { TASK = EW_KNOBS, TIME, POWER, ENERGY, ESTIMATED_POWER, COLUMNS };
enum { MOST_ROWS = 1000000 };

struct ew_sample_file {
    ew_samples samples;
    ew_listing ignored;
    ew_string_set names;
    ew_sample *rows;
    size_t capacity;
    const char **tasks;
};

typedef struct reader {
    ew_records records;
    const char *names[COLUMNS + 1];
    uint32_t columns[COLUMNS];
    bool with_figures;
    int power; /* which column gives it */
    ew_sample_file *file;
    other_column *others;
    size_t other_count;
} reader;

static const char *column_name(int column) {
    static const char *const others[] = {"task", "time_s", "power_w", "energy_j",
                                         "estimated_power_w"};
    return column < EW_KNOBS ? ew_knob_name(column) : others[column - EW_KNOBS];
}

static ew_status note_ignored(reader *own, ew_error *error) {
    if (!(own->others = calloc(own->records.width + 1, sizeof *own->others)))
        return EW_FAIL_MEMORY(error);
    ew_tally ignored = {0};
    for (uint32_t i = 0; i < own->records.width; i++) {
        bool known = ew_fields_is_blank(&own->records.header, i);
        for (int column = 0; column < COLUMNS; column++)
            known |= own->columns[column] == i;
        if (!known)
            ew_tally_add(&ignored, ew_fields_at(&own->records.header, i));
        if (!known && own->with_figures)
            own->others[own->other_count++].index = i;
    }
    if (ignored.count)
        own->file->ignored = ew_tally_list(&ignored);
    return EW_OK;
}

static ew_status find_columns(reader *own, ew_error *error) {
    ew_records *records = &own->records;
    bool has_knob = false;
    for (int column = 0; column < COLUMNS; column++)
        EW_TRY(ew_records_find(records, own->names[column], &own->columns[column], error));
    for (int knob = 0; knob < EW_KNOBS; knob++)
        has_knob |= own->file->samples.uses[knob] = own->columns[knob] != EW_NONE;
    if (!has_knob)
        return EW_FAIL_RECORD(records, error, "no column is a knob; name at least one of %s",
                              "core_mhz, mem_mhz, power_limit_w, cpu_mhz, threads and gpu_share");
    EW_TRY(note_ignored(own, error));
    if (!own->with_figures)
        return EW_OK;
    own->power = POWER;
    for (int column = ESTIMATED_POWER; column >= POWER; column--)
        own->power = own->columns[column] != EW_NONE ? column : own->power;
    own->file->samples.estimated = own->power == ESTIMATED_POWER;
    EW_TRY(ew_records_require(records, own->names[TIME], &own->columns[TIME], error));
    return ew_records_require(records, own->names[own->power], &own->columns[own->power], error);
}

static ew_status read_task(reader *own, ew_sample *row, ew_error *error) {
    const char *name = "task";
    if (own->columns[TASK] != EW_NONE)
        EW_TRY(ew_records_text(&own->records, own->columns[TASK], &name, error));
    else if (!own->with_figures)
        return EW_OK;
    for (const char *letter = name; *letter; letter++)
        if (iscntrl((unsigned char)*letter))
            return EW_FAIL_RECORD(&own->records, error,
                                  "task '%s' has a control character; remove it",
                                  ew_show(name).text);
    row->task = ew_string_set_add(&own->file->names, ew_text_of(name));
    if (row->task == EW_NONE)
        return EW_FAIL_MEMORY(error);
    if (row->task >= EW_MOST_TASKS)
        return EW_FAIL_RECORD(&own->records, error, "there are over %d tasks; split the file",
                              EW_MOST_TASKS);
    return EW_OK;
}

static ew_status read_row(reader *own, ew_sample *row, ew_error *error) {
    ew_records *records = &own->records;
    const bool *uses = own->file->samples.uses;
    *row = (ew_sample){.seconds = 1, .watts = 1};
    EW_TRY(read_task(own, row, error));
    for (int knob = 0; knob < EW_KNOBS; knob++)
        if (uses[knob])
            EW_TRY(
                ew_records_number(records, own->columns[knob], &row->setting.knobs[knob], error));
    if (own->with_figures) {
        EW_TRY(ew_records_number(records, own->columns[TIME], &row->seconds, error));
        EW_TRY(ew_records_number(records, own->columns[own->power], &row->watts, error));
        row->watts /= own->power == ENERGY ? row->seconds : 1;
    }
    for (other_column *other = own->others; other < own->others + own->other_count; other++)
        if (!add_cell(other, own->file->samples.count, ew_records_cell(records, other->index)))
            return EW_FAIL_MEMORY(error);
    ew_error cause;
    if (ew_sample_check(uses, row, &cause) != EW_OK)
        return EW_FAIL_RECORD(records, error, "%s", cause.message);
    return EW_OK;
}

static ew_status check_others(const reader *own, ew_error *error) {
    const other_column *found;
    EW_TRY(find_hidden_knob(&own->file->samples, own->others, own->other_count, &found, error));
    if (!found)
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "in %s, time or power depends on the column '%s', which is not a knob; make its "
                   "values part of the column task, or remove it to average over them",
                   own->records.input.name.text,
                   ew_show(ew_fields_at(&own->records.header, found->index)).text);
}

static ew_status read_rows(reader *own, const char *path, const char *encoding, ew_error *error) {
    ew_sample_file *file = own->file;
    ew_samples *samples = &file->samples;
    for (int column = 0; column < COLUMNS; column++)
        own->names[column] = column_name(column);
    EW_TRY(ew_records_open(&own->records, path, encoding, own->names, error));
    EW_TRY(find_columns(own, error));
    for (bool found;; samples->count++) {
        EW_TRY(ew_records_next(&own->records, &found, error));
        if (!found)
            break;
        if (samples->count == MOST_ROWS)
            return EW_FAIL_RECORD(&own->records, error, "there are over %d rows; split the file",
                                  MOST_ROWS);
        if (!EW_RESERVE(file->rows, file->capacity, samples->count + 1))
            return EW_FAIL_MEMORY(error);
        EW_TRY(read_row(own, &file->rows[samples->count], error));
    }
    samples->rows = file->rows;
    samples->task_count = file->names.count;
    samples->tasks = file->tasks = calloc(samples->task_count + 1, sizeof *file->tasks);
    if (!file->tasks)
        return EW_FAIL_MEMORY(error);
    for (size_t task = 0; task < samples->task_count; task++)
        file->tasks[task] = ew_string_set_at(&file->names, task);
    return check_others(own, error);
}

ew_status ew_sample_file_read(const char *path, const char *encoding, bool with_figures,
                              ew_sample_file **file, ew_error *error) {
    reader own = {.with_figures = with_figures, .file = calloc(1, sizeof **file)};
    ew_status status = own.file ? read_rows(&own, path, encoding, error) : EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < own.other_count; i++)
        free_other_column(&own.others[i]);
    free(own.others);
    if (own.file)
        ew_records_close(&own.records);
    *file = status == EW_OK ? own.file : NULL;
    if (status != EW_OK)
        ew_sample_file_free(own.file);
    return status;
}

ew_status ew_samples_read(const char *path, ew_sample_file **file, ew_error *error) {
    return ew_sample_file_read(path, NULL, true, file, error);
}

ew_status ew_candidates_read(const char *path, ew_sample_file **file, ew_error *error) {
    return ew_sample_file_read(path, NULL, false, file, error);
}

void ew_sample_file_free(ew_sample_file *file) {
    if (!file)
        return;
    ew_string_set_free(&file->names);
    free(file->rows);
    free(file->tasks);
    free(file);
}

const ew_samples *ew_sample_file_samples(const ew_sample_file *file) {
    return file ? &file->samples : NULL;
}

const char *ew_sample_file_ignored(const ew_sample_file *file) {
    return *file->ignored.text ? file->ignored.text : NULL;
}

bool ew_sample_file_keep_task(ew_sample_file *file, const char *name) {
    uint32_t task = file->names.count ? ew_string_set_find(&file->names, ew_text_of(name)) : 0;
    if (task == EW_NONE)
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < file->samples.count; i++)
        if (file->rows[i].task == task)
            file->rows[kept++] = (ew_sample){.setting = file->rows[i].setting};
    file->samples.count = kept;
    file->tasks[0] = name;
    file->samples.task_count = 1;
    ew_string_set_free(&file->names);
    file->names = (ew_string_set){0};
    return true;
}

/* A fit knows nothing of parameters, so each mix of their values is a task of its own. */
static bool write_task(FILE *stream, const ew_samples *samples, const ew_sample *row) {
    ew_arena memory = {0};
    const char *name = samples->tasks[row->task];
    for (size_t i = 0; name && i < samples->parameter_count; i++)
        name = ew_arena_format(&memory, "%s %s=%s", name, samples->parameters[i].name,
                               samples->parameters[i].values[row->setting.picks[i]]);
    if (name)
        ew_csv_write_text(stream, name);
    ew_arena_free(&memory);
    for (size_t i = 0; i < samples->parameter_count; i++) {
        const char *value = samples->parameters[i].values[row->setting.picks[i]];
        fputc(',', stream);
        if (isfinite(ew_number_parse(ew_text_of(value), '.')))
            fputs(value, stream);
        else
            ew_csv_write_text(stream, value);
    }
    return name;
}

ew_status ew_samples_write(const ew_samples *samples, const char *path, ew_error *error) {
    ew_atomic_file file;
    EW_TRY(ew_atomic_file_open(&file, path, error));
    bool whole = true;
    fputs(column_name(TASK), file.stream);
    for (size_t i = 0; i < samples->parameter_count; i++) {
        fputc(',', file.stream);
        ew_csv_write_text(file.stream, samples->parameters[i].name);
    }
    for (int knob = 0; knob < EW_KNOBS; knob++)
        if (samples->uses[knob])
            fprintf(file.stream, ",%s", column_name(knob));
    fprintf(file.stream, ",%s,%s\n", column_name(TIME),
            column_name(samples->estimated ? ESTIMATED_POWER : POWER));
    for (const ew_sample *row = samples->rows; row < samples->rows + samples->count; row++) {
        whole &= write_task(file.stream, samples, row);
        for (int knob = 0; knob < EW_KNOBS; knob++)
            if (samples->uses[knob])
                fprintf(file.stream, ",%s", ew_format_double(row->setting.knobs[knob]).text);
        fprintf(file.stream, ",%s,%s\n", ew_format_double(row->seconds).text,
                ew_format_double(row->watts).text);
    }
    EW_TRY(ew_atomic_file_commit(&file, error));
    return whole ? EW_OK : EW_FAIL_MEMORY(error);
}
