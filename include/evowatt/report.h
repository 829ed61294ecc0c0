/* A command's result as JSON, as text for a terminal and as an HTML page. This is part of
 * libevowatt_io. Threads may call all of it at once, for different reports. */
#ifndef EVOWATT_REPORT_H
#define EVOWATT_REPORT_H

#include <stdio.h>

#include "evowatt/meter.h"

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

/* These two write result.json and the self-contained report.html, whole or not at all. */
EW_API ew_status ew_report_save_json(const ew_report *report, const char *path, ew_error *error);
EW_API ew_status ew_report_save_page(const ew_report *report, const char *path, ew_error *error);
/* Whether the report's command has a page. */
EW_API bool ew_report_has_page(const ew_report *report);
/* Whether the file starts as such a page does. */
EW_API bool ew_report_is_page(const char *path);

/* Reads a stored result, and saves its page. */
EW_API ew_status ew_report_write(const char *result_path, const char *page_path, ew_error *error);

/* The trace of the meter's last run as CSV. Run 1 has the header before it, which starts with
 * EW_TRACE_COLUMNS and goes on with the sensors. */
EW_API void ew_trace_write_csv(const ew_meter *meter, size_t run, FILE *stream);
#define EW_TRACE_COLUMNS "run,seconds,measured_w,estimated_w"

#ifdef __cplusplus
}
#endif
#endif
