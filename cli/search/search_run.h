/* The machine's side of any search: its workers, and what they cost. */
#ifndef EW_CLI_SEARCH_SEARCH_RUN_H
#define EW_CLI_SEARCH_SEARCH_RUN_H

#include "cli/document.h"
#include "cli/energy/guard.h"
#include "cli/options.h"

/* Starts from zero. */
typedef struct search_run {
    ew_runtime_options machine;
    bool json, quiet;
    double idle_seconds;
    bool set_clocks;
    const char *weight_text; /* the option, which differs from 0 when absent; NULL for no plan */

    double energy_weight;
    ew_recorder *recorder;
    guarded_clocks guarded; /* its clocks are NULL unless some may be set */
    ew_runtime *runtime;
    ew_report *report;         /* after the work: the object under "run", for all ranks */
    uint64_t reported_workers; /* a bit for each whose failure was printed */
} search_run;

/* Takes a search_run. */
extern const option_spec machine_options[];

ew_status open_search_run(search_run *run, ew_error *error);
void close_search_run(search_run *run);

/* These two bracket the work that is reported. `status` is that of the work, and is passed on. */
void begin_work(search_run *run);
ew_status end_work(search_run *run, ew_status status, ew_error *error);

/* Warns once of each device that has failed, on a line that starts with `prefix`. */
void report_failed_workers(search_run *run, const char *prefix);

#endif
