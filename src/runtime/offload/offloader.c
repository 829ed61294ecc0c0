#include "runtime/offload/offloader.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/thread.h"

static bool is_closing(ew_dispatcher *dispatcher) {
    pthread_mutex_lock(&dispatcher->lock);
    bool closing = dispatcher->closing;
    pthread_mutex_unlock(&dispatcher->lock);
    return closing;
}

static ew_status compile(ew_dispatcher *dispatcher, const ew_device_info *info, void **handle,
                         ew_error *error) {
    const ew_offload_kind *const *kinds = dispatcher->offload_kinds;
    ew_status status = info->type->open(info, handle, error);
    for (int program = 0; status == EW_OK && kinds[program] && !is_closing(dispatcher); program++)
        if (ew_device_suits(info, kinds[program]))
            status = info->type->build(*handle, program, kinds[program]->source, error);
    return status;
}

static ew_status run(const ew_device_type *type, void *handle, int number, ew_offload_slot *slot,
                     ew_error *error) {
    ew_bytes input = slot->launch.input = (ew_bytes){slot->input.bytes, slot->input.size};
    if (slot->resident_total)
        return type->upload(handle, slot->resident_total, slot->resident_offset, input, error);
    ew_status status = type->submit(handle, number, &slot->launch, error);
    return status == EW_OK ? type->wait(handle, number, &slot->output, error) : status;
}

/* The slots take turns. Returns -1 if none is queued. */
static int next_slot(const ew_offloader *own, int last) {
    for (int step = 1; step <= EW_DEVICE_SLOTS; step++)
        if (own->slots[(last + step) % EW_DEVICE_SLOTS].stage == EW_OFFLOAD_QUEUED)
            return (last + step) % EW_DEVICE_SLOTS;
    return -1;
}

static void serve(ew_offloader *own, void *handle) {
    ew_dispatcher *dispatcher = own->dispatcher;
    const ew_worker_slot *worker_slot = &dispatcher->worker_slots[own->worker];
    for (int last = 0; !dispatcher->closing;) {
        int number = worker_slot->failed ? -1 : next_slot(own, last);
        if (number < 0) {
            pthread_cond_wait(&own->changed, &dispatcher->lock);
            continue;
        }
        ew_offload_slot *slot = &own->slots[last = number];
        pthread_mutex_unlock(&dispatcher->lock);
        ew_error error;
        double started = ew_clock_seconds();
        ew_status status = run(worker_slot->info.type, handle, number, slot, &error);
        slot->seconds = ew_clock_seconds() - started;
        pthread_mutex_lock(&dispatcher->lock);
        if (status != EW_OK)
            ew_dispatcher_fail(dispatcher, own->worker, &error);
        slot->stage = EW_OFFLOAD_HELD;
        pthread_cond_broadcast(&own->changed);
    }
}

/* It keeps a failed device open until the end, since a job may be reading an earlier output. */
static void *work(void *argument) {
    ew_offloader *own = argument;
    ew_dispatcher *dispatcher = own->dispatcher;
    ew_worker_slot *worker_slot = &dispatcher->worker_slots[own->worker];
    pthread_setname_np(pthread_self(), worker_slot->info.id);
    void *handle = NULL;
    ew_error error;
    double started = ew_clock_seconds();
    ew_status status = compile(dispatcher, &worker_slot->info, &handle, &error);
    pthread_mutex_lock(&dispatcher->lock);
    worker_slot->startup_seconds += ew_clock_seconds() - started;
    if (status != EW_OK)
        ew_dispatcher_fail(dispatcher, own->worker, &error);
    own->ready = true;
    pthread_cond_broadcast(&own->changed);
    serve(own, handle);
    pthread_mutex_unlock(&dispatcher->lock);
    if (handle)
        worker_slot->info.type->close(handle);
    pthread_mutex_lock(&dispatcher->lock);
    ew_dispatcher_leave(dispatcher);
    return NULL;
}

/* Without memory or a thread, the CPU simply keeps those steps. */
void ew_offloader_start(ew_dispatcher *dispatcher, size_t worker) {
    ew_worker_slot *worker_slot = &dispatcher->worker_slots[worker];
    const ew_policy *policy = &dispatcher->schedule.policy;
    if (!dispatcher->offload_kinds || worker_slot->offloader || worker_slot->failed ||
        (policy->fixed && policy->workers[worker].share == 0))
        return;
    ew_offloader *own = malloc(sizeof *own);
    if (!own)
        return;
    *own = (ew_offloader){.dispatcher = dispatcher, .worker = worker};
    ew_condition_init(&own->changed);
    if (ew_thread_start(&own->thread, work, own)) {
        ew_offloader_free(own);
        return;
    }
    worker_slot->offloader = own;
    dispatcher->users++;
}

void ew_offloader_free(ew_offloader *offloader) {
    if (!offloader)
        return;
    for (int slot = 0; slot < EW_DEVICE_SLOTS; slot++) {
        ew_record_free(&offloader->slots[slot].input);
        ew_record_free(&offloader->slots[slot].launch.passes);
    }
    pthread_cond_destroy(&offloader->changed);
    free(offloader);
}
