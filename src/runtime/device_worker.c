/* The thread holds the dispatcher's lock except around slow calls. It touches a flow's data only
 * while it pins the flow, and never while it waits for the device: so a flow can end without it. */
#include "runtime/device_worker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/thread.h"
#include "runtime/open_device.h"

/* How long closing waits for a launch that nobody needs, and for a driver that is starting. */
enum { LAUNCH_GRACE_SECONDS = 2, PREPARATION_GRACE_SECONDS = 60 };

typedef struct feeder {
    ew_dispatcher *dispatcher;
    size_t worker;
    ew_seat *seat;
    ew_standing *standing;
    ew_open_device device;
    int oldest, flying; /* slots, in the order of their launches */
    ew_error error;
} feeder;

static const ew_flow *pin_and_unlock(feeder *own) {
    const ew_flow *flow = own->dispatcher->flow;
    own->dispatcher->pins++;
    pthread_mutex_unlock(&own->dispatcher->lock);
    return flow;
}

static void lock_and_unpin(feeder *own) {
    pthread_mutex_lock(&own->dispatcher->lock);
    if (--own->dispatcher->pins == 0 && !own->dispatcher->flow)
        pthread_cond_broadcast(&own->dispatcher->seats[EW_CPU].wake);
}

static void start_watch(feeder *own, bool in_launch) {
    own->seat->busy_since = ew_clock_seconds();
    own->seat->in_launch = in_launch;
}

static ew_status prepare(feeder *own) {
    ew_evaluator evaluator = *own->dispatcher->flow->evaluator;
    ew_status status;
    start_watch(own, false);
    own->seat->holds = 0;
    if (!ew_device_runs(&own->device, &evaluator)) {
        pthread_mutex_unlock(&own->dispatcher->lock);
        status = ew_device_load(&own->device, evaluator.type, evaluator.variant, &own->error);
        pthread_mutex_lock(&own->dispatcher->lock);
    } else {
        pin_and_unlock(own);
        status = own->device.info.type->upload(own->device.handle, evaluator.parts,
                                               evaluator.part_count, &own->error);
        lock_and_unpin(own);
        own->seat->holds = status == EW_OK ? evaluator.id : 0;
        own->standing->pace = (ew_pace){0};
        pthread_cond_broadcast(&own->dispatcher->seats[EW_CPU].wake);
    }
    own->seat->startup_seconds += ew_clock_seconds() - own->seat->busy_since;
    own->seat->busy_since = 0;
    return status;
}

static ew_status pack(feeder *own, const ew_flow *flow, const ew_chunk *chunk, int slot) {
    EW_TRY(ew_device_reserve(&own->device, slot, chunk->items, &own->error));
    ew_request *request = own->device.slots[slot].requests;
    for (const ew_span *span = chunk->spans.spans; span < chunk->spans.spans + chunk->spans.count;
         span++)
        for (uint32_t item = span->begin; item < span->end; item++)
            flow->describe(flow->context, span->stream, item, request++);
    return ew_device_encode(&own->device, slot, &own->error);
}

static void unpack(const feeder *own, const ew_flow *flow, const ew_chunk *chunk, int slot) {
    const ew_answer *answer = own->device.slots[slot].answers;
    for (const ew_span *span = chunk->spans.spans; span < chunk->spans.spans + chunk->spans.count;
         span++)
        for (uint32_t item = span->begin; item < span->end; item++)
            flow->deliver(flow->context, span->stream, item, answer++);
}

static ew_status launch(feeder *own, int slot) {
    ew_dispatcher *dispatcher = own->dispatcher;
    ew_chunk *chunk = &dispatcher->schedule.chunks[own->worker][slot];
    ew_status status = pack(own, pin_and_unlock(own), chunk, slot);
    lock_and_unpin(own);
    chunk->state = EW_CHUNK_FLYING;
    if (!own->standing->able) /* its other chunk was taken back meanwhile */
        ew_schedule_revoke(&dispatcher->schedule, own->worker);
    if (own->flying++ == 0)
        start_watch(own, true);
    dispatcher->seats[EW_CPU].asleep = false;
    ew_dispatcher_stir(dispatcher, ew_clock_seconds());
    pthread_mutex_unlock(&dispatcher->lock);
    if (status == EW_OK)
        status = ew_device_submit(&own->device, slot, &own->error);
    pthread_mutex_lock(&dispatcher->lock);
    return status;
}

static ew_status land(feeder *own) {
    ew_dispatcher *dispatcher = own->dispatcher;
    int slot = own->oldest;
    pthread_mutex_unlock(&dispatcher->lock);
    ew_status status = ew_device_collect(&own->device, slot, &own->error);
    double now = ew_clock_seconds();
    pthread_mutex_lock(&dispatcher->lock);
    if (status != EW_OK)
        return status;
    own->oldest = (slot + 1) % EW_DEVICE_SLOTS;
    own->seat->busy_since = --own->flying ? now : 0;
    const ew_chunk *chunk = &dispatcher->schedule.chunks[own->worker][slot];
    if (ew_schedule_land_chunk(&dispatcher->schedule, own->worker, slot, now)) {
        if (dispatcher->flow) {
            unpack(own, pin_and_unlock(own), chunk, slot);
            lock_and_unpin(own);
        }
        own->seat->evaluations += chunk->items;
        ew_schedule_end_chunk(&dispatcher->schedule, own->worker, slot);
    }
    return EW_OK;
}

/* Sleeps with a slot free. With a launch in flight, only while that has much longer to run. */
static bool doze(feeder *own, double now) {
    const ew_standing *standing = own->standing;
    double until =
        own->flying ? standing->due - standing->pace.latency - 0.25 * standing->pace.recent_seconds
                    : INFINITY;
    if (own->flying == EW_DEVICE_SLOTS ||
        (own->flying && (!standing->able || isinf(until) || until <= now)))
        return false;
    own->seat->asleep = true;
    ew_dispatcher_sleep(own->dispatcher, own->worker, until);
    own->seat->asleep = false;
    return true;
}

static ew_status act(feeder *own) {
    ew_dispatcher *dispatcher = own->dispatcher;
    const ew_flow *flow = dispatcher->flow;
    if (flow && !own->flying && own->seat->holds != flow->evaluator->id)
        return prepare(own);
    if (!own->flying)
        own->standing->able = own->seat->holds == dispatcher->paced_id && own->seat->holds;
    double now = ew_clock_seconds();
    int slot = (own->oldest + own->flying) % EW_DEVICE_SLOTS;
    if (flow && own->flying < EW_DEVICE_SLOTS &&
        ew_schedule_take_chunk(&dispatcher->schedule, own->worker, slot, now))
        return launch(own, slot);
    ew_dispatcher_stir(dispatcher, now);
    return doze(own, now) ? EW_OK : land(own);
}

static void *feed(void *argument) {
    feeder *own = argument;
    ew_dispatcher *dispatcher = own->dispatcher;
    pthread_setname_np(pthread_self(), own->device.info.id); /* for top and taskset */
    pthread_mutex_lock(&dispatcher->lock);
    while (!dispatcher->closing && !own->seat->failed)
        if (act(own) != EW_OK)
            ew_dispatcher_fail(dispatcher, own->worker, &own->error);
    pthread_mutex_unlock(&dispatcher->lock);
    ew_device_close(&own->device);
    free(own);
    pthread_mutex_lock(&dispatcher->lock);
    ew_dispatcher_leave(dispatcher);
    return NULL;
}

ew_status ew_device_worker_start(ew_dispatcher *dispatcher, const ew_device_info *info, bool named,
                                 ew_error *error) {
    size_t worker = dispatcher->schedule.policy.count;
    feeder *own = malloc(sizeof *own);
    if (!own)
        return EW_FAIL_MEMORY(error);
    *own = (feeder){.dispatcher = dispatcher,
                    .worker = worker,
                    .seat = &dispatcher->seats[worker],
                    .standing = &dispatcher->schedule.policy.workers[worker],
                    .device.info = *info};
    own->seat->info = *info;
    *own->standing = (ew_standing){.threads = 1, .owed = named};
    int failure = ew_thread_start(&own->seat->thread, feed, own);
    if (failure) {
        free(own);
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot start a thread for %s: %s", info->id,
                       strerror(failure));
    }
    dispatcher->schedule.policy.count++;
    dispatcher->users++;
    return EW_OK;
}

void ew_device_workers_stop(ew_dispatcher *dispatcher) {
    pthread_mutex_lock(&dispatcher->lock);
    dispatcher->closing = true;
    size_t count = dispatcher->schedule.policy.count;
    for (size_t worker = EW_CPU + 1; worker < count; worker++)
        pthread_cond_signal(&dispatcher->seats[worker].wake);
    for (size_t worker = EW_CPU + 1; worker < count; worker++) {
        const ew_seat *seat = &dispatcher->seats[worker];
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += seat->failed || (seat->busy_since > 0 && seat->in_launch)
                               ? LAUNCH_GRACE_SECONDS
                               : PREPARATION_GRACE_SECONDS;
        pthread_mutex_unlock(&dispatcher->lock);
        if (pthread_timedjoin_np(seat->thread, NULL, &deadline) != 0)
            pthread_detach(seat->thread);
        pthread_mutex_lock(&dispatcher->lock);
    }
    pthread_mutex_unlock(&dispatcher->lock);
}
