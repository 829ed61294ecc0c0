/* The CPU as one worker: the caller's thread and a pool of helpers. */
#include <pthread.h>
#include <signal.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "runtime/worker.h"

enum { MOST_THREADS = 4096 };
/* Batches follow each other within microseconds, and a wake-up takes tens of them. */
static const double SPIN_SECONDS = 300e-6;

typedef struct cpu_worker cpu_worker;

typedef struct cpu_thread {
    alignas(EW_CACHE_LINE) ew_workspace workspace;
    cpu_worker *worker;
    pthread_t handle;
} cpu_thread;

struct cpu_worker {
    cpu_thread *threads; /* the first is the caller's */
    int thread_count;
    double spin_seconds;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    ew_batch *batch;     /* NULL tells the helpers to end */
    atomic_uint started; /* batches that the helpers were told of */
    atomic_uint ended;   /* batches that every helper has left */
    atomic_int working;
    atomic_bool out_of_memory;
};

static void wait_for(cpu_worker *worker, atomic_uint *counter, unsigned value) {
    double give_up = ew_clock_seconds() + worker->spin_seconds;
    while (ew_clock_seconds() < give_up)
        if (atomic_load(counter) == value)
            return;
    pthread_mutex_lock(&worker->lock);
    while (atomic_load(counter) != value)
        pthread_cond_wait(&worker->changed, &worker->lock);
    pthread_mutex_unlock(&worker->lock);
}

static void announce(cpu_worker *worker, atomic_uint *counter) {
    pthread_mutex_lock(&worker->lock);
    atomic_fetch_add(counter, 1);
    pthread_mutex_unlock(&worker->lock);
    pthread_cond_broadcast(&worker->changed);
}

static void run_jobs(cpu_thread *thread) {
    ew_batch *batch = thread->worker->batch;
    for (size_t index; ew_batch_claim(batch, &index);)
        if (!batch->kind->run(batch->context, index, &thread->workspace))
            atomic_store(&thread->worker->out_of_memory, true);
}

static void *help(void *argument) {
    cpu_thread *thread = argument;
    cpu_worker *worker = thread->worker;
    for (unsigned next = 1;; next++) {
        wait_for(worker, &worker->started, next);
        if (!worker->batch)
            return NULL;
        run_jobs(thread);
        if (atomic_fetch_sub(&worker->working, 1) == 1)
            announce(worker, &worker->ended);
    }
}

static void cpu_start(void *state, ew_batch *batch) {
    cpu_worker *worker = state;
    worker->batch = batch;
    if (worker->thread_count > 1 && batch->count > 1) {
        atomic_store(&worker->working, worker->thread_count - 1);
        announce(worker, &worker->started);
    }
}

static ew_status cpu_finish(void *state, ew_error *error) {
    cpu_worker *worker = state;
    run_jobs(&worker->threads[0]);
    wait_for(worker, &worker->ended, atomic_load(&worker->started));
    return atomic_exchange(&worker->out_of_memory, false) ? EW_FAIL_MEMORY(error) : EW_OK;
}

static void cpu_close(void *state) {
    cpu_worker *worker = state;
    worker->batch = NULL;
    announce(worker, &worker->started);
    for (int i = 0; i < worker->thread_count; i++) {
        if (i > 0)
            pthread_join(worker->threads[i].handle, NULL);
        free(worker->threads[i].workspace.scratch);
    }
    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->lock);
    free(worker->threads);
    free(worker);
}

/* Helpers block signals, so that the program's handlers run on its own threads. */
static int start_helpers(cpu_worker *worker, int threads) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = 0;
    while (worker->thread_count < threads && !failure) {
        cpu_thread *thread = &worker->threads[worker->thread_count];
        failure = pthread_create(&thread->handle, NULL, help, thread);
        worker->thread_count += !failure;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

static ew_status cpu_open(const ew_runtime_options *options, void **state, ew_error *error) {
    if (options->threads < 0 || options->threads > MOST_THREADS)
        return EW_FAIL(error, EW_BAD_INPUT, "threads must be from 1 to %d", MOST_THREADS);
    ew_isa isa;
    EW_TRY(ew_isa_choose(options->isa, &isa, error));
    int allowed = ew_allowed_threads();
    int threads = options->threads ? options->threads : allowed;
    cpu_worker *worker = malloc(sizeof *worker);
    cpu_thread *pool = ew_allocate((size_t)threads, sizeof *pool);
    if (!worker || !pool) {
        free(worker);
        free(pool);
        return EW_FAIL_MEMORY(error);
    }
    *worker = (cpu_worker){.threads = pool,
                           .thread_count = 1,
                           .spin_seconds = threads <= allowed ? SPIN_SECONDS : 0,
                           .lock = PTHREAD_MUTEX_INITIALIZER,
                           .changed = PTHREAD_COND_INITIALIZER};
    for (int i = 0; i < threads; i++)
        pool[i] = (cpu_thread){.workspace.isa = isa, .worker = worker};
    int failure = start_helpers(worker, threads);
    if (failure) {
        cpu_close(worker);
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot start %d threads: %s; ask for fewer",
                       threads, strerror(failure));
    }
    *state = worker;
    return EW_OK;
}

static ew_worker_report cpu_report(const void *state) {
    const cpu_worker *worker = state;
    ew_worker_report report = {.id = ew_cpu_worker_type.id,
                               .isa = ew_isa_name(worker->threads[0].workspace.isa),
                               .threads = worker->thread_count};
    for (int i = 0; i < worker->thread_count; i++)
        report.evaluations += worker->threads[i].workspace.evaluations;
    return report;
}

const ew_worker_type ew_cpu_worker_type = {.id = "cpu",
                                           .open = cpu_open,
                                           .close = cpu_close,
                                           .start = cpu_start,
                                           .finish = cpu_finish,
                                           .report = cpu_report};
