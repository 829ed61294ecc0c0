#ifndef EW_TOOLS_CODESTAT_COUNTER_H
#define EW_TOOLS_CODESTAT_COUNTER_H

#include "tools/codestat/source.h"

struct ew_codestat {
    ew_signs signs;
    ew_codestat_source source;
};

/* Why a file is skipped when this finds no language. */
extern const char ew_unknown_language[];
ew_language ew_language_of(const ew_codestat *counter, const char *path);
/* NULL, or why a file that starts like this is no source. */
const char *ew_why_not_text(const char *start, size_t size);
ew_status ew_check_source_size(const char *path, size_t size, ew_error *error);
/* As ew_codestat_text, in the caller's own `source`, so that threads can share the counter. */
ew_status ew_count_source(const ew_codestat *counter, ew_codestat_source *source, const char *path,
                          const char *text, size_t size, ew_source_file *file, ew_error *error);

#endif
