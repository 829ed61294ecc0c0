/* The cost of handing out work that does nothing: a chunk of ours beside a task of StarPU's.
 * Each chunk here is one item and a round of its own, which is the dearest kind. */
#include <math.h>
#include <starpu.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/memory.h"
#include "runtime/flow.h"

enum { STREAMS = 24, ROUNDS = 20000, TASKS = 100000, TRIES = 7 };

typedef struct counter {
    _Alignas(EW_CACHE_LINE) uint32_t rounds;
} counter;

static uint32_t advance(void *context, uint32_t stream) {
    return ((counter *)context)[stream].rounds++ < ROUNDS;
}

static void describe(void *context, uint32_t stream, uint32_t item, ew_flow_request *request) {
    (void)context, (void)stream, (void)item, (void)request;
}

static bool solve(const ew_flow_request *request, ew_workspace *workspace, ew_answer *answer) {
    (void)request, (void)workspace, (void)answer;
    return true;
}

static void deliver(void *context, uint32_t stream, uint32_t item, const ew_answer *answer) {
    (void)context, (void)stream, (void)item, (void)answer;
}

static double chunk_seconds(int threads) {
    ew_runtime *runtime;
    if (ew_runtime_new(&(ew_runtime_options){.threads = threads, .devices = "cpu"}, &runtime,
                       NULL) != EW_OK)
        return NAN;
    const ew_evaluator evaluator = {.type = &(ew_evaluator_type){.solve = solve}, .id = 1};
    double best = INFINITY;
    for (int try = 0; try < TRIES; try++) {
        counter counters[STREAMS] = {0};
        double started = ew_clock_seconds();
        ew_runtime_flow(
            runtime, &(ew_flow){&evaluator, counters, STREAMS, advance, describe, deliver}, NULL);
        best = fmin(best, (ew_clock_seconds() - started) / (STREAMS * ROUNDS));
    }
    ew_runtime_free(runtime);
    return best;
}

static void do_nothing(void *buffers[], void *argument) {
    (void)buffers, (void)argument;
}

static double task_seconds(int threads, const char *scheduler) {
    struct starpu_conf settings;
    starpu_conf_init(&settings);
    settings.ncpus = threads;
    settings.ncuda = settings.nopencl = 0;
    settings.sched_policy_name = scheduler;
    if (starpu_init(&settings) != 0)
        return NAN;
    struct starpu_codelet codelet = {.cpu_funcs = {do_nothing}};
    double best = INFINITY;
    int refused = 0;
    for (int try = 0; try < TRIES; try++) {
        double started = ew_clock_seconds();
        for (int i = 0; i < TASKS; i++) {
            struct starpu_task *task = starpu_task_create();
            task->cl = &codelet;
            refused |= starpu_task_submit(task);
        }
        starpu_task_wait_for_all();
        best = fmin(best, (ew_clock_seconds() - started) / TASKS);
    }
    starpu_shutdown();
    return refused ? NAN : best;
}

int main(void) {
    puts("| Threads | evowatt, us a chunk | StarPU eager | lws | dmda | Ratio to the fastest |\n"
         "|---|---|---|---|---|---|");
    for (int threads = 1; threads <= 2; threads++) {
        double ours = chunk_seconds(threads), eager = task_seconds(threads, "eager");
        double stealing = task_seconds(threads, "lws"), modelled = task_seconds(threads, "dmda");
        printf("| %d | %.3f | %.2f | %.2f | %.2f | %.1fx |\n", threads, 1e6 * ours, 1e6 * eager,
               1e6 * stealing, 1e6 * modelled, fmin(eager, fmin(stealing, modelled)) / ours);
    }
    return 0;
}
