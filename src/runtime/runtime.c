#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/thread.h"
#include "runtime/backends/cpu/pool.h"
#include "runtime/device_list.h"
#include "runtime/device_worker.h"
#include "runtime/governor/governor.h"
#include "runtime/offload/offloader.h"
#include "runtime/task.h"

/* On an H100, the driver takes half a second to start and stop, and a first run as long again to
 * compile. Shorter work gains nothing. */
static const double WORTH_A_DEVICE_SECONDS = 1;
/* Less than this is not worth compiling for, even on a device that the user named. */
static const double WORTH_OFFLOADING_SECONDS = 0.05;

struct ew_runtime {
    ew_pool *pool;
    ew_dispatcher *dispatcher;
    ew_governor *governor; /* NULL without a plan */
    ew_world *world;       /* NULL unless it coordinates other ranks */
    _Atomic uint64_t last_id;
    atomic_bool may_discover; /* under `auto`, until the search for devices has begun */
    bool discovering;
    pthread_t discoverer;
};

static ew_status start_workers(ew_dispatcher *dispatcher, const ew_device_list *list,
                               ew_error *error) {
    ew_policy *policy = &dispatcher->schedule.policy;
    policy->workers[EW_CPU].able = list->automatic || list->cpu;
    policy->workers[EW_CPU].owed = list->cpu;
    for (size_t i = 0; i < list->count; i++)
        if (list->fixed || !(dispatcher->skipped_devices >> i & 1))
            EW_TRY(ew_device_worker_start(dispatcher, &list->devices[i], true, error));
    policy->fixed = list->fixed;
    for (size_t worker = 0; list->fixed && worker < policy->count; worker++) {
        policy->workers[worker].share = list->shares[worker];
        policy->workers[worker].owed &= list->shares[worker] > 0;
    }
    return EW_OK;
}

static ew_status open_runtime(ew_runtime *runtime, const ew_runtime_options *options,
                              ew_error *error) {
    ew_device_list list;
    EW_TRY(ew_device_list_read(options, &list, error));
    EW_TRY(ew_pool_new(options, &runtime->pool, error));
    runtime->may_discover = list.automatic;
    runtime->dispatcher =
        ew_dispatcher_new((int)ew_runtime_width(runtime), ew_pool_may_spin(runtime->pool));
    if (!runtime->dispatcher)
        return EW_FAIL_MEMORY(error);
    EW_TRY(ew_dispatcher_set_watchdog(runtime->dispatcher, error));
    pthread_mutex_lock(&runtime->dispatcher->lock);
    runtime->dispatcher->skipped_devices = options->skipped_devices;
    ew_status status = start_workers(runtime->dispatcher, &list, error);
    pthread_mutex_unlock(&runtime->dispatcher->lock);
    return status;
}

ew_status ew_runtime_new(const ew_runtime_options *options, ew_runtime **runtime, ew_error *error) {
    *runtime = calloc(1, sizeof **runtime);
    ew_status status = *runtime ? open_runtime(*runtime, options, error) : EW_FAIL_MEMORY(error);
    if (status != EW_OK) {
        ew_runtime_free(*runtime);
        *runtime = NULL;
    }
    return status;
}

ew_status ew_runtime_plan(ew_runtime *runtime, const ew_planning *planning, ew_error *error) {
    ew_runtime_end_plan(runtime, NULL);
    return ew_governor_start(planning, runtime->pool, runtime->dispatcher, &runtime->governor,
                             error);
}

void ew_runtime_end_plan(ew_runtime *runtime, ew_plan_report *report) {
    if (runtime->governor)
        ew_governor_stop(runtime->governor, report);
    else if (report)
        *report = (ew_plan_report){0};
    runtime->governor = NULL;
}

bool ew_runtime_free(ew_runtime *runtime) {
    bool all_ended = true;
    if (runtime)
        ew_runtime_end_plan(runtime, NULL);
    if (runtime && runtime->dispatcher) {
        all_ended = ew_device_workers_stop(runtime->dispatcher,
                                           runtime->discovering ? &runtime->discoverer : NULL);
        pthread_mutex_lock(&runtime->dispatcher->lock);
        ew_dispatcher_leave(runtime->dispatcher);
    }
    if (runtime && runtime->pool)
        ew_pool_free(runtime->pool);
    free(runtime);
    return all_ended;
}

/* Loading drivers is slow, so the CPU works on meanwhile. */
static void *discover(void *argument) {
    ew_dispatcher *dispatcher = argument;
    ew_device_info found[EW_MOST_DEVICES];
    size_t count = ew_devices_for_auto(found);
    pthread_mutex_lock(&dispatcher->lock);
    for (size_t i = 0; i < count && !dispatcher->closing; i++)
        if (!(dispatcher->skipped_devices >> i & 1))
            ew_device_worker_start(dispatcher, &found[i], false, NULL);
    ew_dispatcher_leave(dispatcher);
    return NULL;
}

/* `seconds` is how long the work that devices could take would last without them. */
static void consider_devices(ew_runtime *runtime, double seconds) {
    if (seconds < WORTH_A_DEVICE_SECONDS || !runtime->may_discover ||
        !atomic_exchange(&runtime->may_discover, false))
        return;
    pthread_mutex_lock(&runtime->dispatcher->lock);
    runtime->discovering =
        ew_thread_start(&runtime->discoverer, discover, runtime->dispatcher) == 0;
    runtime->dispatcher->users += runtime->discovering;
    pthread_mutex_unlock(&runtime->dispatcher->lock);
}

static void expect(ew_runtime *runtime, double seconds, bool whole_search) {
    ew_governor_expect(runtime->governor, seconds, whole_search);
    consider_devices(runtime, seconds);
}

void ew_runtime_expect_offloads(ew_runtime *runtime, const ew_offload_kind *const *kinds,
                                double seconds) {
    if (seconds < WORTH_OFFLOADING_SECONDS)
        return;
    ew_dispatcher *dispatcher = runtime->dispatcher;
    pthread_mutex_lock(&dispatcher->lock);
    if (!dispatcher->offload_kinds)
        dispatcher->offload_kinds = kinds;
    for (size_t worker = EW_CPU + 1; worker < dispatcher->schedule.policy.count; worker++)
        ew_offloader_start(dispatcher, worker);
    pthread_mutex_unlock(&dispatcher->lock);
    consider_devices(runtime, seconds / (double)ew_runtime_width(runtime));
}

bool ew_runtime_await_offloaders(ew_runtime *runtime) {
    return ew_dispatcher_await_offloaders(runtime->dispatcher);
}

bool ew_runtime_offload(ew_runtime *runtime, const ew_offload *offload) {
    return ew_dispatcher_offload(runtime->dispatcher, offload,
                                 1 + ew_runtime_idle_threads(runtime));
}

void ew_runtime_expect(ew_runtime *runtime, double seconds) {
    expect(runtime, seconds, true);
}

static void expect_flow(void *runtime, double seconds) {
    expect(runtime, seconds, false);
}

bool ew_runtime_may_choose(ew_runtime *runtime) {
    const ew_policy *policy = &runtime->dispatcher->schedule.policy;
    pthread_mutex_lock(&runtime->dispatcher->lock);
    bool unbound = policy->workers[EW_CPU].able && !policy->fixed;
    pthread_mutex_unlock(&runtime->dispatcher->lock);
    return unbound && !runtime->governor;
}

bool ew_runtime_await(ew_runtime *runtime, const ew_evaluator *evaluator) {
    const ew_flow empty = {.evaluator = evaluator};
    ew_dispatcher_begin(runtime->dispatcher, &empty, false);
    bool ready = ew_dispatcher_await(runtime->dispatcher);
    ew_dispatcher_end(runtime->dispatcher, NULL);
    return ready;
}

bool ew_runtime_has_devices(ew_runtime *runtime) {
    pthread_mutex_lock(&runtime->dispatcher->lock);
    bool found = ew_dispatcher_has_devices(runtime->dispatcher);
    pthread_mutex_unlock(&runtime->dispatcher->lock);
    return found;
}

void ew_runtime_set_world(ew_runtime *runtime, ew_world *world) {
    runtime->world = world;
}

ew_world *ew_runtime_world(const ew_runtime *runtime) {
    return runtime->world;
}

uint64_t ew_runtime_new_id(ew_runtime *runtime) {
    return ++runtime->last_id;
}

size_t ew_runtime_worker_count(const ew_runtime *runtime) {
    pthread_mutex_lock(&runtime->dispatcher->lock);
    size_t count = runtime->dispatcher->schedule.policy.count;
    pthread_mutex_unlock(&runtime->dispatcher->lock);
    return count;
}

ew_worker_report ew_runtime_worker_report(const ew_runtime *runtime, size_t worker) {
    if (worker == EW_CPU)
        return ew_pool_report(runtime->pool);
    const ew_worker_slot *worker_slot = &runtime->dispatcher->worker_slots[worker];
    pthread_mutex_lock(&runtime->dispatcher->lock);
    ew_worker_report report = {.id = worker_slot->info.id,
                               .name = worker_slot->info.name,
                               .evaluations = worker_slot->evaluations,
                               .startup_seconds = worker_slot->startup_seconds,
                               .offloads = worker_slot->offloads,
                               .failure =
                                   worker_slot->failed ? worker_slot->failure.message : NULL};
    pthread_mutex_unlock(&runtime->dispatcher->lock);
    return report;
}

size_t ew_runtime_idle_threads(const ew_runtime *runtime) {
    return (size_t)ew_pool_idle_threads(runtime->pool);
}

bool ew_runtime_is_in_job(const ew_runtime *runtime) {
    return ew_pool_is_in_job(runtime->pool);
}

bool ew_runtime_is_cancelled(const ew_runtime *runtime) {
    return ew_pool_is_cancelled(runtime->pool);
}

ew_isa ew_runtime_isa(const ew_runtime *runtime) {
    return ew_pool_isa(runtime->pool);
}

size_t ew_runtime_width(const ew_runtime *runtime) {
    return (size_t)ew_pool_report(runtime->pool).threads;
}

static ew_status run_batch(ew_runtime *runtime, ew_job_batch batch, bool for_flow,
                           ew_error *error) {
    ew_governor *governor = ew_runtime_is_in_job(runtime) ? NULL : runtime->governor;
    ew_governor_enter(governor);
    ew_status status = ew_pool_run(runtime->pool, batch, error);
    ew_governor_leave(governor, for_flow);
    return status;
}

ew_status ew_runtime_run_batch(ew_runtime *runtime, ew_job_batch batch, ew_error *error) {
    return run_batch(runtime, batch, false, error);
}

static bool serve(void *context, size_t index, ew_workspace *workspace) {
    (void)index;
    ew_runtime *runtime = context;
    ew_dispatcher_serve(runtime->dispatcher, workspace, expect_flow, runtime);
    return true;
}

static ew_status run_flow(ew_runtime *runtime, const ew_flow *flow, bool spare_cpu,
                          ew_error *error) {
    static const ew_job_kind serve_job = {.run = serve};
    ew_dispatcher_begin(runtime->dispatcher, flow, spare_cpu);
    while (!ew_dispatcher_await(runtime->dispatcher))
        continue;
    while (ew_dispatcher_resume(runtime->dispatcher))
        run_batch(runtime, (ew_job_batch){&serve_job, runtime, ew_runtime_width(runtime), 0}, true,
                  NULL);
    return ew_dispatcher_end(runtime->dispatcher, error);
}

ew_status ew_runtime_flow(ew_runtime *runtime, const ew_flow *flow, ew_error *error) {
    return run_flow(runtime, flow, false, error);
}

ew_status ew_runtime_flow_on_devices(ew_runtime *runtime, const ew_flow *flow, ew_error *error) {
    return run_flow(runtime, flow, true, error);
}

void *ew_workspace_scratch(ew_workspace *workspace, size_t size) {
    if (size > workspace->scratch_size || !workspace->scratch) {
        free(workspace->scratch);
        workspace->scratch = ew_allocate(size, 1);
        workspace->scratch_size = workspace->scratch ? size : 0;
    }
    return workspace->scratch;
}
