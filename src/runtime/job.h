/* Jobs: the unit of work. The runtime does not know what they do; higher layers define kinds. */
#ifndef EW_RUNTIME_JOB_H
#define EW_RUNTIME_JOB_H

#include <stdatomic.h>

#include "base/record.h"
#include "evowatt/runtime.h"
#include "runtime/backends/cpu/isa.h"

/* What a CPU thread lends to the job that it runs. */
typedef struct ew_workspace {
    ew_isa isa;
    _Atomic uint64_t evaluations; /* jobs add those that they computed; any thread may look */
    void *scratch;
    size_t scratch_size;
} ew_workspace;

/* At least `size` aligned bytes of any content, valid until the next call; NULL without memory. */
void *ew_workspace_scratch(ew_workspace *workspace, size_t size);

/* Jobs of one batch write to separate places, so they may run in any order and at once. */
typedef struct ew_job_kind {
    /* Does job `index` on the CPU. It returns false only when it lacks memory. */
    bool (*run)(void *context, size_t index, ew_workspace *workspace);
} ew_job_kind;

typedef struct ew_job_batch {
    const ew_job_kind *kind;
    void *context;
    size_t count;
    atomic_size_t claimed;
} ew_job_batch;

/* Gives each job to one caller, in order; false when none is left. */
static inline bool ew_batch_claim(ew_job_batch *batch, size_t *index) {
    *index = atomic_fetch_add_explicit(&batch->claimed, 1, memory_order_relaxed);
    return *index < batch->count;
}

/* Runs jobs 0 to count - 1 on the CPU's threads, and returns when all have ended. */
ew_status ew_runtime_run(ew_runtime *runtime, const ew_job_kind *kind, void *context, size_t count,
                         ew_error *error);

/* That of every workspace. */
ew_isa ew_runtime_isa(const ew_runtime *runtime);

/* The most jobs that can run at once. A plan may use fewer threads. */
size_t ew_runtime_width(const ew_runtime *runtime);

#endif
