/* The state of a comparison, and its steps. */
#ifndef EW_TOOLS_COMPARE_COMPARISON_H
#define EW_TOOLS_COMPARE_COMPARISON_H

#include "base/external/process.h"
#include "evowatt/compare.h"
#include "io/tools/manifest.h"
#include "tools/compare/place.h"

typedef struct ew_used_file {
    const char *path;
    struct timespec changed;
    uint64_t hash;
} ew_used_file;

typedef struct ew_compared_version {
    const ew_recipe *recipe;
    const char *folder, *build_folder; /* absolute */
    const char *output_path;           /* NULL for standard output */
    ew_version_result result;
    ew_run_place where;
    const ew_used_file *used; /* what a later build must leave as it is */
    size_t used_count;
} ew_compared_version;

/* One manifest's program. */
typedef struct ew_compared_program {
    ew_manifest manifest;
    ew_compared_version *versions;
    size_t count;
    const ew_compared_version *reference; /* the first that ran */
    size_t lines;                         /* of its output that are compared */
} ew_compared_program;

struct ew_comparison {
    ew_compare_options options;
    ew_compared_program *programs;
    size_t program_count;
    ew_codestat *counter;
    ew_meter *meter;
    ew_held_signals signals;
    const char *scratch; /* a private folder; NULL until it is made */
    double started, seconds;
    ew_arena memory;
};

typedef struct ew_version_run {
    ew_process_exit ended;
    ew_energy energy;
} ew_version_run;

/* Copies from the start of the file. */
void ew_copy_stream(FILE *from, FILE *to);

/* A version that fails is no failure of these: its state and reason say so. */
ew_status ew_version_build(ew_comparison *comparison, ew_compared_version *one, ew_error *error);
/* `more` is NULL, or two more NAME=VALUE. A run that succeeds leaves its output open in `output`.
 */
ew_status ew_version_execute(ew_comparison *comparison, ew_compared_version *one, char *const *more,
                             ew_version_run *outcome, FILE **output, ew_error *error);

/* All versions are built before any is timed, so one that is built over another would be timed in
 * its place. The first takes the programs and libraries that the version loaded, and adds to them.
 */
ew_status ew_version_note_files(ew_comparison *comparison, ew_compared_version *one,
                                ew_string_set *files, struct timespec run_start, ew_error *error);
ew_status ew_version_check_apart(const ew_compared_program *program,
                                 const ew_compared_version *built, ew_error *error);

/* Builds, checks and times all its versions. */
ew_status ew_compare_program(ew_comparison *comparison, ew_compared_program *program,
                             ew_error *error);

#endif
