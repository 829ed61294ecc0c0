/* The jobs in sacct's rows. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "io/schedule/sacct/rows.h"
#include "io/schedule/sacct/values.h"
#include "io/schedule/task_list.h"

enum {
    ID,
    RAW_ID,
    CLUSTER,
    STATE,
    SUBMIT,
    ELIGIBLE,
    START,
    END,
    ELAPSED,
    RAW_ELAPSED,
    TRES,
    GRES,
    ASKED_TRES,
    ASKED_GRES,
    NODES,
    ASKED_NODES,
    NODE_LIST,
    RAW_ENERGY,
    ENERGY,
    COLUMNS
};
static const char *const NAMES[COLUMNS] = {
    "JobID",         "JobIDRaw", "Cluster",    "State",      "Submit",    "Eligible",
    "Start",         "End",      "Elapsed",    "ElapsedRaw", "AllocTRES", "AllocGRES",
    "ReqTRES",       "ReqGRES",  "AllocNodes", "NNodes",     "NodeList",  "ConsumedEnergyRaw",
    "ConsumedEnergy"};

/* No node draws this much, and Slurm's codes for a missing energy mostly come to more. */
static const double ABSURD_NODE_WATTS = 5e4, NO_VALUE = 4294967294.0;

typedef struct reader {
    ew_sacct_rows rows;
    ew_task_list *list;
    size_t columns[COLUMNS]; /* the width for one that is absent */
    ew_string_set runs;      /* what tells each task's run from all others */
    char job[64];            /* the id of the last task, if its steps may follow */
    double nodes;            /* of that job */
} reader;

static bool has(const reader *own, int column) {
    return own->columns[column] < own->rows.width;
}

static ew_text cell(const reader *own, int column) {
    return has(own, column) ? own->rows.cells[own->columns[column]] : ew_text_of("");
}

static ew_text either(const reader *own, int column, int other) {
    return cell(own, ew_sacct_is_unset(cell(own, column)) ? other : column);
}

static ew_status find_columns(reader *own, ew_error *error) {
    for (int column = 0; column < COLUMNS; column++)
        while (own->columns[column] < own->rows.width &&
               !ew_text_is_like(ew_text_of(own->rows.names[own->columns[column]]), NAMES[column]))
            own->columns[column]++;
    bool lasts = has(own, ELAPSED) || has(own, RAW_ELAPSED) || (has(own, START) && has(own, END));
    if (lasts && (has(own, SUBMIT) || has(own, START)))
        return EW_OK;
    return EW_FAIL(error, EW_BAD_INPUT,
                   "%s has no column %s; run sacct --parsable2 "
                   "--format=JobID,Submit,Start,Elapsed,NodeList,AllocTRES,ConsumedEnergyRaw",
                   own->list->name.text, lasts ? "Submit" : "Elapsed");
}

static double count_nodes(const reader *own) {
    ew_text listed = ew_sacct_resource(either(own, TRES, ASKED_TRES), "node");
    return fmax(
        1, round(ew_sacct_amount(listed.start ? listed : either(own, NODES, ASKED_NODES), 1024)));
}

/* What was allocated comes before what was asked for. A job without GPUs takes a pair a node. */
static double count_pairs(const reader *own) {
    double gpus = ew_sacct_tres_gpus(cell(own, TRES));
    if (gpus == 0)
        gpus = ew_sacct_gres_gpus(cell(own, GRES));
    if (gpus == 0 && ew_sacct_is_unset(cell(own, TRES)))
        gpus = ew_sacct_tres_gpus(cell(own, ASKED_TRES));
    if (gpus == 0)
        gpus = ew_sacct_gres_gpus(cell(own, ASKED_GRES)) *
               (ew_text_starts_like(cell(own, ASKED_GRES), "PER_JOB") ? 1 : own->nodes);
    return gpus == 0 ? own->nodes : round(gpus);
}

/* 0 where the row has no energy, or an impossible one. */
static double read_joules(reader *own, double seconds) {
    ew_text listed = ew_sacct_resource(cell(own, TRES), "energy"),
            text = either(own, RAW_ENERGY, ENERGY);
    double joules = ew_sacct_amount(ew_sacct_is_unset(text) && listed.start ? listed : text, 1000);
    if (joules > 0 &&
        (joules == NO_VALUE || joules >= ABSURD_NODE_WATTS * own->nodes * fmax(1, seconds))) {
        ew_tally_add(&own->list->impossible, ew_show_text(either(own, ID, RAW_ID)).text);
        return 0;
    }
    return joules > 0 ? joules : 0;
}

/* A step runs inside its job. On one node, the batch step has the energy that the job's row lacks.
 */
static void read_step(reader *own, ew_text id) {
    size_t length = strlen(own->job);
    if (!length || own->nodes > 1 || !ew_text_starts_like(id, own->job) ||
        !ew_text_is(ew_text_after(id, length), ".batch"))
        return;
    ew_task_source *source = &own->list->sources[own->list->count - 1];
    if (source->joules == 0)
        source->joules = read_joules(own, source->default_s);
}

/* Older versions give a job that is cancelled in the queue a start, but no nodes. */
static bool has_run(const reader *own, double start, double seconds) {
    bool has_nothing =
        ew_text_starts_like(cell(own, NODE_LIST), "None") ||
        (has(own, TRES) && !cell(own, TRES).length && ew_text_starts_like(cell(own, STATE), "CA"));
    return !ew_text_starts_like(cell(own, STATE), "REVOKED") &&
           (seconds > 0 || (seconds == 0 && !isnan(start) && !has_nothing));
}

/* A job that was requeued or resized, or whose id was used again, has a row for each run. These
 * become 12, 12#2 and so on. Exports that overlap list the very same run twice, and the longer
 * counts. */
static ew_status add_run(reader *own, ew_text id, ew_trace_job job, ew_error *error) {
    ew_task_list *list = own->list;
    char key[1536], name[96];
    snprintf(key, sizeof key, "%s|%s|%s|%.0f|%.0f", ew_show_text(id).text,
             ew_show_text(cell(own, CLUSTER)).text, ew_show_text(cell(own, SUBMIT)).text, job.start,
             isnan(job.start) ? job.seconds : 0);
    uint32_t index = ew_string_set_add(&own->runs, ew_text_of(key));
    if (index == EW_NONE)
        return EW_FAIL_MEMORY(error);
    if (index < list->count) {
        list->repeated++;
        if (job.seconds > list->sources[index].default_s)
            list->sources[index].default_s = job.seconds, list->sources[index].joules = job.joules;
        return EW_OK;
    }
    snprintf(own->job, sizeof own->job, "%.*s", (int)id.length, id.start);
    snprintf(name, sizeof name, "%s", own->job);
    uint32_t first = ew_string_set_find(&list->ids, ew_text_of(name));
    if (first != EW_NONE)
        snprintf(name, sizeof name, "%s#%u", own->job, ++list->sources[first].later_runs + 1);
    list->reruns += first != EW_NONE;
    job.id = name;
    return ew_task_list_add_job(list, &job, error);
}

static ew_status read_row(reader *own, ew_error *error) {
    ew_text id = either(own, ID, RAW_ID);
    if (memchr(id.start, '.', id.length)) {
        read_step(own, id);
        return EW_OK;
    }
    *own->job = '\0';
    ew_trace_job job = {.line = own->rows.line,
                        .start = ew_sacct_moment(cell(own, START)),
                        .seconds = ew_sacct_duration(either(own, RAW_ELAPSED, ELAPSED))};
    if (!has(own, RAW_ELAPSED) && !has(own, ELAPSED))
        job.seconds = ew_sacct_moment(cell(own, END)) - job.start;
    /* A job that waits for another, or is held, could not have started sooner. */
    job.arrival = fmin(
        job.start, fmax(ew_sacct_moment(cell(own, SUBMIT)), ew_sacct_moment(cell(own, ELIGIBLE))));
    if (!has_run(own, job.start, job.seconds) || isnan(job.arrival)) {
        ew_tally_add(&own->list->left_out, ew_show_text(id).text);
        return EW_OK;
    }
    own->nodes = count_nodes(own);
    job.pairs = count_pairs(own);
    job.joules = read_joules(own, job.seconds);
    job.nodes = cell(own, NODE_LIST);
    return add_run(own, id, job, error);
}

static ew_status read_jobs(reader *own, ew_error *error) {
    ew_task_list *list = own->list;
    list->format = EW_TASKS_SACCT;
    EW_TRY(find_columns(own, error));
    for (bool found = true; found;) {
        EW_TRY(ew_sacct_rows_next(&own->rows, &found, error));
        if (found)
            EW_TRY(read_row(own, error));
    }
    double first = INFINITY;
    for (size_t i = 0; i < list->count; i++)
        first = fmin(first, list->tasks[i].arrival_s);
    for (size_t i = 0; i < list->count; i++) {
        list->tasks[i].arrival_s -= first;
        list->sources[i].start_s -= first;
    }
    return EW_OK;
}

ew_status ew_sacct_read(ew_task_list *list, ew_input *input, bool *recognised, ew_error *error) {
    reader *own = calloc(1, sizeof *own);
    if (!own)
        return EW_FAIL_MEMORY(error);
    own->rows.input = input;
    own->list = list;
    ew_status status = ew_sacct_rows_start(&own->rows, recognised, error);
    if (status == EW_OK && *recognised)
        status = read_jobs(own, error);
    ew_sacct_rows_free(&own->rows);
    ew_string_set_free(&own->runs);
    free(own);
    return status;
}
