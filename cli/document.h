/* The report that a command prints, and that --out stores. */
#ifndef EW_CLI_DOCUMENT_H
#define EW_CLI_DOCUMENT_H

#include "base/arena.h"
#include "evowatt/report.h"

/* main calls this before the parsing reorders the words. False without memory. */
bool remember_arguments(int count, char **arguments, ew_arena *memory);
/* The command line as it was typed; it ends with NULL. */
char *const *typed_arguments(void);
/* Records that command line in the report. After a failure the report is freed. */
ew_status add_arguments(ew_report *report, ew_error *error);

/* Prints the JSON or the summary, and flushes the stream. */
ew_status print_report(const ew_report *report, bool json, FILE *stream, ew_error *error);
/* Prints the JSON on standard output, and frees the report. */
void print_document(ew_report *report);

#endif
