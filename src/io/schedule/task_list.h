/* The tasks of a CSV file, an SWF trace or the output of sacct. */
#ifndef EW_IO_SCHEDULE_TASK_LIST_H
#define EW_IO_SCHEDULE_TASK_LIST_H

#include "base/strings/notes.h"
#include "evowatt/schedule.h"
#include "io/records/records.h"

typedef enum ew_task_format { EW_TASKS_CSV, EW_TASKS_SWF, EW_TASKS_SACCT } ew_task_format;

/* What a file says of a task beyond its struct. */
typedef struct ew_task_source {
    size_t line;
    double default_s;        /* the duration at default clocks; 0 if not given */
    uint32_t model, command; /* among the texts, or EW_NONE */

    /* What a trace recorded. */
    double start_s;      /* NaN if it has none */
    double joules;       /* 0 if it has none */
    uint32_t nodes;      /* Slurm's list of them among the texts, or EW_NONE */
    uint32_t later_runs; /* under the same id */
} ew_task_source;

typedef struct ew_trace_job {
    const char *id;
    size_t line;
    double arrival, start, seconds, pairs, joules;
    ew_text nodes;
} ew_trace_job;

/* Start from zero, and free it even after a failure. The tasks' values are unchecked. Those of a
 * trace have only an id, an arrival, pairs and a `default_s`. */
typedef struct ew_task_list {
    ew_task_format format;
    ew_shown name;
    ew_cluster_task *tasks;
    ew_task_source *sources;
    size_t count, task_capacity, source_capacity;
    ew_string_set ids, texts;
    ew_tally left_out;       /* a trace's jobs that never ran */
    size_t brief;            /* its jobs of 0 s, which get 1 s */
    size_t reruns, repeated; /* its later runs of a job, and its rows that were there already */
    ew_tally impossible;     /* its jobs whose energy is no reading */
} ew_task_list;

ew_status ew_task_list_read(ew_task_list *list, const char *path, const char *encoding,
                            ew_error *error);
void ew_task_list_free(ew_task_list *list);

/* Refuses an id that is taken. The tasks get their ids from ew_task_list_finish. */
ew_status ew_task_list_add(ew_task_list *list, const char *id, ew_cluster_task task,
                           ew_task_source source, ew_error *error);
void ew_task_list_finish(ew_task_list *list);

/* The parts of the reader. */
ew_status ew_task_list_count_pairs(const ew_task_list *list, size_t line, double number,
                                   uint32_t *pairs, ew_error *error);
ew_status ew_task_list_add_job(ew_task_list *list, const ew_trace_job *job, ew_error *error);
ew_status ew_swf_recognise(ew_input *input, bool *recognised, ew_error *error);
ew_status ew_swf_read(ew_task_list *list, ew_input *input, ew_error *error);
/* If the input has no header of sacct's, it is left where it was. */
ew_status ew_sacct_read(ew_task_list *list, ew_input *input, bool *recognised, ew_error *error);

#endif
