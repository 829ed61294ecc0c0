#include "io/schedule/task_list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

ew_status ew_task_list_add(ew_task_list *list, const char *id, ew_cluster_task task,
                           ew_task_source source, ew_error *error) {
    uint32_t index = ew_string_set_add(&list->ids, ew_text_of(id));
    if (index == EW_NONE || !EW_RESERVE(list->tasks, list->task_capacity, list->count + 1) ||
        !EW_RESERVE(list->sources, list->source_capacity, list->count + 1))
        return EW_FAIL_MEMORY(error);
    if (index < list->count)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "%s, line %zu: the id '%s' is a duplicate of line %zu; give each task its own",
            list->name.text, source.line, ew_show(id).text, list->sources[index].line);
    list->tasks[list->count] = task;
    list->sources[list->count++] = source;
    return EW_OK;
}

void ew_task_list_finish(ew_task_list *list) {
    for (size_t i = 0; i < list->count; i++)
        list->tasks[i].id = ew_string_set_at(&list->ids, i);
}

ew_status ew_task_list_count_pairs(const ew_task_list *list, size_t line, double number,
                                   uint32_t *pairs, ew_error *error) {
    if (!(number >= 1 && number <= EW_MOST_PAIRS_A_TASK) || number != floor(number))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "%s, line %zu: a task takes a whole number of pairs from 1 to %d, not %g",
                       list->name.text, line, EW_MOST_PAIRS_A_TASK, number);
    *pairs = (uint32_t)number;
    return EW_OK;
}

ew_status ew_task_list_add_job(ew_task_list *list, const ew_trace_job *job, ew_error *error) {
    ew_cluster_task task = {.arrival_s = job->arrival};
    ew_task_source source = {job->line,       job->seconds > 0 ? job->seconds : 1,
                             EW_NONE,         EW_NONE,
                             job->start,      job->joules,
                             .nodes = EW_NONE};
    EW_TRY(ew_task_list_count_pairs(list, job->line, job->pairs, &task.pairs, error));
    if (job->nodes.length && !memchr(job->nodes.start, 0, job->nodes.length) &&
        (source.nodes = ew_string_set_add(&list->texts, job->nodes)) == EW_NONE)
        return EW_FAIL_MEMORY(error);
    list->brief += job->seconds == 0;
    return ew_task_list_add(list, job->id, task, source, error);
}

void ew_task_list_free(ew_task_list *list) {
    free(list->tasks);
    free(list->sources);
    ew_string_set_free(&list->ids);
    ew_string_set_free(&list->texts);
}
