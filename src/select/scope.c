#include "select/scope.h"

#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/error.h"
#include "base/memory.h"

enum { LARGE_JOB_BYTES = 1 << 21 };

typedef struct turn {
    const ew_job_kind *kind;
    void *context;
    size_t first;
} turn;

static bool run(void *context, size_t index, ew_workspace *workspace) {
    const turn *work = context;
    return work->kind->run(work->context, work->first + index, workspace);
}

/* glibc keeps what each thread frees, so one step's peak would add to the next one's. */
static void give_memory_back(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

static ew_status take_turns(const ew_scope *scope, const ew_job_kind *kind, void *context,
                            size_t count, size_t bytes_a_job, ew_error *error) {
    size_t at_once = ew_max(1, scope->spare_bytes / ew_max(1, bytes_a_job));
    if (at_once >= ew_runtime_width(scope->runtime))
        return ew_runtime_run(scope->runtime, kind, context, count, error);
    ew_job_kind in_turn = {.run = run};
    for (turn work = {kind, context, 0}; work.first < count; work.first += at_once) {
        EW_TRY(ew_runtime_run(scope->runtime, &in_turn, &work, ew_min(at_once, count - work.first),
                              error));
        give_memory_back();
    }
    return EW_OK;
}

ew_status ew_scope_run(const ew_scope *scope, const ew_job_kind *kind, void *context, size_t count,
                       size_t bytes_a_job, ew_error *error) {
    if (bytes_a_job >= LARGE_JOB_BYTES)
        give_memory_back();
    ew_status status = take_turns(scope, kind, context, count, bytes_a_job, error);
    if (bytes_a_job >= LARGE_JOB_BYTES)
        give_memory_back();
    return status;
}
