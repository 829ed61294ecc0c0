#include "runtime/backends/cpu/pool.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/thread.h"

enum { MOST_THREADS = 4096 };
/* Batches follow each other within microseconds, and a wake-up takes tens of them. */
static const double SPIN_SECONDS = 300e-6;
static const double WATCH_SECONDS = 0.05;

typedef struct cpu_thread cpu_thread;

/* A batch while it runs. It lives on the stack of its owner, the thread that started it. */
typedef struct open_batch {
    ew_job_batch jobs;
    cpu_thread *owner;
    struct open_batch *parent; /* whose job started it */
    size_t parent_job;
    struct open_batch *next; /* among those that other threads may join */
    atomic_size_t claimed, helpers;
    double watched; /* when the owner last did that */
    size_t failed;  /* the first job that did */
    ew_status status;
    ew_error *error;
} open_batch;

struct cpu_thread {
    alignas(EW_CACHE_LINE) ew_workspace workspace;
    ew_pool *pool;
    pthread_t handle;
    open_batch *inside; /* the innermost batch that it is working for */
    size_t job;         /* of that batch */
    atomic_bool busy;
};

struct ew_pool {
    cpu_thread *threads; /* the first is the caller's */
    int thread_count;
    atomic_int width; /* the threads beyond it join no batch */
    double spin_seconds;
    atomic_int idle_threads;
    atomic_uint opened; /* counts batches, for the threads that spin */
    pthread_mutex_t lock;
    pthread_cond_t idle, waiting, parked; /* for helpers, owners, and those beyond the width */
    open_batch *batches;                  /* the oldest first, since their jobs are the longest */
    bool closing;
};

static bool is_wanted(const cpu_thread *thread) {
    return thread - thread->pool->threads < thread->pool->width;
}

static cpu_thread *calling_thread(const ew_pool *pool) {
    pthread_t self = pthread_self();
    for (int i = 1; i < pool->thread_count; i++)
        if (pthread_equal(self, pool->threads[i].handle))
            return &pool->threads[i];
    return pool->threads;
}

/* `now_due` is watched at once, and the thread's other batches if their time has come. */
static void watch(const cpu_thread *thread, const open_batch *now_due) {
    for (open_batch *batch = thread->inside; batch; batch = batch->parent) {
        if (batch->owner != thread || !batch->jobs.kind->watch)
            continue;
        double now = ew_clock_seconds();
        if (batch == now_due || now >= batch->watched + WATCH_SECONDS) {
            batch->watched = now;
            batch->jobs.kind->watch(batch->jobs.context);
        }
    }
}

/* Jobs start in order, so the first failure is the same however many threads there are. */
static void fail(ew_pool *pool, open_batch *batch, size_t index, ew_status status,
                 const ew_error *cause) {
    pthread_mutex_lock(&pool->lock);
    batch->claimed = batch->jobs.count;
    if (batch->status == EW_OK || index < batch->failed) {
        batch->failed = index;
        batch->status = status;
        if (batch->error)
            *batch->error = *cause;
    }
    pthread_mutex_unlock(&pool->lock);
}

static ew_status run_job(const ew_job_batch *jobs, size_t index, ew_workspace *workspace,
                         ew_error *error) {
    if (jobs->kind->run_or_fail)
        return jobs->kind->run_or_fail(jobs->context, index, error);
    return jobs->kind->run(jobs->context, index, workspace) ? EW_OK : EW_FAIL_MEMORY(error);
}

static bool is_cancelled(const ew_job_batch *jobs, size_t index) {
    return jobs->kind->is_cancelled && jobs->kind->is_cancelled(jobs->context, index);
}

static void run_jobs(cpu_thread *thread, open_batch *batch) {
    open_batch *outer = thread->inside;
    size_t outer_job = thread->job;
    thread->inside = batch;
    for (size_t index; (batch->owner == thread || is_wanted(thread)) &&
                       (index = atomic_fetch_add_explicit(
                            &batch->claimed, 1, memory_order_relaxed)) < batch->jobs.count;) {
        watch(thread, batch);
        if (is_cancelled(&batch->jobs, index))
            continue;
        ew_error cause;
        thread->job = index;
        ew_status status = run_job(&batch->jobs, index, &thread->workspace, &cause);
        if (status != EW_OK && !is_cancelled(&batch->jobs, index))
            fail(thread->pool, batch, index, status, &cause);
    }
    thread->inside = outer;
    thread->job = outer_job;
}

/* An owner helps only with work that it is waiting for, or a long job of another could delay it. */
static open_batch *find_batch(const ew_pool *pool, const open_batch *awaited) {
    for (open_batch *batch = pool->batches; batch; batch = batch->next) {
        const open_batch *ancestor = batch;
        while (ancestor && ancestor != awaited)
            ancestor = ancestor->parent;
        if (ancestor == awaited && batch->claimed < batch->jobs.count &&
            batch->helpers + 1 != batch->jobs.most_threads)
            return batch;
    }
    return NULL;
}

/* It needs the lock, and may return early. */
static void wait_for_news(cpu_thread *thread, const open_batch *awaited) {
    ew_pool *pool = thread->pool;
    unsigned opened = pool->opened;
    pthread_mutex_unlock(&pool->lock);
    watch(thread, NULL);
    double now = ew_clock_seconds(), give_up = now + pool->spin_seconds;
    while (pool->opened == opened && (!awaited || awaited->helpers) && now < give_up)
        now = ew_clock_seconds();
    pthread_mutex_lock(&pool->lock);
    struct timespec deadline = ew_clock_instant(now + WATCH_SECONDS);
    if (pool->opened != opened)
        return;
    if (!awaited)
        pthread_cond_wait(&pool->idle, &pool->lock);
    else if (awaited->helpers)
        pthread_cond_timedwait(&pool->waiting, &pool->lock, &deadline);
}

/* Works for other threads until the awaited batch has ended, or the pool closes. It needs the lock.
 */
static void help(cpu_thread *thread, const open_batch *awaited) {
    ew_pool *pool = thread->pool;
    while (awaited ? awaited->helpers > 0 : !pool->closing) {
        open_batch *batch = is_wanted(thread) ? find_batch(pool, awaited) : NULL;
        thread->busy = batch != NULL;
        if (batch) {
            batch->helpers++;
            pthread_mutex_unlock(&pool->lock);
            run_jobs(thread, batch);
            pthread_mutex_lock(&pool->lock);
            if (--batch->helpers == 0)
                pthread_cond_broadcast(&pool->waiting);
        } else if (awaited || is_wanted(thread)) {
            pool->idle_threads++;
            wait_for_news(thread, awaited);
            pool->idle_threads--;
        } else {
            pthread_cond_wait(&pool->parked, &pool->lock);
        }
    }
}

static void *run_helper(void *argument) {
    cpu_thread *thread = argument;
    pthread_mutex_lock(&thread->pool->lock);
    help(thread, NULL);
    pthread_mutex_unlock(&thread->pool->lock);
    return NULL;
}

/* Releases the lock. */
static void announce(ew_pool *pool) {
    pool->opened++;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->idle);
    pthread_cond_broadcast(&pool->waiting);
}

static open_batch **link_to(ew_pool *pool, const open_batch *batch) {
    open_batch **link = &pool->batches;
    while (*link != batch)
        link = &(*link)->next;
    return link;
}

ew_status ew_pool_run(ew_pool *pool, ew_job_batch jobs, ew_error *error) {
    cpu_thread *thread = calling_thread(pool);
    open_batch batch = {jobs, thread, thread->inside, thread->job, .error = error};
    if (jobs.count < 2 || pool->thread_count == 1) {
        run_jobs(thread, &batch);
        return batch.status;
    }
    pthread_mutex_lock(&pool->lock);
    *link_to(pool, NULL) = &batch;
    announce(pool);
    run_jobs(thread, &batch);
    pthread_mutex_lock(&pool->lock);
    *link_to(pool, &batch) = batch.next;
    thread->inside = &batch;
    help(thread, &batch);
    thread->inside = batch.parent;
    thread->busy = true;
    pthread_mutex_unlock(&pool->lock);
    return batch.status;
}

bool ew_pool_is_in_job(const ew_pool *pool) {
    return calling_thread(pool)->inside != NULL;
}

bool ew_pool_is_cancelled(const ew_pool *pool) {
    const cpu_thread *thread = calling_thread(pool);
    watch(thread, NULL);
    size_t job = thread->job;
    for (const open_batch *batch = thread->inside; batch; batch = batch->parent) {
        if (is_cancelled(&batch->jobs, job))
            return true;
        job = batch->parent_job;
    }
    return false;
}

int ew_pool_idle_threads(const ew_pool *pool) {
    return pool->idle_threads;
}

void ew_pool_set_width(ew_pool *pool, int threads) {
    pthread_mutex_lock(&pool->lock);
    pool->width = threads;
    pthread_cond_broadcast(&pool->parked);
    announce(pool);
}

bool ew_pool_is_settled(const ew_pool *pool) {
    for (int i = pool->width; i < pool->thread_count; i++)
        if (pool->threads[i].busy)
            return false;
    return true;
}

void ew_pool_free(ew_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->parked);
    announce(pool);
    for (int i = 0; i < pool->thread_count; i++) {
        if (i > 0)
            pthread_join(pool->threads[i].handle, NULL);
        free(pool->threads[i].workspace.scratch);
    }
    pthread_cond_destroy(&pool->idle);
    pthread_cond_destroy(&pool->waiting);
    pthread_cond_destroy(&pool->parked);
    pthread_mutex_destroy(&pool->lock);
    free(pool->threads);
    free(pool);
}

static int start_helpers(ew_pool *pool, int threads) {
    int failure = 0;
    while (pool->thread_count < threads && !failure) {
        cpu_thread *thread = &pool->threads[pool->thread_count];
        failure = ew_thread_start(&thread->handle, run_helper, thread);
        pool->thread_count += !failure;
    }
    return failure;
}

ew_status ew_pool_new(const ew_runtime_options *options, ew_pool **made, ew_error *error) {
    if (options->threads < 0 || options->threads > MOST_THREADS)
        return EW_FAIL(error, EW_BAD_INPUT, "threads must be from 1 to %d", MOST_THREADS);
    ew_isa isa;
    EW_TRY(ew_isa_choose(options->isa, &isa, error));
    int allowed = ew_allowed_threads();
    int threads = options->threads ? options->threads : allowed;
    ew_pool *pool = malloc(sizeof *pool);
    cpu_thread *all = ew_allocate((size_t)threads, sizeof *all);
    if (!pool || !all) {
        free(pool);
        free(all);
        return EW_FAIL_MEMORY(error);
    }
    *pool = (ew_pool){.threads = all,
                      .thread_count = 1,
                      .width = threads,
                      .spin_seconds = threads <= allowed ? SPIN_SECONDS : 0,
                      .idle = PTHREAD_COND_INITIALIZER,
                      .parked = PTHREAD_COND_INITIALIZER};
    ew_brief_lock_init(&pool->lock);
    ew_condition_init(&pool->waiting);
    for (int i = 0; i < threads; i++)
        all[i] = (cpu_thread){.workspace.isa = isa, .pool = pool};
    int failure = start_helpers(pool, threads);
    if (failure) {
        ew_pool_free(pool);
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot start %d threads: %s; ask for fewer",
                       threads, strerror(failure));
    }
    *made = pool;
    return EW_OK;
}

bool ew_pool_may_spin(const ew_pool *pool) {
    return pool->spin_seconds > 0;
}

ew_isa ew_pool_isa(const ew_pool *pool) {
    return pool->threads[0].workspace.isa;
}

ew_worker_report ew_pool_report(const ew_pool *pool) {
    ew_worker_report report = {
        .id = "cpu", .isa = ew_isa_name(ew_pool_isa(pool)), .threads = pool->thread_count};
    for (int i = 0; i < pool->thread_count; i++)
        report.evaluations += pool->threads[i].workspace.evaluations;
    return report;
}
