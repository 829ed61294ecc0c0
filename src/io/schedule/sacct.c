/* The output of sacct --parsable2. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/array.h"
#include "io/number.h"
#include "io/schedule/task_list.h"

typedef struct layout {
    uint32_t id, submit, start, elapsed, resources, nodes;
} layout;

static ew_status find_either(const ew_records *records, const char *name, const char *other,
                             bool required, uint32_t *column, ew_error *error) {
    EW_TRY(ew_records_find(records, name, column, error));
    if (*column == EW_NONE)
        EW_TRY(ew_records_find(records, other, column, error));
    if (*column == EW_NONE && required)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s has no column %s; run sacct --parsable2 "
                       "--format=JobID,Submit,Start,Elapsed,NNodes,AllocTRES",
                       records->input.name.text, name);
    return EW_OK;
}

/* Times carry no zone, so they are read as UTC. SLURM_TIME_FORMAT=%s gives plain seconds. */
static double parse_moment(const char *text) {
    static const char *const formats[] = {"%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S"};
    for (size_t i = 0; i < EW_COUNT(formats); i++) {
        struct tm parts = {0};
        const char *end = strptime(text, formats[i], &parts);
        if (end && !*end)
            return (double)timegm(&parts);
    }
    return ew_is_digit(*text) ? ew_number_parse(ew_text_of(text), EW_NO_MARK) : NAN;
}

/* [DD-[HH:]]MM:SS, or the plain seconds of ElapsedRaw. NaN if it is neither. */
static double parse_duration(const char *text) {
    double days = 0, seconds = 0;
    for (int part = 0; part < 4 && ew_is_digit(*text); part++) {
        size_t length = strcspn(text, "-:");
        double value = ew_number_parse((ew_text){text, length}, '.');
        if (text[length] == '-' && part > 0)
            break;
        if (text[length] == '-')
            days = value;
        else
            seconds = 60 * seconds + value;
        if (!text[length])
            return 86400 * days + seconds;
        text += length + 1;
    }
    return NAN;
}

/* AllocTRES is like cpu=8,gres/gpu=2,gres/gpu:a100=2,node=1. A job without GPUs takes a pair for
 * each node. */
static ew_status count_pairs(const ew_records *records, const layout *columns, double *pairs,
                             ew_error *error) {
    const char *resources = ew_records_cell(records, columns->resources);
    const char *gpus = strstr(resources, "gres/gpu="), *nodes = strstr(resources, "node=");
    if (!gpus)
        gpus = strstr(resources, "gres/gpu:");
    const char *text = ew_records_cell(records, columns->nodes);
    if ((gpus || nodes) && strchr(gpus ? gpus : nodes, '='))
        text = strchr(gpus ? gpus : nodes, '=') + 1;
    size_t length = strcspn(text, ",");
    /* Without --noconvert, sacct writes 2048 as 2K. */
    bool kilo = length > 0 && text[length - 1] == 'K';
    *pairs = length ? ew_number_parse((ew_text){text, length - kilo}, '.') : 1;
    if (!(*pairs >= 0))
        return EW_FAIL_RECORD(records, error, "'%s' is no count of GPUs or nodes",
                              ew_show_text((ew_text){text, length}).text);
    *pairs = fmax(1, kilo ? round(*pairs * 1024) : *pairs);
    return EW_OK;
}

static ew_status read_job(ew_task_list *list, const ew_records *records, const layout *columns,
                          ew_error *error) {
    const char *id, *submit, *elapsed;
    EW_TRY(ew_records_text(records, columns->id, &id, error));
    /* A step, such as 12.batch or 12.0, runs inside its job. */
    if (strchr(id, '.'))
        return EW_OK;
    EW_TRY(ew_records_text(records, columns->submit, &submit, error));
    EW_TRY(ew_records_text(records, columns->elapsed, &elapsed, error));
    double arrival = parse_moment(submit), seconds = parse_duration(elapsed), pairs;
    if (!isfinite(seconds))
        return EW_FAIL_RECORD(records, error, "the elapsed time '%s' is not like 1-02:03:04",
                              ew_show(elapsed).text);
    if (seconds == 0 && isnan(parse_moment(ew_records_cell(records, columns->start)))) {
        ew_tally_add(&list->left_out, id);
        return EW_OK;
    }
    if (!isfinite(arrival))
        return EW_FAIL_RECORD(records, error,
                              "the time '%s' is not like 2024-01-31T23:59:00; run sacct with "
                              "SLURM_TIME_FORMAT=standard",
                              ew_show(submit).text);
    EW_TRY(count_pairs(records, columns, &pairs, error));
    return ew_task_list_add_job(list, id, records->line, arrival, seconds, pairs, error);
}

static bool ends_in_free_text(const ew_records *records) {
    static const char *const names[] = {"SubmitLine", "JobName", "Comment", "Constraints"};
    for (size_t i = 0; i < EW_COUNT(names); i++)
        if (ew_same_name(ew_fields_at(&records->header, records->width - 1), names[i]))
            return true;
    return false;
}

ew_status ew_sacct_read(ew_task_list *list, ew_records *records, ew_error *error) {
    layout columns;
    list->format = EW_TASKS_SACCT;
    records->unquoted = records->separator == '|' && ends_in_free_text(records);
    EW_TRY(find_either(records, "JobID", "JobIDRaw", true, &columns.id, error));
    EW_TRY(find_either(records, "Submit", "Start", true, &columns.submit, error));
    EW_TRY(find_either(records, "Elapsed", "ElapsedRaw", true, &columns.elapsed, error));
    EW_TRY(find_either(records, "AllocTRES", "ReqTRES", false, &columns.resources, error));
    EW_TRY(find_either(records, "AllocNodes", "NNodes", false, &columns.nodes, error));
    EW_TRY(ew_records_find(records, "Start", &columns.start, error));
    for (bool found = true; found;) {
        EW_TRY(ew_records_next(records, &found, error));
        if (found)
            EW_TRY(read_job(list, records, &columns, error));
    }
    double first = INFINITY;
    for (size_t i = 0; i < list->count; i++)
        first = fmin(first, list->tasks[i].arrival_s);
    for (size_t i = 0; i < list->count; i++)
        list->tasks[i].arrival_s -= first;
    return EW_OK;
}
