/* The machine's side of any search: its workers, and what they cost. */
#ifndef EW_CLI_SEARCH_RUN_H
#define EW_CLI_SEARCH_RUN_H

#include "cli/document.h"
#include "cli/energy/search_energy.h"
#include "cli/options.h"
#include "cli/plan/search_plan.h"
#include "evowatt/runtime.h"

typedef struct search_run {
    ew_runtime_options machine;
    bool json, quiet;
    search_energy energy;
    search_plan plan;

    ew_runtime *runtime;
    double started, seconds;
    json_t *ranks;             /* after the work; NULL unless there were several */
    uint64_t reported_workers; /* a bit for each whose failure was printed */
} search_run;

/* Takes a search_run. */
extern const option_spec machine_options[];

ew_status open_search_run(search_run *run, ew_error *error);
void close_search_run(search_run *run);

/* These two bracket the work that is reported. */
void begin_work(search_run *run);
void end_work(search_run *run);

/* Warns once of each device that has failed, on a line that starts with `prefix`. */
void report_failed_workers(search_run *run, const char *prefix);

/* The object under "run"; NULL without memory. */
json_t *search_run_json(const search_run *run);
/* The same for people, as the last lines of a summary. */
void print_search_run(const search_run *run);

#endif
