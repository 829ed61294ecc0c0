#include "runtime/dispatcher.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/thread.h"
#include "runtime/offload/offloader.h"

/* A round of a small table is over before a sleeping thread would wake. */
static const double SPIN_SECONDS = 30e-6;
/* A device counts as hung after this long, plus the time that a very slow one would need. */
static const double HUNG_LAUNCH_SECONDS = 10;
static const double SLOWEST_MULTIPLY_ADDS = 1e7;

ew_dispatcher *ew_dispatcher_new(int threads, bool spin) {
    ew_dispatcher *dispatcher = ew_allocate(1, sizeof *dispatcher);
    if (!dispatcher)
        return NULL;
    ew_brief_lock_init(&dispatcher->lock);
    for (size_t worker = 0; worker < EW_MOST_WORKERS; worker++)
        ew_condition_init(&dispatcher->worker_slots[worker].wake);
    dispatcher->schedule.policy.workers[EW_CPU].threads = threads;
    dispatcher->schedule.policy.count = 1;
    dispatcher->hung_launch_seconds = HUNG_LAUNCH_SECONDS;
    dispatcher->spin = spin;
    dispatcher->users = 1;
    return dispatcher;
}

ew_status ew_dispatcher_set_watchdog(ew_dispatcher *dispatcher, ew_error *error) {
    const char *text = secure_getenv("EVOWATT_WATCHDOG_SECONDS");
    if (!text || !*text)
        return EW_OK;
    char *end;
    long seconds = strtol(text, &end, 10);
    if (*end || seconds < 1)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "EVOWATT_WATCHDOG_SECONDS needs a whole number above 0, not '%s'", text);
    dispatcher->hung_launch_seconds = (double)seconds;
    return EW_OK;
}

void ew_dispatcher_leave(ew_dispatcher *dispatcher) {
    bool last = --dispatcher->users == 0;
    pthread_mutex_unlock(&dispatcher->lock);
    if (!last)
        return;
    for (size_t worker = 0; worker < EW_MOST_WORKERS; worker++) {
        pthread_cond_destroy(&dispatcher->worker_slots[worker].wake);
        ew_offloader_free(dispatcher->worker_slots[worker].offloader);
    }
    pthread_mutex_destroy(&dispatcher->lock);
    ew_schedule_free(&dispatcher->schedule);
    free(dispatcher);
}

static bool is_over(const ew_dispatcher *dispatcher) {
    return dispatcher->schedule.running == 0 || dispatcher->schedule.out_of_memory;
}

static void wake_threads(ew_dispatcher *dispatcher) {
    atomic_fetch_add_explicit(&dispatcher->news, 1, memory_order_relaxed);
    pthread_cond_broadcast(&dispatcher->worker_slots[EW_CPU].wake);
}

void ew_dispatcher_notify(ew_dispatcher *dispatcher, double now) {
    const ew_flow_schedule *schedule = &dispatcher->schedule;
    if (dispatcher->sleeping_threads &&
        (!dispatcher->flow || is_over(dispatcher) || dispatcher->schedule.to_advance.count ||
         !dispatcher->worker_slots[EW_CPU].asleep ||
         ew_policy_offer(&schedule->policy, EW_CPU, schedule->ready_items, now)))
        wake_threads(dispatcher);
    for (size_t worker = EW_CPU + 1; worker < schedule->policy.count; worker++) {
        ew_worker_slot *worker_slot = &dispatcher->worker_slots[worker];
        if (worker_slot->asleep &&
            ew_policy_offer(&schedule->policy, worker, schedule->ready_items, now)) {
            worker_slot->asleep = false;
            pthread_cond_signal(&worker_slot->wake);
        }
    }
}

void ew_dispatcher_arrange(ew_dispatcher *dispatcher, int threads, uint64_t resting) {
    ew_policy *policy = &dispatcher->schedule.policy;
    dispatcher->resizing |= policy->workers[EW_CPU].threads != threads;
    policy->workers[EW_CPU].threads = threads;
    for (size_t worker = 0; worker < policy->count; worker++)
        policy->workers[worker].resting = resting >> worker & 1;
    wake_threads(dispatcher);
    ew_dispatcher_notify(dispatcher, ew_clock_seconds());
}

bool ew_dispatcher_resume(ew_dispatcher *dispatcher) {
    pthread_mutex_lock(&dispatcher->lock);
    dispatcher->resizing = false;
    bool goes_on = !is_over(dispatcher);
    pthread_mutex_unlock(&dispatcher->lock);
    return goes_on;
}

void ew_dispatcher_sleep(ew_dispatcher *dispatcher, size_t worker, double until) {
    pthread_cond_t *wake = &dispatcher->worker_slots[worker].wake;
    if (isinf(until)) {
        pthread_cond_wait(wake, &dispatcher->lock);
        return;
    }
    struct timespec deadline = ew_clock_instant(until);
    pthread_cond_timedwait(wake, &dispatcher->lock, &deadline);
}

bool ew_dispatcher_has_devices(const ew_dispatcher *dispatcher) {
    for (size_t worker = EW_CPU + 1; worker < dispatcher->schedule.policy.count; worker++)
        if (!dispatcher->worker_slots[worker].failed)
            return true;
    return false;
}

void ew_dispatcher_fail(ew_dispatcher *dispatcher, size_t worker, const ew_error *cause) {
    ew_policy *policy = &dispatcher->schedule.policy;
    ew_worker_slot *worker_slot = &dispatcher->worker_slots[worker];
    if (!worker_slot->failed)
        worker_slot->failure = *cause;
    worker_slot->failed = true;
    ew_schedule_revoke(&dispatcher->schedule, worker);
    policy->fixed = false;
    policy->workers[EW_CPU].able |= !ew_dispatcher_has_devices(dispatcher);
    wake_threads(dispatcher);
    ew_dispatcher_notify(dispatcher, ew_clock_seconds());
}

void ew_dispatcher_give_up(ew_dispatcher *dispatcher, size_t worker, double seconds) {
    ew_error cause;
    ew_error_format(&cause, "it has not answered for %.0f s", seconds);
    ew_dispatcher_fail(dispatcher, worker, &cause);
}

static void retire_hung_devices(ew_dispatcher *dispatcher, double now) {
    const ew_policy *policy = &dispatcher->schedule.policy;
    double watched = fmax(0, fmin(now - dispatcher->last_watch, 4 * EW_WATCH_SECONDS));
    dispatcher->last_watch = fmax(now, dispatcher->last_watch);
    for (size_t worker = EW_CPU + 1; worker < policy->count; worker++) {
        ew_worker_slot *worker_slot = &dispatcher->worker_slots[worker];
        const ew_worker_state *device = &policy->workers[worker];
        if (worker_slot->failed || worker_slot->watch == EW_WATCHDOG_NONE)
            continue;
        double items = (double)device->items;
        double slowest = ew_throughput_is_known(&device->throughput)
                             ? 10 * ew_throughput_seconds(&device->throughput, items)
                             : items * dispatcher->flow->evaluator->cost / SLOWEST_MULTIPLY_ADDS;
        worker_slot->watched_seconds += watched;
        if (worker_slot->watched_seconds >= (worker_slot->watch == EW_WATCHDOG_START_UP
                                                 ? EW_HUNG_PREPARATION_SECONDS
                                                 : dispatcher->hung_launch_seconds + slowest))
            ew_dispatcher_give_up(dispatcher, worker, worker_slot->watched_seconds);
    }
}

static void idle(ew_dispatcher *dispatcher, double now) {
    double until = INFINITY;
    if (dispatcher->schedule.policy.count > 1) {
        unsigned before = dispatcher->news;
        retire_hung_devices(dispatcher, now);
        until = fmin(ew_schedule_rescue(&dispatcher->schedule, now), now + EW_WATCH_SECONDS);
        if (until <= now)
            ew_dispatcher_notify(dispatcher, now);
        if (until <= now || dispatcher->news != before)
            return;
    }
    /* A device that launches clears this, so that somebody wakes to set a watch on it. */
    dispatcher->worker_slots[EW_CPU].asleep = true;
    dispatcher->sleeping_threads++;
    unsigned news = dispatcher->news;
    if (dispatcher->spin) {
        pthread_mutex_unlock(&dispatcher->lock);
        while (dispatcher->news == news && ew_clock_seconds() < now + SPIN_SECONDS)
            continue;
        pthread_mutex_lock(&dispatcher->lock);
    }
    if (dispatcher->news == news)
        ew_dispatcher_sleep(dispatcher, EW_CPU, until);
    dispatcher->sleeping_threads--;
}

bool ew_flow_solve(const ew_flow *flow, ew_flow_span span, ew_workspace *workspace) {
    uint64_t evaluations = 0;
    for (uint32_t item = span.begin; item < span.end; item++) {
        ew_flow_request request;
        ew_answer answer;
        flow->describe(flow->context, span.stream, item, &request);
        if (!flow->evaluator->type->solve(&request, workspace, &answer))
            return false;
        evaluations += ew_answer_evaluations(flow->evaluator, &answer);
        flow->deliver(flow->context, span.stream, item, &answer);
    }
    workspace->evaluations += evaluations;
    return true;
}

void ew_dispatcher_serve(ew_dispatcher *dispatcher, ew_workspace *workspace,
                         ew_flow_forecast *forecast, void *context) {
    ew_flow_schedule *schedule = &dispatcher->schedule;
    const ew_worker_state *cpu = &schedule->policy.workers[EW_CPU];
    double now = ew_clock_seconds();
    pthread_mutex_lock(&dispatcher->lock);
    const ew_flow *flow = dispatcher->flow;
    while (!is_over(dispatcher) && !dispatcher->resizing) {
        ew_flow_span span;
        if (ew_schedule_next_stream(schedule, &span.stream)) {
            ew_dispatcher_notify(dispatcher, now);
            pthread_mutex_unlock(&dispatcher->lock);
            uint32_t items = flow->advance(flow->context, span.stream);
            now = ew_clock_seconds();
            pthread_mutex_lock(&dispatcher->lock);
            ew_schedule_open_round(schedule, span.stream, items);
        } else if (ew_schedule_take_span(schedule, now, &span)) {
            double started = now,
                   left = (double)schedule->ready_items * cpu->throughput.per_item / cpu->threads;
            ew_dispatcher_notify(dispatcher, now);
            pthread_mutex_unlock(&dispatcher->lock);
            forecast(context, left);
            bool solved = ew_flow_solve(flow, span, workspace);
            now = ew_clock_seconds();
            pthread_mutex_lock(&dispatcher->lock);
            ew_schedule_end_span(schedule, span, now - started);
            schedule->out_of_memory |= !solved;
        } else {
            dispatcher->worker_slots[EW_CPU].asleep = true;
            ew_dispatcher_notify(dispatcher, now);
            idle(dispatcher, now);
            now = ew_clock_seconds();
        }
    }
    wake_threads(dispatcher);
    pthread_mutex_unlock(&dispatcher->lock);
}

static bool named_devices_are_ready(const ew_dispatcher *dispatcher) {
    for (size_t worker = EW_CPU + 1; worker < dispatcher->schedule.policy.count; worker++) {
        const ew_worker_slot *worker_slot = &dispatcher->worker_slots[worker];
        const ew_policy *policy = &dispatcher->schedule.policy;
        bool needed =
            policy->workers[worker].owed || policy->fixed || !policy->workers[EW_CPU].able;
        if (needed && !worker_slot->failed && worker_slot->holds != dispatcher->flow->evaluator->id)
            return false;
    }
    return true;
}

void ew_dispatcher_begin(ew_dispatcher *dispatcher, const ew_flow *flow, bool spare_cpu) {
    ew_policy *policy = &dispatcher->schedule.policy;
    pthread_mutex_lock(&dispatcher->lock);
    dispatcher->flow = flow;
    policy->spare_cpu = spare_cpu && !policy->fixed; /* no device may take its fixed share */
    policy->long_items = flow->evaluator->type->bulky;
    ew_schedule_start(&dispatcher->schedule, flow->streams);
    for (size_t worker = 0; worker < policy->count; worker++) {
        if (dispatcher->timed_id != flow->evaluator->id)
            policy->workers[worker].throughput = (ew_throughput_model){0};
        if (worker != EW_CPU && dispatcher->worker_slots[worker].holds != flow->evaluator->id) {
            policy->workers[worker].able = false;
            pthread_cond_signal(&dispatcher->worker_slots[worker].wake);
        }
    }
    dispatcher->timed_id = flow->evaluator->id;
    pthread_mutex_unlock(&dispatcher->lock);
}

bool ew_dispatcher_await(ew_dispatcher *dispatcher) {
    pthread_mutex_lock(&dispatcher->lock);
    if (!named_devices_are_ready(dispatcher)) {
        ew_dispatcher_sleep(dispatcher, EW_CPU, ew_clock_seconds() + EW_WATCH_SECONDS);
        retire_hung_devices(dispatcher, ew_clock_seconds());
    }
    bool ready = named_devices_are_ready(dispatcher);
    pthread_mutex_unlock(&dispatcher->lock);
    return ready;
}

ew_status ew_dispatcher_end(ew_dispatcher *dispatcher, ew_error *error) {
    ew_flow_schedule *schedule = &dispatcher->schedule;
    pthread_mutex_lock(&dispatcher->lock);
    dispatcher->flow = NULL;
    while (dispatcher->pins > 0)
        ew_dispatcher_sleep(dispatcher, EW_CPU, INFINITY);
    bool out_of_memory = schedule->out_of_memory;
    for (size_t worker = EW_CPU + 1; out_of_memory && worker < schedule->policy.count; worker++)
        if (schedule->policy.workers[worker].chunks)
            ew_schedule_revoke(schedule, worker);
    schedule->ready_items = 0;
    pthread_mutex_unlock(&dispatcher->lock);
    return out_of_memory ? EW_FAIL_MEMORY(error) : EW_OK;
}
