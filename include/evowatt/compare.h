/* Compares the versions of a program by effort, output, seconds and joules. This is part of
 * libevowatt_io. The caller frees each report with ew_report_free. */
#ifndef EVOWATT_COMPARE_H
#define EVOWATT_COMPARE_H

#include "evowatt/codestat.h"
#include "evowatt/report.h"
#include "evowatt/totals.h"

#ifdef __cplusplus
extern "C" {
#endif

/* As ew_codestat_new, and then adds MPI, HIP, SYCL and the JSON files in `configs`, which is a list
 * with commas or NULL. Free the counter even after a failure. */
EW_API ew_status ew_codestat_open(const char *configs, ew_codestat **counter, ew_error *error);
/* Counts the tree, and gives the result of `evowatt codestat`. */
EW_API ew_status ew_report_of_sources(ew_codestat *counter, const ew_source_tree *tree,
                                      ew_report **report, ew_error *error);

/* All zero is the default. Callbacks run on the caller's thread. */
typedef struct ew_compare_options {
    uint32_t repeat;     /* timed runs of each version; 0 for 5 */
    uint32_t warmup;     /* untimed runs of each, besides the first */
    double timeout;      /* seconds for one build or run; 0 for no limit */
    const char *configs; /* as for ew_codestat_open */
    FILE *echo;          /* NULL, or where the commands' output is copied */
    /* While commands run, the signals that would end this process go to them, and interrupt the
     * comparison. Every other thread must have them and SIGCHLD blocked. */
    bool forward_signals;
    void (*on_progress)(const char *program, const char *version, const char *stage, void *user);
    void (*on_file)(const ew_source_file *file, void *user); /* gets each source that is found */
    void *user;
    EW_RESERVED(16);
} ew_compare_options;

typedef enum ew_version_state {
    EW_VERSION_RAN,
    EW_VERSION_BUILD_FAILED,
    EW_VERSION_RUN_FAILED
} ew_version_state;
typedef enum ew_output_state {
    EW_OUTPUT_UNCHECKED,
    EW_OUTPUT_REFERENCE,
    EW_OUTPUT_AGREES,
    EW_OUTPUT_DIFFERS
} ew_output_state;

/* Only the library allocates this, so it may gain members. */
typedef struct ew_version_result {
    const char *name;
    ew_code_counts effort;
    ew_version_state state;
    ew_output_state output;
    char reason[512]; /* why it did not run, or how its output differs */
    double deviation; /* the largest relative difference from the reference's numbers */
    ew_runs runs;
    /* The reference's time over this one's, and half its 95% interval. They are NAN if either has
     * no time, or the output differs. */
    double speedup, speedup_margin;
    bool lacks_device; /* it ran on a device that its energy does not cover */
    EW_RESERVED(8);
} ew_version_result;

/* One thread at a time may use it. */
typedef struct ew_comparison ew_comparison;

/* Reads the manifests, a list of paths that ends with NULL, and counts their sources. It runs
 * nothing. Free the comparison even after a failure. */
EW_API ew_status ew_comparison_new(const char *const *manifests, const ew_compare_options *options,
                                   ew_comparison **comparison, ew_error *error);
/* Accepts NULL. */
EW_API void ew_comparison_free(ew_comparison *comparison);

/* Runs the manifests' commands in a shell, to build, check and time each version. Call it once, and
 * do not ignore SIGCHLD. If a version fails, its result says so, and the call still succeeds. */
EW_API ew_status ew_comparison_run(ew_comparison *comparison, ew_error *error);
/* The forwarded signal that interrupted the run, or 0. */
EW_API int ew_comparison_signal(const ew_comparison *comparison);

/* After the run, this fails if some output differs, or if no version of a program could run. */
EW_API ew_status ew_comparison_check(const ew_comparison *comparison, ew_error *error);
/* Both count from 0, in the order given. It is NULL past the last, and lives as long as the
 * comparison. */
EW_API const ew_version_result *ew_comparison_version(const ew_comparison *comparison,
                                                      size_t manifest, size_t version);
/* After the run, this gives the result of `evowatt compare`. */
EW_API ew_status ew_report_of_comparison(const ew_comparison *comparison, ew_report **report,
                                         ew_error *error);

#ifdef __cplusplus
}
#endif
#endif
