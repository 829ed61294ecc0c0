/* The files that `measure` writes where the user says. */
#ifndef EW_CLI_MEASURE_FILES_H
#define EW_CLI_MEASURE_FILES_H

#include "evowatt/status.h"

/* For before the run, which may be long and hard to repeat. A NULL path passes. */
ew_status check_output(const char *option, const char *path, ew_error *error);
/* Writes `text` and then `end`; a plain file whole or not at all. NULL is a lack of memory. */
ew_status save_text(const char *path, const char *text, const char *end, ew_error *error);

#endif
