/* The files of a tree: first found, then counted. */
#ifndef EW_TOOLS_CODESTAT_FILES_H
#define EW_TOOLS_CODESTAT_FILES_H

#include "tools/codestat/counter.h"

typedef struct ew_found_file {
    struct ew_found_file *next;
    size_t size;
    ew_source_file file; /* with its path, and perhaps the reason to skip it */
    int fault;           /* the errno of a file or folder that cannot be read */
    char path[];
} ew_found_file;

/* Lists them in the order of their names, in `memory`. */
ew_status ew_find_sources(const ew_codestat *counter, const ew_source_tree *tree, ew_arena *memory,
                          ew_found_file **first, ew_error *error);

#endif
