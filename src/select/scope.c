#include "select/scope.h"

#include "base/error.h"
#include "base/memory.h"

typedef struct turn {
    const ew_job_kind *kind;
    void *context;
    size_t first;
} turn;

static bool run(void *context, size_t index, ew_workspace *workspace) {
    const turn *work = context;
    return work->kind->run(work->context, work->first + index, workspace);
}

static void transfer(void *context, size_t index, ew_record *record) {
    const turn *work = context;
    work->kind->transfer(work->context, work->first + index, record);
}

ew_status ew_scope_run(const ew_scope *scope, const ew_job_kind *kind, void *context, size_t count,
                       size_t bytes_a_job, ew_error *error) {
    size_t at_once = ew_max(1, scope->spare_bytes / ew_max(1, bytes_a_job));
    if (at_once >= ew_runtime_width(scope->runtime))
        return ew_runtime_run(scope->runtime, kind, context, count, error);
    ew_job_kind in_turn = {.run = run, .transfer = kind->transfer ? transfer : NULL};
    for (turn work = {kind, context, 0}; work.first < count; work.first += at_once)
        EW_TRY(ew_runtime_run(scope->runtime, &in_turn, &work, ew_min(at_once, count - work.first),
                              error));
    return EW_OK;
}
