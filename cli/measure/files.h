/* The files that `measure` writes where the user says. */
#ifndef EW_CLI_MEASURE_FILES_H
#define EW_CLI_MEASURE_FILES_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#include "evowatt/status.h"

typedef enum output_kind { FIGURES_OUTPUT, TRACE_OUTPUT, METRICS_OUTPUT, OUTPUT_KINDS } output_kind;

/* For before the run, which may be long and hard to repeat. A NULL path passes. It refuses a file
 * that holds anything but an earlier output of this kind.
 * A launcher's ranks all get the same arguments, so on rank N above 0 a path such as run.json is
 * pointed at `own`, which holds run.rankN.json. Metrics are summed over files, so all but a node's
 * first rank get NULL for them. */
ew_status claim_output(output_kind kind, const char **path, char own[PATH_MAX], ew_error *error);
/* Writes a plain file whole or not at all, and refuses likewise, since the command may have made
 * the file meanwhile. NULL is a lack of memory. */
ew_status save_output(output_kind kind, const char *path, const char *text, ew_error *error);

/* What is added to, such as a pipe, and so loses nothing when several write. */
bool is_stream(const char *path);
/* Opens a file that grows during the run, and refuses likewise. */
ew_status open_output(output_kind kind, const char *path, FILE **stream, ew_error *error);
/* Fails if another program has written or replaced that file since the last flush. */
ew_status check_unchanged(output_kind kind, const char *path, FILE *stream, ew_error *error);
/* With the cause in errno. */
ew_status fail_to_write(const char *path, ew_error *error);

#endif
