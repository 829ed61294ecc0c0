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

typedef struct cpu_thread {
    alignas(EW_CACHE_LINE) ew_workspace workspace;
    ew_pool *pool;
    pthread_t handle;
    bool recalled; /* from being parked, to wait for batch `next` */
    unsigned next;
} cpu_thread;

struct ew_pool {
    cpu_thread *threads; /* the first is the caller's */
    int thread_count;
    /* The first `active` threads work, and the others are parked. That follows `wanted`
     * between jobs. */
    atomic_int active, wanted;
    double spin_seconds;
    pthread_mutex_t lock;
    pthread_cond_t changed, parking;
    ew_job_batch *batch; /* NULL tells the helpers to end */
    atomic_uint started; /* batches that the helpers were told of */
    atomic_uint ended;   /* batches that every helper has left */
    atomic_int working;
    atomic_bool out_of_memory;
};

static void wait_for(ew_pool *pool, atomic_uint *counter, unsigned value) {
    double give_up = ew_clock_seconds() + pool->spin_seconds;
    while (ew_clock_seconds() < give_up)
        if (atomic_load(counter) == value)
            return;
    pthread_mutex_lock(&pool->lock);
    while (atomic_load(counter) != value)
        pthread_cond_wait(&pool->changed, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

static void announce(ew_pool *pool, atomic_uint *counter) {
    pthread_mutex_lock(&pool->lock);
    atomic_fetch_add(counter, 1);
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->changed);
}

static void run_jobs(cpu_thread *thread) {
    const ew_pool *pool = thread->pool;
    ew_job_batch *batch = pool->batch;
    for (size_t index; ew_pool_is_settled(pool) && ew_batch_claim(batch, &index);)
        if (!batch->kind->run(batch->context, index, &thread->workspace))
            atomic_store(&thread->pool->out_of_memory, true);
}

/* Returns the batch to wait for. */
static unsigned park(cpu_thread *thread) {
    ew_pool *pool = thread->pool;
    pthread_mutex_lock(&pool->lock);
    while (!thread->recalled)
        pthread_cond_wait(&pool->parking, &pool->lock);
    thread->recalled = false;
    unsigned next = thread->next;
    pthread_mutex_unlock(&pool->lock);
    return next;
}

static void recall(ew_pool *pool, int first, int end) {
    pthread_mutex_lock(&pool->lock);
    for (int i = first; i < end; i++) {
        pool->threads[i].recalled = true;
        pool->threads[i].next = atomic_load(&pool->started) + 1;
    }
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->parking);
}

static void *help(void *argument) {
    cpu_thread *thread = argument;
    ew_pool *pool = thread->pool;
    for (unsigned next = 1;;) {
        wait_for(pool, &pool->started, next);
        if (!pool->batch)
            return NULL;
        bool parked = thread - pool->threads >= pool->active;
        if (!parked)
            run_jobs(thread);
        if (atomic_fetch_sub(&pool->working, 1) == 1)
            announce(pool, &pool->ended);
        next = parked ? park(thread) : next + 1;
    }
}

/* Runs jobs until none is left, or another number of threads is wanted. */
static void run_round(ew_pool *pool) {
    int before = pool->active, after = pool->wanted, awake = after > before ? after : before;
    if (after > before)
        recall(pool, before, after);
    if (after != before)
        pool->active = after;
    if (after != before || (awake > 1 && pool->batch->count > 1)) {
        atomic_store(&pool->working, awake - 1);
        announce(pool, &pool->started);
    }
    run_jobs(&pool->threads[0]);
    wait_for(pool, &pool->ended, atomic_load(&pool->started));
}

ew_status ew_pool_run(ew_pool *pool, ew_job_batch *batch, ew_error *error) {
    pool->batch = batch;
    while (batch->claimed < batch->count)
        run_round(pool);
    return atomic_exchange(&pool->out_of_memory, false) ? EW_FAIL_MEMORY(error) : EW_OK;
}

void ew_pool_set_width(ew_pool *pool, int threads) {
    pool->wanted = threads;
}

bool ew_pool_is_settled(const ew_pool *pool) {
    return pool->wanted == pool->active;
}

void ew_pool_free(ew_pool *pool) {
    pool->batch = NULL;
    recall(pool, pool->active, pool->thread_count);
    announce(pool, &pool->started);
    for (int i = 0; i < pool->thread_count; i++) {
        if (i > 0)
            pthread_join(pool->threads[i].handle, NULL);
        free(pool->threads[i].workspace.scratch);
    }
    pthread_cond_destroy(&pool->changed);
    pthread_cond_destroy(&pool->parking);
    pthread_mutex_destroy(&pool->lock);
    free(pool->threads);
    free(pool);
}

static int start_helpers(ew_pool *pool, int threads) {
    int failure = 0;
    while (pool->thread_count < threads && !failure) {
        cpu_thread *thread = &pool->threads[pool->thread_count];
        failure = ew_thread_start(&thread->handle, help, thread);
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
                      .active = threads,
                      .wanted = threads,
                      .spin_seconds = threads <= allowed ? SPIN_SECONDS : 0,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .changed = PTHREAD_COND_INITIALIZER,
                      .parking = PTHREAD_COND_INITIALIZER};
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

void ew_pool_add_evaluations(ew_pool *pool, uint64_t count) {
    pool->threads[0].workspace.evaluations += count;
}

ew_worker_report ew_pool_report(const ew_pool *pool) {
    ew_worker_report report = {
        .id = "cpu", .isa = ew_isa_name(ew_pool_isa(pool)), .threads = pool->thread_count};
    for (int i = 0; i < pool->thread_count; i++)
        report.evaluations += pool->threads[i].workspace.evaluations;
    return report;
}
