/* The files that `measure` writes where the user says. */
#ifndef EW_CLI_MEASURE_FILES_H
#define EW_CLI_MEASURE_FILES_H

#include <limits.h>

#include "evowatt/status.h"

typedef enum output_kind { FIGURES_OUTPUT, TRACE_OUTPUT } output_kind;

/* For before the run, which may be long and hard to repeat. A NULL path passes. It refuses a file
 * that holds anything but an earlier output of this kind.
 * A launcher's ranks all get the same arguments, so on rank N above 0 a path such as run.json is
 * pointed at `own`, which holds run.rankN.json. */
ew_status claim_output(output_kind kind, const char **path, char own[PATH_MAX], ew_error *error);
/* Writes a plain file whole or not at all, and refuses likewise, since the command may have made
 * the file meanwhile. NULL is a lack of memory. */
ew_status save_output(output_kind kind, const char *path, const char *text, ew_error *error);

#endif
