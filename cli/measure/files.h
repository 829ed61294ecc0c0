/* The files that `measure` writes where the user says. */
#ifndef EW_CLI_MEASURE_FILES_H
#define EW_CLI_MEASURE_FILES_H

#include <limits.h>

#include "evowatt/status.h"

/* For before the run, which may be long and hard to repeat. A NULL path passes.
 * A launcher's ranks all get the same arguments, so on rank N above 0 a path such as run.json is
 * pointed at `own`, which holds run.rankN.json. */
ew_status claim_output(const char *option, const char **path, char own[PATH_MAX], ew_error *error);
/* Writes `text` and then `end`; a plain file whole or not at all. NULL is a lack of memory. */
ew_status save_text(const char *path, const char *text, const char *end, ew_error *error);

#endif
