#include "cli/common.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"

#define IN_JOB(member) offsetof(table_job, member)

const option_spec table_options[] = {
    {"target", "COL", OPTION_TEXT, IN_JOB(reading.target),
     "column to predict: name, number or 'last'"},
    {"task", "KIND", OPTION_TEXT, IN_JOB(reading.task),
     "classification or regression (default: by the target)"},
    {"labels", "FILE", OPTION_TEXT, IN_JOB(reading.labels), "a second file that holds the target"},
    {"group", "COL", OPTION_TEXT, IN_JOB(reading.group),
     "subject or batch; no fold or neighbour crosses it"},
    {"group-pattern", "REGEX", OPTION_TEXT, IN_JOB(reading.group_pattern),
     "the part of that column which names the group"},
    {"ignore", "COLS", OPTION_LIST, IN_JOB(reading.ignore),
     "columns to leave out; * matches any text"},
    {"categorical", "COLS", OPTION_LIST, IN_JOB(reading.categorical),
     "columns to read as categories"},
    {"missing", "CODES", OPTION_LIST, IN_JOB(reading.missing),
     "further codes for a gap, such as -200"},
    {"transpose", NULL, OPTION_FLAG, IN_JOB(reading.transpose), "the file holds a feature a row"},
    {"header", "yes|no", OPTION_TEXT, IN_JOB(reading.header), "whether the first row holds names"},
    {"separator", "CHAR", OPTION_TEXT, IN_JOB(reading.separator), "a character, 'tab' or 'space'"},
    {"decimal", "CHAR", OPTION_TEXT, IN_JOB(reading.decimal), "'.' or ','"},
    {"format", "NAME", OPTION_TEXT, IN_JOB(reading.format), "csv, arff, libsvm, mat or npy"},
    {"variable", "NAME", OPTION_TEXT, IN_JOB(reading.variable),
     "the MATLAB variable with the table (default X)"},
    {0}};

const option_spec fitness_options[] = {
    {"fitness", "NAME", OPTION_TEXT, IN_JOB(fitness_name),
     "margin, error, regression or kmeans (default: by target)"},
    {"neighbours", "K", OPTION_COUNT, IN_JOB(fitness.neighbours), "of k-NN (default 5)"},
    {"clusters", "K", OPTION_COUNT, IN_JOB(fitness.clusters), "of kmeans (default 3)"},
    {0}};

const option_spec machine_options[] = {
    {"threads", "N", OPTION_NATURAL, IN_JOB(machine.threads),
     "default: all that this process may use"},
    {"devices", "LIST", OPTION_LIST, IN_JOB(machine.devices),
     "auto (default), or ids such as cpu,cuda:0,opencl:1"},
    {"split", "SHARES", OPTION_LIST, IN_JOB(machine.split),
     "a fixed share for each of those ids, such as 1,3"},
    {"isa", "NAME", OPTION_TEXT, IN_JOB(machine.isa),
     "avx512, avx2, neon or plain (default: the fastest)"},
    {"json", NULL, OPTION_FLAG, IN_JOB(json), "print one JSON object"},
    {"quiet", NULL, OPTION_FLAG, IN_JOB(quiet), "print no notes and no progress"},
    {0}};

ew_status open_table_job(table_job *job, const char *path, ew_error *error) {
    if (job->fitness_name)
        EW_TRY(ew_fitness_from_name(job->fitness_name, &job->fitness.kind, error));
    EW_TRY(ew_runtime_new(&job->machine, &job->runtime, error));
    job->reading.without_target = job->fitness.kind == EW_FITNESS_KMEANS;
    if (!job->reading.task && job->fitness.kind == EW_FITNESS_REGRESSION)
        job->reading.task = "regression";
    double started = ew_clock_seconds();
    EW_TRY(ew_dataset_read(path, &job->reading, &job->dataset, error));
    job->reading_seconds = ew_clock_seconds() - started;
    for (size_t i = 0; !job->quiet && ew_dataset_note(job->dataset, i); i++)
        fprintf(stderr, "%s\n", ew_dataset_note(job->dataset, i));
    return EW_OK;
}

static void leave_at_once(int status, void *unused) {
    (void)unused;
    _exit(status);
}

void close_table_job(table_job *job) {
    if (job->runtime)
        report_failed_workers(job, "");
    ew_dataset_free(job->dataset);
    if (!ew_runtime_free(job->runtime))
        on_exit(leave_at_once,
                NULL); /* main flushes first, and this runs before drivers' handlers */
}

void json_push(json_t **array, json_t *item) {
    if (json_array_append_new(*array, item) != 0) {
        json_decref(*array);
        *array = NULL;
    }
}

void report_failed_workers(table_job *job, const char *prefix) {
    for (size_t i = 0; i < ew_runtime_worker_count(job->runtime); i++) {
        ew_worker_report worker = ew_runtime_worker_report(job->runtime, i);
        if (!worker.failure || job->reported_workers >> i & 1)
            continue;
        fprintf(stderr, "%sevowatt: warning: %s is out of use, and others do its work: %s\n",
                prefix, worker.id, worker.failure);
        job->reported_workers |= (uint64_t)1 << i;
    }
}

static json_t *worker_json(const ew_worker_report *worker) {
    json_int_t evaluations = (json_int_t)worker->evaluations;
    if (!worker->name)
        return json_pack("{ss sI si ss}", "id", worker->id, "evaluations", evaluations, "threads",
                         worker->threads, "isa", worker->isa);
    /* A driver's text need not be UTF-8, and must not cost the result. */
    return json_pack("{ss sI so? sf so?}", "id", worker->id, "evaluations", evaluations, "name",
                     json_string(worker->name), "startup_seconds", worker->startup_seconds,
                     "failure", json_string(worker->failure));
}

json_t *json_envelope(const table_job *job, json_t *result, double seconds) {
    json_t *workers = json_array(), *notes = json_array();
    json_int_t evaluations = 0;
    for (size_t i = 0; i < ew_runtime_worker_count(job->runtime); i++) {
        ew_worker_report worker = ew_runtime_worker_report(job->runtime, i);
        evaluations += (json_int_t)worker.evaluations;
        json_push(&workers, worker_json(&worker));
    }
    for (size_t i = 0; ew_dataset_note(job->dataset, i); i++)
        json_push(&notes, json_string(ew_dataset_note(job->dataset, i)));
    json_t *run = json_pack("{sf sf sI so s{snsn} so}", "seconds", seconds, "reading_seconds",
                            job->reading_seconds, "evaluations", evaluations, "workers", workers,
                            "energy", "joules", "estimate", "notes", notes);
    return json_pack("{si ss so so}", "format", RESULT_FORMAT, "evowatt", ew_version(), "result",
                     result, "run", run);
}

void write_json(const json_t *document, FILE *stream) {
    json_dumpf(document, stream, JSON_INDENT(2));
    fputc('\n', stream);
}
