/* The files and reports of plans, tuning and measurements. This is part of libevowatt_io. The
 * caller frees each report with ew_report_free. */
#ifndef EVOWATT_EXPERIMENTS_H
#define EVOWATT_EXPERIMENTS_H

#include "evowatt/report.h"
#include "evowatt/totals.h"
#include "evowatt/tune.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A CSV file with a column for the task and each knob, then time_s and power_w. */
typedef struct ew_sample_file ew_sample_file;

/* Without a column `task`, all rows are of one task. After a failure, `file` is NULL. */
EW_API ew_status ew_samples_read(const char *path, ew_sample_file **file, ew_error *error);
/* The same without time and power. Without a column `task`, the task count is 0. */
EW_API ew_status ew_candidates_read(const char *path, ew_sample_file **file, ew_error *error);
/* Either of those, from a file in an encoding that iconv knows, or in UTF-8 for NULL. */
EW_API ew_status ew_sample_file_read(const char *path, const char *encoding, bool with_figures,
                                     ew_sample_file **file, ew_error *error);
/* Accepts NULL. */
EW_API void ew_sample_file_free(ew_sample_file *file);

/* They live as long as the file. Gives NULL for NULL. */
EW_API const ew_samples *ew_sample_file_samples(const ew_sample_file *file);
/* The names of the columns that mean nothing here, with commas between; NULL if there are none. */
EW_API const char *ew_sample_file_ignored(const ew_sample_file *file);
/* Keeps one task's candidates, or gives it all of them if they name no task. `name` must outlive
 * the file. Returns false if they name only others. */
EW_API bool ew_sample_file_keep_task(ew_sample_file *file, const char *name);

/* Writes the file whole or not at all. */
EW_API ew_status ew_samples_write(const ew_samples *samples, const char *path, ew_error *error);

/* The result of `evowatt plan`. `seconds` is how long the planning took. */
EW_API ew_status ew_report_of_plans(const ew_plans *plans, double seconds, ew_report **report,
                                    ew_error *error);

/* The result of `evowatt tune`. `command` names what was tuned, and ends with NULL. `line` is a
 * shell's line that runs it at the recommended choice, or NULL. */
EW_API ew_status ew_report_of_tuning(const ew_tune_result *tuning, char *const *command,
                                     const char *line, ew_report **report, ew_error *error);

/* What turns joules into CO2. Start from zero. */
typedef struct ew_site {
    bool has_intensity;
    double grams_per_kwh; /* of CO2 equivalent */
    double pue;           /* the facility's energy over the computers'; 0 for 1 */
    EW_RESERVED(4);
} ew_site;

/* Start from zero. All pointers are borrowed. */
typedef struct ew_measurement {
    char *const *command; /* ends with NULL */
    int exit_status;      /* of the last run */
    int signal;           /* that ended the last run, or 0 */
    const ew_meter *meter;
    const ew_runs *repeats; /* at least one run */
    const ew_pins *pins;    /* may be NULL */
    double started;         /* seconds since 1970; 0 if not known */
    ew_site site;
    EW_RESERVED(8);
} ew_measurement;

/* The result of `evowatt measure`. */
EW_API ew_status ew_report_of_measurement(const ew_measurement *measurement, ew_report **report,
                                          ew_error *error);

/* The position in a trace that is written during the run. For each run, zero it, and then set
 * `run`, which counts from 1, and `interval` if the meter was given one. */
typedef struct ew_trace_cursor {
    size_t run;
    double interval;
    ew_mark written, held;
    EW_RESERVED(4);
} ew_trace_cursor;

/* The first line of a trace. */
EW_API void ew_trace_write_header(const ew_meter *meter, FILE *stream);
/* Writes the rows that are due. Call it from `on_sample`, and with `last` after the stop. */
EW_API void ew_trace_advance(ew_trace_cursor *cursor, ew_meter *meter, bool last, FILE *stream);

/* Writes the present run of the meter in Prometheus's text format, which starts with
 * EW_METRICS_START. The power is the mean since the mark `since`. It needs no `repeats`. */
EW_API void ew_metrics_write(const ew_measurement *measurement, const ew_mark *since,
                             const ew_mark *now, bool running, FILE *stream);
#define EW_METRICS_START "# HELP evowatt_running "

/* The processes that mpirun or srun started, each of which measures a command. Those commands may
 * need MPI for themselves, so the results are exchanged as files in a folder that all nodes
 * share. */
typedef struct ew_gathering ew_gathering;

/* Call it before the command starts. A NULL folder is the user's state folder, or else the current
 * one. `gathering` is NULL for a process that is alone, which the other calls accept. */
EW_API ew_status ew_gathering_new(const char *folder, ew_gathering **gathering, ew_error *error);
EW_API void ew_gathering_free(ew_gathering *gathering);
/* Tells the other processes that this one is still running. Call it from `on_sample`. */
EW_API void ew_gathering_keep_alive(ew_gathering *gathering);
/* On rank 0, waits for the others, and makes `report` that of the whole job. On another rank, hands
 * it over; `taken` then tells whether rank 0 has it. Once `hurry` has returned true, the wait lasts
 * under a second. */
EW_API ew_status ew_gathering_finish(ew_gathering *gathering, ew_report *report,
                                     bool (*hurry)(void *user), void *user, bool *taken,
                                     ew_error *error);

/* Takes over rank 0's "run" object, and returns that of the whole job; NULL without memory. `ranks`
 * is a JSON list with each rank's "node" and "first_on_node", and for the others their "run". */
EW_API ew_report *ew_report_merge_ranks(ew_report *own, const ew_report *ranks);

#ifdef __cplusplus
}
#endif
#endif
