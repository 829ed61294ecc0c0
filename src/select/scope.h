/* What every step of a selection works with. */
#ifndef EW_SELECT_SCOPE_H
#define EW_SELECT_SCOPE_H

#include "runtime/job.h"
#include "select/prepare/transform.h"
#include "select/settings.h"

/* The caller's table, and what makes the problem's table of it. */
typedef struct ew_source {
    const ew_table *table;
    ew_transformation transformation;
} ew_source;

typedef struct ew_scope {
    ew_runtime *runtime;
    const ew_problem *problem;
    const ew_select_options *options; /* settled */
    size_t spare_bytes;               /* that the jobs running at one time may hold */
    const ew_source *source;          /* NULL where no model is saved */
    bool one_of_many; /* other selections run beside it, and will use what it frees */
} ew_scope;

/* As ew_runtime_run, but only as many jobs at once as fit in the spare bytes. */
ew_status ew_scope_run(const ew_scope *scope, const ew_job_kind *kind, void *context, size_t count,
                       size_t bytes_a_job, ew_error *error);

#endif
