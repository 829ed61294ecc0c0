/* The names in braces that a tuned command has in place of values. */
#ifndef EW_CLI_TUNE_PLACEHOLDERS_H
#define EW_CLI_TUNE_PLACEHOLDERS_H

#include "base/arena.h"
#include "evowatt/plan.h"

enum { THREADS_PLACE, GPU_SHARE_PLACE, CPU_SHARE_PLACE, OWN_PLACES };

/* The three above, and then the user's knobs. */
typedef struct placeholders {
    const char *names[OWN_PLACES + EW_MOST_PARAMETERS];
    bool used[OWN_PLACES + EW_MOST_PARAMETERS];
    size_t count;
} placeholders;

/* The length of the name that starts the text; 0 if none does. */
size_t name_length(const char *text);
/* Fails on a placeholder that is unknown, and on a parameter that has none. */
ew_status find_placeholders(char *const *words, const ew_parameter *parameters, size_t count,
                            placeholders *found, ew_error *error);
/* `values` has one for each name. NULL without memory. */
char *fill_placeholders(const placeholders *known, const char *word, const char *const *values,
                        ew_arena *memory);

#endif
