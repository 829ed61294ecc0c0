/* What the commands that read a table share: the table, a fitness and a run. */
#ifndef EW_CLI_SEARCH_TABLE_JOB_H
#define EW_CLI_SEARCH_TABLE_JOB_H

#include "cli/search/search_run.h"
#include "evowatt/io.h"
#include "evowatt/select.h"

typedef struct table_job {
    ew_read_options reading;
    const char *fitness_name;
    ew_fitness_options fitness;
    const ew_panel_file *model; /* NULL, or the model in whose terms the table is read */
    search_run run;

    ew_dataset *dataset;
    double reading_seconds;
} table_job;

/* Both take a table_job. */
extern const option_spec table_options[], fitness_options[];

/* Starts the runtime, reads the table and says what was read. */
ew_status open_table_job(table_job *job, const char *path, ew_error *error);
void close_table_job(table_job *job);

/* As end_work, and adds the reader's time. */
ew_status end_table_work(table_job *job, ew_status status, ew_error *error);

#endif
