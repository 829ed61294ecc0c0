/* Matches the names of samples in a table with the ids of a sample sheet. */
#ifndef EW_IO_SAMPLE_NAMES_H
#define EW_IO_SAMPLE_NAMES_H

#include "table/column.h"

/* A list of names that may repeat. All zero is empty. */
typedef struct ew_sample_names {
    size_t count, capacity;
    ew_string_set keys; /* equal whole numbers have one */
    uint32_t *key_of;   /* EW_NONE for a blank */
} ew_sample_names;

/* These give false without memory. */
bool ew_sample_names_add(ew_sample_names *names, ew_text name);
bool ew_sample_names_of_column(ew_sample_names *names, ew_grid_column column, size_t rows);
void ew_sample_names_free(ew_sample_names *names);

typedef struct ew_name_match {
    uint32_t *id_of; /* for each key of the names, a key of the ids or EW_NONE; free it */
    size_t matched;  /* keys */
    size_t inexact;
    ew_shown example[2]; /* a name and its id that are written differently */
    char doubt[768];     /* empty, or why a part of the names cannot be trusted */
} ew_name_match;

/* Equal names match. Unless `exactly`, so do names that differ as R's make.names would change them
 * or in letter case, and ids that stand at one place within longer names, or the reverse. */
bool ew_match_names(const ew_sample_names *names, const ew_sample_names *ids, bool exactly,
                    ew_name_match *match);

/* Whether two names are the same but for their digits. */
bool ew_names_are_alike(const char *one, const char *other);

#endif
