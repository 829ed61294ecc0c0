/* The thread holds the dispatcher's lock except around slow calls. It touches a flow's data only
 * while it pins the flow, and never while it waits for the device: so a flow can end without it. */
#include "runtime/device_worker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/thread.h"
#include "runtime/offload/offloader.h"
#include "runtime/open_device.h"

/* How long closing waits for a thread that is inside a driver. */
static const double GRACE_SECONDS = 0.5;
enum { PIECE_BYTES = 4 << 20 };

typedef struct feeder {
    ew_dispatcher *dispatcher;
    size_t worker;
    ew_worker_slot *worker_slot;
    ew_worker_state *state;
    ew_open_device device;
    int oldest, flying; /* slots, in the order of their launches */
    uint64_t uploading; /* the evaluator of which `uploaded` bytes are on the device */
    size_t uploaded;
    void *piece;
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
        pthread_cond_broadcast(&own->dispatcher->worker_slots[EW_CPU].wake);
}

static void set_watch(feeder *own, ew_watchdog_call watch) {
    own->worker_slot->watch = watch;
    own->worker_slot->watched_seconds = 0;
}

/* Sends the next piece through a copy, so that a driver that hangs holds nothing of the flow's. */
static ew_status upload_piece(feeder *own, const ew_evaluator *evaluator) {
    if (own->uploading != evaluator->id)
        own->uploaded = 0;
    own->uploading = evaluator->id;
    if (!own->piece && !(own->piece = malloc(PIECE_BYTES)))
        return EW_FAIL_MEMORY(&own->error);
    const ew_bytes *part = evaluator->parts;
    size_t skipped = own->uploaded;
    for (; skipped >= part->size; part++)
        skipped -= part->size;
    ew_bytes piece = {own->piece, ew_min(PIECE_BYTES, part->size - skipped)};
    pin_and_unlock(own);
    memcpy(own->piece, (const char *)part->start + skipped, piece.size);
    lock_and_unpin(own);
    pthread_mutex_unlock(&own->dispatcher->lock);
    ew_status status = own->device.info.type->upload(own->device.handle, evaluator->bytes,
                                                     own->uploaded, piece, &own->error);
    pthread_mutex_lock(&own->dispatcher->lock);
    own->uploaded += piece.size;
    if (status == EW_OK && own->uploaded == evaluator->bytes) {
        own->worker_slot->holds = evaluator->id;
        own->state->throughput = (ew_throughput_model){0};
        pthread_cond_broadcast(&own->dispatcher->worker_slots[EW_CPU].wake);
    }
    return status;
}

/* One stage at a time, so that the runtime can close in between. */
static ew_status prepare(feeder *own) {
    ew_evaluator evaluator = *own->dispatcher->flow->evaluator;
    ew_open_device *device = &own->device;
    double started = ew_clock_seconds();
    ew_status status;
    own->worker_slot->holds = 0;
    if (ew_device_runs(device, &evaluator)) {
        set_watch(own, EW_WATCHDOG_TRANSFER);
        status = upload_piece(own, &evaluator);
    } else {
        set_watch(own, EW_WATCHDOG_START_UP);
        own->uploading = 0;
        ew_device_hold(device, &evaluator);
        pthread_mutex_unlock(&own->dispatcher->lock);
        status = device->handle
                     ? ew_device_load(device, evaluator.type, evaluator.variant, &own->error)
                     : device->info.type->open(&device->info, &device->handle, &own->error);
        pthread_mutex_lock(&own->dispatcher->lock);
    }
    own->worker_slot->startup_seconds += ew_clock_seconds() - started;
    set_watch(own, EW_WATCHDOG_NONE);
    return status;
}

static ew_status pack(feeder *own, const ew_flow *flow, const ew_flow_chunk *chunk, int slot) {
    EW_TRY(ew_device_reserve(&own->device, slot, chunk->items, &own->error));
    ew_flow_request *request = own->device.slots[slot].requests;
    for (const ew_flow_span *span = chunk->spans.spans;
         span < chunk->spans.spans + chunk->spans.count; span++)
        for (uint32_t item = span->begin; item < span->end; item++)
            flow->describe(flow->context, span->stream, item, request++);
    return ew_device_encode(&own->device, slot, &own->error);
}

/* Returns the evaluations that the answers stand for. */
static uint64_t unpack(const feeder *own, const ew_flow *flow, const ew_flow_chunk *chunk,
                       int slot) {
    const ew_answer *answer = own->device.slots[slot].answers;
    uint64_t evaluations = 0;
    for (const ew_flow_span *span = chunk->spans.spans;
         span < chunk->spans.spans + chunk->spans.count; span++) {
        for (uint32_t item = span->begin; item < span->end; item++, answer++) {
            evaluations += ew_answer_evaluations(flow->evaluator, answer);
            flow->deliver(flow->context, span->stream, item, answer);
        }
    }
    return evaluations;
}

static ew_status launch(feeder *own, int slot) {
    ew_dispatcher *dispatcher = own->dispatcher;
    ew_flow_chunk *chunk = &dispatcher->schedule.chunks[own->worker][slot];
    ew_status status = pack(own, pin_and_unlock(own), chunk, slot);
    lock_and_unpin(own);
    chunk->state = EW_CHUNK_FLYING;
    if (!own->state->able) /* its other chunk was taken back meanwhile */
        ew_schedule_revoke(&dispatcher->schedule, own->worker);
    if (own->flying++ == 0)
        set_watch(own, EW_WATCHDOG_TRANSFER);
    dispatcher->worker_slots[EW_CPU].asleep = false;
    ew_dispatcher_notify(dispatcher, ew_clock_seconds());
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
    set_watch(own, --own->flying ? EW_WATCHDOG_TRANSFER : EW_WATCHDOG_NONE);
    const ew_flow_chunk *chunk = &dispatcher->schedule.chunks[own->worker][slot];
    if (ew_schedule_receive_chunk(&dispatcher->schedule, own->worker, slot, now)) {
        uint64_t evaluations = chunk->items;
        if (dispatcher->flow) {
            evaluations = unpack(own, pin_and_unlock(own), chunk, slot);
            lock_and_unpin(own);
        }
        own->worker_slot->evaluations += evaluations;
        ew_schedule_end_chunk(&dispatcher->schedule, own->worker, slot);
    }
    return EW_OK;
}

/* Sleeps with a slot free. With a launch in flight, only while that has much longer to run. */
static bool doze(feeder *own, double now) {
    const ew_worker_state *state = own->state;
    double until = own->flying ? state->due - state->throughput.latency -
                                     0.25 * state->throughput.recent_seconds
                               : INFINITY;
    if (own->flying == EW_DEVICE_SLOTS ||
        (own->flying && (!state->able || isinf(until) || until <= now)))
        return false;
    own->worker_slot->asleep = true;
    ew_dispatcher_sleep(own->dispatcher, own->worker, until);
    own->worker_slot->asleep = false;
    return true;
}

static ew_status act(feeder *own) {
    ew_dispatcher *dispatcher = own->dispatcher;
    const ew_flow *flow = dispatcher->flow;
    if (flow && !own->flying && own->worker_slot->holds != flow->evaluator->id)
        return prepare(own);
    if (!own->flying)
        own->state->able =
            own->worker_slot->holds == dispatcher->timed_id && own->worker_slot->holds;
    double now = ew_clock_seconds();
    int slot = (own->oldest + own->flying) % EW_DEVICE_SLOTS;
    if (flow && own->flying < EW_DEVICE_SLOTS &&
        ew_schedule_take_chunk(&dispatcher->schedule, own->worker, slot, now))
        return launch(own, slot);
    ew_dispatcher_notify(dispatcher, now);
    return doze(own, now) ? EW_OK : land(own);
}

static void *feed(void *argument) {
    feeder *own = argument;
    ew_dispatcher *dispatcher = own->dispatcher;
    pthread_setname_np(pthread_self(), own->device.info.id); /* for top and taskset */
    pthread_mutex_lock(&dispatcher->lock);
    while (!dispatcher->closing && !own->worker_slot->failed)
        if (act(own) != EW_OK)
            ew_dispatcher_fail(dispatcher, own->worker, &own->error);
    pthread_mutex_unlock(&dispatcher->lock);
    ew_device_close(&own->device);
    free(own->piece);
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
                    .worker_slot = &dispatcher->worker_slots[worker],
                    .state = &dispatcher->schedule.policy.workers[worker],
                    .device.info = *info};
    own->worker_slot->info = *info;
    *own->state = (ew_worker_state){.threads = 1, .owed = named};
    int failure = ew_thread_start(&own->worker_slot->thread, feed, own);
    if (failure) {
        free(own);
        return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot start a thread for %s: %s", info->id,
                       strerror(failure));
    }
    dispatcher->schedule.policy.count++;
    dispatcher->users++;
    ew_offloader_start(dispatcher, worker);
    return EW_OK;
}

bool ew_device_workers_stop(ew_dispatcher *dispatcher, const pthread_t *discoverer) {
    pthread_mutex_lock(&dispatcher->lock);
    dispatcher->closing = true;
    size_t count = dispatcher->schedule.policy.count;
    for (size_t worker = EW_CPU + 1; worker < count; worker++) {
        ew_worker_slot *worker_slot = &dispatcher->worker_slots[worker];
        pthread_cond_signal(&worker_slot->wake);
        if (worker_slot->offloader)
            pthread_cond_broadcast(&worker_slot->offloader->changed);
    }
    pthread_mutex_unlock(&dispatcher->lock);
    bool all_ended = !discoverer || ew_thread_join(*discoverer, GRACE_SECONDS);
    for (size_t worker = EW_CPU + 1; worker < count; worker++) {
        const ew_worker_slot *worker_slot = &dispatcher->worker_slots[worker];
        all_ended &= ew_thread_join(worker_slot->thread, GRACE_SECONDS);
        if (worker_slot->offloader)
            all_ended &= ew_thread_join(worker_slot->offloader->thread, GRACE_SECONDS);
    }
    return all_ended;
}
