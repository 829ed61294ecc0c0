/* What must be known of a user's source file beside compiling it. */
#ifndef EW_OPTIMIZE_OBJECTIVES_SOURCE_SCAN_H
#define EW_OPTIMIZE_OBJECTIVES_SOURCE_SCAN_H

#include <stdbool.h>
#include <stddef.h>

#include "evowatt/status.h"

typedef struct ew_source_word {
    char text[32]; /* cut short if need be */
    bool called;   /* a parenthesis follows */
} ew_source_word;

/* Finds the next identifier outside comments and quotes, and moves past it. False at the end. */
bool ew_next_word(const char **cursor, ew_source_word *word);

/* The line of an outermost brace that is never closed, or 0. */
size_t ew_unclosed_line(const char *text);

/* Blanks each `#include <...>`, since the language needs none and devices have none. Refuses an
 * include of the user's own, which a checkpoint and a device would not see. */
ew_status ew_drop_includes(const char *path, char *text, ew_error *error);

#endif
