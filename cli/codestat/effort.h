/* What codestat and compare share: the counter with every framework, and its counts as JSON. */
#ifndef EW_CLI_CODESTAT_EFFORT_H
#define EW_CLI_CODESTAT_EFFORT_H

#include "cli/document.h"
#include "evowatt/codestat.h"

#define CONFIG_HELP "frameworks to add, or to extend with your wrappers"

/* Adds the shipped frameworks, then the files in the list `configs`, which may be NULL. The caller
 * frees the counter even after a failure. */
ew_status open_counter(const char *configs, ew_codestat **counter, ew_error *error);

/* A framework's kernel, directive and call lines. */
size_t framework_lines(const ew_code_counts *counts, size_t framework);
bool framework_appears(const ew_code_counts *counts, size_t framework);
/* 0 where there is no code. */
double share_of(const ew_code_counts *counts, size_t lines);

/* {"code_lines", "parallel_lines", "share", "frameworks"}; with `every`, also those of no lines. */
json_t *counts_json(const ew_codestat *counter, const ew_code_counts *counts, bool every);

void warn_of_skipped(const ew_source_file *file);

#endif
