/* What `evowatt optimize` was asked, and the parts that serve it. */
#ifndef EW_CLI_OPTIMIZE_JOB_H
#define EW_CLI_OPTIMIZE_JOB_H

#include "cli/folder.h"
#include "cli/optimize/watchdog.h"
#include "cli/search/progress.h"
#include "evowatt/io.h"
#include "evowatt/optimize.h"

typedef struct optimize_job {
    /* As given. */
    ew_problem_options named;
    const char *source, *bounds, *integers, *start, *starts, *reference, *topology, *evaluate;
    const char *encoding;
    int32_t constraints, equalities, retries;
    bool explain_mapping;
    output_folder folder;
    search_run run;

    ew_optimize_problem problem;
    ew_optimize_options options;
    ew_point_list points; /* to start from, or to evaluate */
    ew_arena arena;
    progress_display display;
    ew_optimizer *optimizer;
    ew_mapping_report *mapping; /* NULL unless it was asked for */
    watchdog watch;
} optimize_job;

/* Makes `problem` and the rest of `options` from what was given. */
ew_status open_problem(optimize_job *job, ew_error *error);
void close_problem(optimize_job *job);
const char *problem_name(const optimize_job *job);

#endif
