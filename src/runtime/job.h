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

/* At least `size` aligned bytes of any content; NULL without memory. They last until the next call,
 * or until the job starts a batch of its own. */
void *ew_workspace_scratch(ew_workspace *workspace, size_t size);

/* Jobs of one batch write to separate places, so they may run in any order and at once. A job may
 * start a batch of its own, which idle threads then join. After a failure no further job starts. */
typedef struct ew_job_kind {
    /* Does job `index` on the CPU. It returns false only when it lacks memory. */
    bool (*run)(void *context, size_t index, ew_workspace *workspace);
    /* Stands in for `run` where a job has other ways to fail. */
    ew_status (*run_or_fail)(void *context, size_t index, ew_error *error);
    /* Optional. The thread that started the batch calls it before each job that it takes, and many
     * times a second while it waits or works on inner batches. */
    void (*watch)(void *context);
    /* Optional. A job for which this has turned true does not start, and cannot fail the batch. */
    bool (*is_cancelled)(const void *context, size_t index);
} ew_job_kind;

typedef struct ew_job_batch {
    const ew_job_kind *kind;
    void *context;
    size_t count;
    size_t most_threads; /* that run its jobs at once, apart from inner batches; 0 for all */
} ew_job_batch;

/* Runs jobs 0 to count - 1 on the CPU's threads, and returns when all have ended. The error is that
 * of the first job that fails. */
ew_status ew_runtime_run_batch(ew_runtime *runtime, ew_job_batch batch, ew_error *error);

static inline ew_status ew_runtime_run(ew_runtime *runtime, const ew_job_kind *kind, void *context,
                                       size_t count, ew_error *error) {
    return ew_runtime_run_batch(runtime, (ew_job_batch){kind, context, count, 0}, error);
}

/* The same for jobs that have only `run`. Returns false without memory. */
static inline bool ew_run_each(ew_runtime *runtime,
                               bool (*run)(void *context, size_t index, ew_workspace *workspace),
                               void *context, size_t count) {
    return ew_runtime_run(runtime, &(ew_job_kind){.run = run}, context, count, NULL) == EW_OK;
}

/* Runs a loop from 0 to `count` in ranges that idle threads may take, or in one piece if there are
 * none or `runtime` is NULL. `cost` is the rough multiply-adds of one turn. The loop and this call
 * return false without memory. */
typedef bool ew_range_loop(const void *context, size_t begin, size_t end);
bool ew_run_ranges(ew_runtime *runtime, ew_range_loop *loop, const void *context, size_t count,
                   double cost);

/* The threads that would join a batch that started now. */
size_t ew_runtime_idle_threads(const ew_runtime *runtime);

/* Whether the caller is a job, and so may start no flow. */
bool ew_runtime_is_in_job(const ew_runtime *runtime);

/* Whether the calling job, or one that it works for, is cancelled. A long job asks now and then,
 * and ends by failing. */
bool ew_runtime_is_cancelled(const ew_runtime *runtime);

/* An id that this runtime has not given before. */
uint64_t ew_runtime_new_id(ew_runtime *runtime);

/* That of every workspace. */
ew_isa ew_runtime_isa(const ew_runtime *runtime);

/* The most jobs that can run at once. A plan may use fewer threads. */
size_t ew_runtime_width(const ew_runtime *runtime);

#endif
