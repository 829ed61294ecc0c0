/* What `select` and `score` share: a table, a fitness, a runtime and the JSON envelope. */
#ifndef EW_CLI_COMMON_H
#define EW_CLI_COMMON_H

#include <jansson.h>
#include <stdio.h>

#include "cli/options.h"
#include "evowatt/evowatt.h"
#include "evowatt/io.h"

enum { RESULT_FORMAT = 1 };

typedef struct table_job {
    ew_read_options reading;
    const char *fitness_name;
    ew_fitness_options fitness;
    ew_runtime_options machine;
    bool json, quiet;

    ew_runtime *runtime;
    ew_dataset *dataset;
    double reading_seconds;
    uint64_t reported_workers; /* a bit for each whose failure was printed */
} table_job;

/* All three take a table_job. */
extern const option_spec table_options[], fitness_options[], machine_options[];

/* Starts the runtime, reads the table and says what was read. */
ew_status open_table_job(table_job *job, const char *path, ew_error *error);
void close_table_job(table_job *job);

/* Warns once of each device that has failed, on a line that starts with `prefix`. */
void report_failed_workers(table_job *job, const char *prefix);

/* {"format", "evowatt", "result", "run"}. Takes `result` over; NULL without memory. */
json_t *json_envelope(const table_job *job, json_t *result, double seconds);
void write_json(const json_t *document, FILE *stream);

/* Appends and takes `item` over. After a failure the array is freed, and NULL from then on. */
void json_push(json_t **array, json_t *item);

#endif
