/* The CPU's threads: the caller's own, and helpers that join any batch that has jobs left. */
#ifndef EW_RUNTIME_BACKENDS_CPU_POOL_H
#define EW_RUNTIME_BACKENDS_CPU_POOL_H

#include "runtime/job.h"

typedef struct ew_pool ew_pool;

ew_status ew_pool_new(const ew_runtime_options *options, ew_pool **made, ew_error *error);
void ew_pool_free(ew_pool *pool);

/* Returns when every job of the batch has ended. */
ew_status ew_pool_run(ew_pool *pool, ew_job_batch jobs, ew_error *error);
/* Whether the calling thread is inside a job. */
bool ew_pool_is_in_job(const ew_pool *pool);
bool ew_pool_is_cancelled(const ew_pool *pool);
/* Those that would join a batch that started now. */
int ew_pool_idle_threads(const ew_pool *pool);

/* Has only that many threads work, from the next job on, and the rest sleep. Any thread may call
 * these two. The pool is settled once the number is in force. */
void ew_pool_set_width(ew_pool *pool, int threads);
bool ew_pool_is_settled(const ew_pool *pool);

/* Whether each thread has a CPU to itself, so that a short spin takes nothing from another. */
bool ew_pool_may_spin(const ew_pool *pool);

ew_isa ew_pool_isa(const ew_pool *pool);
ew_worker_report ew_pool_report(const ew_pool *pool);

#endif
