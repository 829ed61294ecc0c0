/* A command's result as JSON, as text for a terminal and as an HTML page. This is part of
 * libevowatt_io. Threads may call all of it at once, for different reports.
 *
 * To do what a command does, record the run with an ew_recorder if you want its time and energy,
 * make the report with ew_report_of_selection or its like, and then print or save it.
 * examples/report_from_c.c shows this. Those functions copy `run`, which may be NULL, and the
 * caller frees their reports with ew_report_free. docs/output.md lists the keys.
 *
 * The functions that save the files of --out write each one atomically. The folder must exist. */
#ifndef EVOWATT_REPORT_H
#define EVOWATT_REPORT_H

#include <stdio.h>

#include "evowatt/devices.h"
#include "evowatt/io.h"
#include "evowatt/optimize.h"
#include "evowatt/planning.h"
#include "evowatt/probe.h"
#include "evowatt/select.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The object that --json prints. It is a Jansson value, so a program that links Jansson may read
 * or extend it; no other program needs Jansson. */
typedef struct json_t ew_report;

/* Reads a file that holds what --json printed. */
EW_API ew_status ew_report_read(const char *path, ew_report **report, ew_error *error);
/* Accepts NULL. */
EW_API void ew_report_free(ew_report *report);

/* Records the evowatt command that made the result, which the page then shows. `words` start with
 * the program's name and end with NULL. */
EW_API ew_status ew_report_set_arguments(ew_report *report, char *const *words, ew_error *error);

/* Writes the JSON. Control and direction characters, which could steer a terminal, are escaped. */
EW_API void ew_report_json(const ew_report *report, FILE *stream);

/* Writes the summary that the command prints, in UTF-8. Such characters are masked with '?'. */
EW_API ew_status ew_report_text(const ew_report *report, FILE *stream, ew_error *error);
/* The same with all that `select --verbose` adds. */
EW_API ew_status ew_report_verbose_text(const ew_report *report, FILE *stream, ew_error *error);

/* Writes result.json atomically. */
EW_API ew_status ew_report_save_json(const ew_report *report, const char *path, ew_error *error);
/* Writes the self-contained report.html atomically. */
EW_API ew_status ew_report_save_page(const ew_report *report, const char *path, ew_error *error);
/* Whether the report's command has a page and a summary. */
EW_API bool ew_report_has_page(const ew_report *report);
/* Whether the file starts as such a page does. */
EW_API bool ew_report_is_page(const char *path);

/* Reads a stored result, and saves its page. */
EW_API ew_status ew_report_write(const char *result_path, const char *page_path, ew_error *error);

/* Records what a search costs: its time, its energy, and each worker's progress. It has a meter of
 * its own. Free it before the runtime. */
typedef struct ew_recorder ew_recorder;

/* `options` may be NULL. Their `on_sample` is not called. */
EW_API ew_status ew_recorder_new(const ew_meter_options *options, ew_recorder **recorder,
                                 ew_error *error);
EW_API void ew_recorder_free(ew_recorder *recorder);
/* It lives as long as the recorder. */
EW_API ew_meter *ew_recorder_meter(const ew_recorder *recorder);
/* Call it just before the work. If it fails, the recorder still runs, with fewer samples. */
EW_API ew_status ew_recorder_start(ew_recorder *recorder, ew_runtime *runtime, ew_error *error);
/* After the start, calls ew_runtime_plan, and records that plan too. `clocks` may be NULL. */
EW_API ew_status ew_recorder_plan(ew_recorder *recorder, double energy_weight, ew_clocks *clocks,
                                  ew_error *error);
/* Ends the plan as well. It does nothing unless the recorder runs. */
EW_API void ew_recorder_stop(ew_recorder *recorder);
/* After the stop, gives the object under "run", for the functions below. */
EW_API ew_status ew_recorder_report(const ew_recorder *recorder, ew_report **run, ew_error *error);

/* The report of `select`. `grouping` may be NULL. */
EW_API ew_status ew_report_of_selection(const ew_dataset *dataset, const ew_grouping *grouping,
                                        const ew_selection *selection, const ew_report *run,
                                        ew_report **report, ew_error *error);
/* The report of `score`, from what ew_score gave for `count` subsets. */
EW_API ew_status ew_report_of_scores(const ew_dataset *dataset, ew_fitness fitness,
                                     const double *scores, size_t count, const ew_report *run,
                                     ew_report **report, ew_error *error);
/* The report of `apply`. Without `each_row` it lists no prediction, and is small. */
EW_API ew_status ew_report_of_predictions(const ew_dataset *dataset,
                                          const ew_predictions *predictions, bool each_row,
                                          const ew_report *run, ew_report **report,
                                          ew_error *error);
/* The report of `optimize`. `name` says what was minimised. `mapping` may be NULL. */
EW_API ew_status ew_report_of_optimum(const char *name, const ew_optimize_problem *problem,
                                      const ew_optimum *optimum, const ew_mapping_report *mapping,
                                      const ew_report *run, ew_report **report, ew_error *error);
/* The report of `optimize --evaluate`, from what ew_optimize_evaluate gave for `count` points. */
EW_API ew_status ew_report_of_values(const char *name, const ew_optimize_problem *problem,
                                     const double *outputs, size_t count,
                                     const ew_command_report *command, const ew_report *run,
                                     ew_report **report, ew_error *error);
/* The report of `devices`, which took `seconds`. */
EW_API ew_status ew_report_of_devices(const ew_inventory *inventory, const ew_meter *meter,
                                      double seconds, ew_report **report, ew_error *error);
/* The report of `probe`, which took `seconds`. `count` must be at least 1. */
EW_API ew_status ew_report_of_probes(const ew_probe *probes, size_t count, double seconds,
                                     ew_report **report, ew_error *error);
/* The report of `clocks`, after `restored` settings were put back. */
EW_API ew_status ew_report_of_clocks(const ew_clocks *clocks, const ew_journal_report *journal,
                                     size_t restored, ew_report **report, ew_error *error);

/* Saves panel.csv, front.csv and reduced.csv; and held_out.csv, formula.csv and model, as far as
 * the selection has them. `grouping` may be NULL. */
EW_API ew_status ew_selection_save(const ew_dataset *dataset, const ew_grouping *grouping,
                                   const ew_selection *selection, const char *folder,
                                   ew_error *error);
/* Saves predictions.csv. */
EW_API ew_status ew_predictions_save(const ew_dataset *dataset, const ew_predictions *predictions,
                                     const char *folder, ew_error *error);
/* Writes the same table to a stream. */
EW_API void ew_predictions_write_csv(const ew_dataset *dataset, const ew_predictions *predictions,
                                     FILE *stream);
/* Saves solutions.csv and history.csv. */
EW_API ew_status ew_optimum_save(const ew_optimum *optimum, const char *folder, ew_error *error);
/* Saves evaluations.csv, unless the search remembers none. */
EW_API ew_status ew_evaluations_save(const ew_optimize_problem *problem,
                                     const ew_optimizer *optimizer, const char *folder,
                                     ew_error *error);
/* Saves values.csv, for the outputs of `count` points. */
EW_API ew_status ew_values_save(const ew_optimize_problem *problem, const double *outputs,
                                size_t count, const char *folder, ew_error *error);

/* The trace of the meter's last run as CSV. Run 1 has the header before it, which starts with
 * EW_TRACE_COLUMNS and goes on with the sensors. */
EW_API void ew_trace_write_csv(const ew_meter *meter, size_t run, FILE *stream);
#define EW_TRACE_COLUMNS "run,seconds,measured_w,estimated_w"

#ifdef __cplusplus
}
#endif
#endif
