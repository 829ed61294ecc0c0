#include "select/scope.h"

#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/memory.h"

/* Giving memory back holds every thread up, and the budget grows with their number. */
enum { LARGE_JOB_BYTES_A_THREAD = 1 << 20 };

/* glibc keeps what each thread frees, so one step's peak would add to the next one's. */
static void give_memory_back(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

ew_status ew_scope_run(const ew_scope *scope, const ew_job_kind *kind, void *context, size_t count,
                       size_t bytes_a_job, ew_error *error) {
    bool trims =
        bytes_a_job >= LARGE_JOB_BYTES_A_THREAD * ew_max(2, ew_runtime_width(scope->runtime)) &&
        !scope->one_of_many;
    size_t at_once = ew_max(1, scope->spare_bytes / ew_max(1, bytes_a_job));
    if (trims)
        give_memory_back();
    ew_status status =
        ew_runtime_run_batch(scope->runtime, (ew_job_batch){kind, context, count, at_once}, error);
    if (trims)
        give_memory_back();
    return status;
}
