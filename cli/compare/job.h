#ifndef EW_CLI_COMPARE_JOB_H
#define EW_CLI_COMPARE_JOB_H

#include "cli/codestat/effort.h"
#include "cli/compare/place.h"
#include "cli/energy/repeats.h"
#include "cli/energy/runner.h"
#include "cli/folder.h"
#include "io/study/manifest.h"

typedef enum version_state { RAN, BUILD_FAILED, RUN_FAILED } version_state;
typedef enum output_state { UNCHECKED, REFERENCE, AGREES, DIFFERS } output_state;

typedef struct used_file {
    const char *path;
    struct timespec changed;
    uint64_t hash;
} used_file;

typedef struct version {
    const ew_recipe *recipe;
    const char *folder, *build_folder; /* absolute */
    const char *output_path;           /* NULL for standard output */
    ew_code_counts effort;

    version_state state;
    char reason[512]; /* why it did not run, or how its output differs */
    output_state output;
    double deviation;
    place where;
    const used_file *used; /* what a later build must leave as it is */
    size_t used_count;
    repeats runs;
    uint64_t peak_bytes;
    json_t *each_run;
} version;

/* One manifest's program. */
typedef struct contest {
    ew_manifest manifest;
    version *versions;
    size_t count;
    const version *reference; /* the first that ran */
    size_t lines;             /* of its output that are compared */
} contest;

typedef struct compare_job {
    uint32_t repeat;
    int32_t warmup;
    double timeout;
    const char *config;
    output_folder folder;
    bool show_output, json, quiet;

    contest *contests;
    size_t contest_count;
    ew_codestat *counter;
    ew_meter *meter;
    runner launcher;
    const char *scratch; /* a private folder; NULL until it is made */
    ew_arena memory;
} compare_job;

/* Lives as long as the job; NULL without memory. */
const char *job_text(compare_job *job, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Reads the manifest and counts the sources. It runs nothing. */
ew_status prepare_contest(compare_job *job, contest *match, const char *path, ew_error *error);
ew_status make_scratch(compare_job *job, ew_error *error);
void remove_scratch(const compare_job *job);

/* From the start. */
void copy_stream(FILE *from, FILE *to);

/* A version that fails is no failure of these: its state and reason say so. */
ew_status build_version(compare_job *job, version *one, ew_error *error);
/* `more` is NULL, or two more NAME=VALUE. A run that succeeds leaves its output open in `output`.
 */
ew_status run_version(compare_job *job, version *one, char *const *more, program_outcome *outcome,
                      FILE **output, ew_error *error);

/* All versions are built before any is timed, so one that is built over another would be timed in
 * its place. The first takes the programs and libraries that the version loaded, and adds to them.
 */
ew_status note_used_files(compare_job *job, version *one, ew_string_set *files,
                          struct timespec run_start, ew_error *error);
ew_status check_build_apart(const contest *match, const version *built, ew_error *error);

ew_status hold_contest(compare_job *job, contest *match, ew_error *error);

/* The reference's time over the version's, and half its 95% interval. NAN if either has no time,
 * or the version's output differs. */
double speedup(const contest *match, const version *one, double *margin);
/* True if it ran on a device that its energy does not cover. */
bool energy_lacks_device(const version *one);

json_t *compare_document(const compare_job *job, double seconds);
void print_contests(const compare_job *job);

#endif
