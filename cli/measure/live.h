/* The files that `measure` keeps up to date while the command runs. */
#ifndef EW_CLI_MEASURE_LIVE_H
#define EW_CLI_MEASURE_LIVE_H

#include "evowatt/experiments.h"

/* Start from zero, and set the first line. Either path may be NULL. */
typedef struct live_files {
    const char *trace_path, *metrics_path;
    ew_trace_cursor cursor; /* its run is 0 while nothing is to be written */
    FILE *trace;
    ew_mark published;
    double publish_at;
    /* A failure never ends the run. */
    ew_status trace_status, metrics_status;
    ew_error trace_error, metrics_error;
} live_files;

/* `run` counts from 1, and is 0 for a run that only warms up. */
void begin_live_run(live_files *live, size_t run, double interval);
/* Call it after each sample, and with `last` after the run. */
void update_live_files(live_files *live, const ew_measurement *measurement, ew_meter *meter,
                       bool last);
/* Returns the first failure. */
ew_status close_live_files(live_files *live, ew_error *error);

#endif
