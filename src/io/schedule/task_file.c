/* Tells the formats of a file of tasks apart, and reads our own table. */
#include <math.h>

#include "io/schedule/task_list.h"

enum {
    ID,
    ARRIVAL,
    DEADLINE,
    P0,
    GAMMA,
    C,
    D,
    DELTA,
    T0,
    PAIRS,
    MODEL,
    RUNS,
    DEFAULT,
    DEFAULT_WATTS,
    COMMAND,
    COLUMNS
};

static const char *const NAMES[] = {
    "id",   "arrival_s", "deadline_s", "p0_w", "gamma_w",   "c_w",       "d_s",     "delta",
    "t0_s", "pairs",     "model",      "runs", "default_s", "default_w", "command", NULL};

static ew_status keep_text(ew_task_list *list, const ew_records *records, uint32_t column,
                           uint32_t *index, ew_error *error) {
    const char *text;
    *index = EW_NONE;
    if (!*ew_records_cell(records, column))
        return EW_OK;
    EW_TRY(ew_records_text(records, column, &text, error));
    *index = ew_string_set_add(&list->texts, ew_text_of(text));
    return *index == EW_NONE ? EW_FAIL_MEMORY(error) : EW_OK;
}

static ew_status read_numbers(ew_records *records, const uint32_t *columns, bool has_model,
                              double *values, ew_error *error) {
    for (int i = ARRIVAL; i <= DEFAULT_WATTS; i++) {
        bool given = *ew_records_cell(records, columns[i]), of_mei = i >= P0 && i <= T0;
        bool of_model = i >= RUNS;
        if (given && (has_model ? of_mei : of_model))
            return EW_FAIL_RECORD(records, error, "%s is for tasks %s a model; leave it empty",
                                  NAMES[i], has_model ? "without" : "with");
        if (of_mei && !has_model && columns[i] == EW_NONE)
            return EW_FAIL_RECORD(records, error, "the task names no model, and there is no %s",
                                  NAMES[i]);
        if (i != MODEL && (given || i <= DEADLINE || (of_mei && !has_model)))
            EW_TRY(ew_records_number(records, columns[i], &values[i], error));
        if (given && of_model && values[i] <= 0)
            return EW_FAIL_RECORD(records, error, "%s is %g; it must be above 0", NAMES[i],
                                  values[i]);
    }
    if (values[RUNS] > 0 && values[DEFAULT] > 0)
        return EW_FAIL_RECORD(records, error, "%s", "give runs or default_s, not both");
    return EW_OK;
}

static ew_status read_row(ew_task_list *list, ew_records *records, const uint32_t *columns,
                          ew_error *error) {
    ew_task_source source = {.line = records->line};
    double values[COLUMNS] = {[PAIRS] = 1};
    const char *id;
    EW_TRY(ew_records_text(records, columns[ID], &id, error));
    EW_TRY(keep_text(list, records, columns[MODEL], &source.model, error));
    EW_TRY(keep_text(list, records, columns[COMMAND], &source.command, error));
    EW_TRY(read_numbers(records, columns, source.model != EW_NONE, values, error));
    ew_cluster_task task = {
        .arrival_s = values[ARRIVAL],
        .deadline_s = values[DEADLINE],
        .mei = {values[P0], values[GAMMA], values[C], values[D], values[DELTA], values[T0]},
        .runs = values[RUNS] > 0 ? values[RUNS] : 1,
        .default_watts = values[DEFAULT_WATTS]};
    source.default_s = values[DEFAULT];
    EW_TRY(ew_task_list_count_pairs(list, source.line, values[PAIRS], &task.pairs, error));
    return ew_task_list_add(list, id, task, source, error);
}

/* Taken for a task, a spreadsheet's row of totals would add as much work again. */
static ew_status refuse_total(const ew_task_list *list, ew_error *error) {
    double deadlines = 0;
    for (size_t i = 0; i + 1 < list->count; i++)
        deadlines += list->tasks[i].deadline_s;
    if (list->count < 3 ||
        fabs(list->tasks[list->count - 1].deadline_s - deadlines) > 1e-6 * deadlines)
        return EW_OK;
    const char *id = ew_string_set_at(&list->ids, list->count - 1);
    if (!ew_same_name(id, "total") && !ew_same_name(id, "sum"))
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s, line %zu: '%s' holds the sums of the tasks above; remove the row",
                   list->name.text, list->sources[list->count - 1].line, ew_show(id).text);
}

static ew_status read_table(ew_task_list *list, ew_records *records, ew_error *error) {
    uint32_t columns[COLUMNS];
    EW_TRY(ew_records_start(records, NAMES, error));
    for (int i = 0; i < COLUMNS; i++)
        EW_TRY(ew_records_find(records, NAMES[i], &columns[i], error));
    for (int i = 0; i <= (columns[MODEL] == EW_NONE ? T0 : DEADLINE); i++)
        EW_TRY(ew_records_require(records, NAMES[i], &columns[i], error));
    for (;;) {
        bool found;
        EW_TRY(ew_records_next(records, &found, error));
        if (!found)
            return refuse_total(list, error);
        EW_TRY(read_row(list, records, columns, error));
    }
}

static ew_status read_file(ew_task_list *list, ew_records *records, const char *path,
                           const char *encoding, ew_error *error) {
    bool is_swf, is_sacct = false;
    EW_TRY(ew_input_open(&records->input, path, error));
    EW_TRY(ew_input_decode(&records->input, encoding, error));
    EW_TRY(ew_input_start_text(&records->input, error));
    EW_TRY(ew_swf_recognise(&records->input, &is_swf, error));
    EW_TRY(is_swf ? ew_swf_read(list, &records->input, error)
                  : ew_sacct_read(list, &records->input, &is_sacct, error));
    if (!is_swf && !is_sacct)
        EW_TRY(read_table(list, records, error));
    if (list->count == 0)
        return EW_FAIL(error, EW_BAD_INPUT, "%s holds no job that ran%s", list->name.text,
                       is_sacct ? "; an id such as 12.0 is a step's" : "");
    ew_task_list_finish(list);
    return EW_OK;
}

ew_status ew_task_list_read(ew_task_list *list, const char *path, const char *encoding,
                            ew_error *error) {
    ew_records records = {0};
    list->name = ew_show_path(path);
    ew_status status = read_file(list, &records, path, encoding, error);
    ew_records_close(&records);
    return status;
}
