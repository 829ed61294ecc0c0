/* The file that describes the versions of one program. */
#ifndef EW_IO_TOOLS_MANIFEST_H
#define EW_IO_TOOLS_MANIFEST_H

#include "io/tools/agreement.h"
#include "io/tools/config.h"

enum { EW_MOST_VERSIONS = 100 };

/* All as written, or as the manifest's top level gives it. */
typedef struct ew_recipe {
    const char *name;
    const char *folder;      /* relative to the manifest; NULL for the manifest's own */
    const char *build, *run; /* lines for sh; there may be no build */
    const char *output;      /* a file; NULL for standard output */
    const char *const *sources, *const *exclude;
} ew_recipe;

typedef struct ew_manifest {
    ew_recipe shared; /* the program's name, and the versions' defaults */
    ew_recipe *versions;
    size_t count;
    ew_output_rules rules;

    const char *only_lines, *ignore_lines;
    regex_t only, ignored;
    json_t *listed;
    ew_config config;
} ew_manifest;

/* Takes a zeroed manifest, which must then not move. Free it even when this fails. */
ew_status ew_manifest_read(ew_manifest *manifest, const char *path, ew_error *error);
void ew_manifest_free(ew_manifest *manifest);

#endif
