/* The JSON object that --json prints and --out stores. */
#ifndef EW_CLI_DOCUMENT_H
#define EW_CLI_DOCUMENT_H

#include "report/json/json.h"

/* This program's own command line. */
json_t *arguments_json(void);
/* Records that command line in the report. After a failure the report is freed. */
ew_status add_arguments(ew_report *report, ew_error *error);
/* Prints the document and frees it. NULL counts as a lack of memory. */
ew_status print_document(json_t *document, ew_error *error);

/* For the builders that have yet to move into the library. */
#define json_document ew_json_document
#define dump_json ew_json_dump
#define write_json ew_report_json
#define save_json ew_report_save_json
#define json_push ew_json_push
#define json_put ew_json_put
#define json_figure ew_json_figure
#define word_json ew_json_word
#define words_json ew_json_words
#define parts_json ew_json_parts
#define energy_json ew_json_energy
#define estimate_json ew_json_estimate
#define run_json ew_json_repeat
#define sensors_json ew_json_sensors
#define gaps_json ew_json_gaps
#define write_trace(stream, meter, run) ew_trace_write_csv(meter, run, stream)
#define TRACE_COLUMNS EW_TRACE_COLUMNS

#endif
