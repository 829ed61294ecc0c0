/* A job's side of an offload: it picks a device, and writes to and reads from one of its slots.
 * Everything here holds the dispatcher's lock, except around the copying. */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "runtime/offload/offloader.h"

/* The CPU ends a shorter step before a launch would come back. */
static const double LEAST_SECONDS = 1e-3;
/* A thread idles while its device works, so a narrow win for the device is a loss. */
static const double LEAST_GAIN = 2;
/* A device that seemed too slow gets another try after this many times as long as that will take.
 */
static const double RETRY_PATIENCE = 20;
/* A device counts as hung only if it is this many times slower than a thread of the CPU. */
static const double SLOWEST = 10;
static const double ITEMS_A_SECOND = 1e6;
enum { PIECE_BYTES = 8 << 20 };

typedef struct request {
    const ew_offload *offload;
    int program;
    ew_offloader *device;
    double expected; /* seconds */
} request;

static ew_worker_slot *worker_slot_of(const ew_offloader *device) {
    return &device->dispatcher->worker_slots[device->worker];
}

/* Sleeps until something changes, and retires a device that hangs. Returns whether it is sound.
 * Time that the process was suspended does not count. */
static bool wait_for_change(ew_offloader *device, double *watched) {
    ew_dispatcher *dispatcher = device->dispatcher;
    double before = ew_clock_seconds();
    struct timespec deadline = ew_clock_instant(before + EW_WATCH_SECONDS);
    bool was_ready = device->ready;
    if (pthread_cond_timedwait(&device->changed, &dispatcher->lock, &deadline) == 0)
        *watched = 0;
    else
        *watched += EW_WATCH_SECONDS;
    if (*watched > (was_ready ? dispatcher->hung_launch_seconds + SLOWEST * device->longest_seconds
                              : EW_HUNG_PREPARATION_SECONDS))
        ew_dispatcher_give_up(dispatcher, device->worker, *watched);
    return !worker_slot_of(device)->failed;
}

/* Returns an empty slot, and releases the lock; NULL, with the lock, if the device has failed. */
static ew_offload_slot *take_slot(const request *own) {
    for (double watched = 0; !worker_slot_of(own->device)->failed;
         wait_for_change(own->device, &watched)) {
        for (ew_offload_slot *slot = own->device->slots;
             slot < own->device->slots + EW_DEVICE_SLOTS; slot++) {
            if (slot->stage != EW_OFFLOAD_FREE)
                continue;
            *slot = (ew_offload_slot){EW_OFFLOAD_HELD, slot->input,
                                      .launch.passes = slot->launch.passes};
            slot->input.size = slot->launch.passes.size = 0;
            pthread_mutex_unlock(&own->device->dispatcher->lock);
            return slot;
        }
    }
    return NULL;
}

/* Takes the lock again, and returns whether the device has done what the slot asks. */
static bool hand_over(const request *own, ew_offload_slot *slot) {
    ew_offloader *device = own->device;
    pthread_mutex_lock(&device->dispatcher->lock);
    if (slot->input.failed || slot->launch.passes.failed) {
        ew_error cause;
        ew_error_format(&cause, "the host lacks the memory to feed it");
        ew_dispatcher_fail(device->dispatcher, device->worker, &cause);
    }
    slot->stage = EW_OFFLOAD_QUEUED;
    pthread_cond_broadcast(&device->changed);
    for (double watched = 0;
         slot->stage == EW_OFFLOAD_QUEUED && wait_for_change(own->device, &watched);)
        continue;
    return !worker_slot_of(device)->failed;
}

/* After a failure, a slot stays with the offloader's thread. */
static void release(const request *own, ew_offload_slot *slot) {
    slot->stage = EW_OFFLOAD_FREE;
    pthread_cond_broadcast(&own->device->changed);
}

/* The pieces are copies, so that a driver that hangs holds nothing of the caller's. */
static bool upload(const request *own) {
    ew_bytes resident = own->offload->resident;
    own->device->uploading = true;
    for (size_t offset = 0; offset < resident.size; offset += PIECE_BYTES) {
        ew_offload_slot *slot = take_slot(own);
        if (!slot)
            return false;
        slot->resident_total = resident.size;
        slot->resident_offset = offset;
        ew_record_bytes(&slot->input, (char *)resident.start + offset,
                        ew_min(PIECE_BYTES, resident.size - offset));
        if (!hand_over(own, slot))
            return false;
        release(own, slot);
    }
    own->device->uploading = false;
    own->device->resident_id = own->offload->resident_id;
    return true;
}

static bool prepare(const request *own) {
    const ew_offloader *device = own->device;
    for (double watched = 0; !device->ready || device->uploading;)
        if (!wait_for_change(own->device, &watched))
            return false;
    return !own->offload->resident.size || device->resident_id == own->offload->resident_id ||
           upload(own);
}

static bool launch(const request *own) {
    const ew_offload *offload = own->offload;
    ew_offloader *device = own->device;
    ew_offload_slot *slot = take_slot(own);
    if (!slot)
        return false;
    double seconds = -ew_clock_seconds();
    offload->kind->encode(offload->context, &slot->input, &slot->launch);
    size_t count;
    for (ew_pass *pass = ew_launch_passes(&slot->launch, &count); count-- > 0; pass++)
        pass->program = (uint32_t)own->program;
    seconds += ew_clock_seconds();
    if (!hand_over(own, slot))
        return false;
    pthread_mutex_unlock(&device->dispatcher->lock);
    seconds += slot->seconds - ew_clock_seconds();
    bool right = offload->kind->decode(offload->context, slot->output);
    double now = ew_clock_seconds();
    pthread_mutex_lock(&device->dispatcher->lock);
    release(own, slot);
    if (!right) {
        ew_error cause;
        ew_error_format(&cause, "it gave an answer that differs from the CPU's");
        ew_dispatcher_fail(device->dispatcher, device->worker, &cause);
        return false;
    }
    ew_offload_speed *speed = &device->speeds[own->program];
    if (speed->last_used) /* the first launch also makes the buffers */
        ew_throughput_learn(&speed->model, offload->seconds * ITEMS_A_SECOND, seconds + now);
    speed->last_used = now;
    worker_slot_of(device)->offloads++;
    return true;
}

/* OpenCL promises a buffer only a quarter of the memory. */
static bool can_take(const ew_worker_slot *worker_slot, const ew_offload *offload) {
    return worker_slot->offloader && !worker_slot->failed &&
           ew_device_suits(&worker_slot->info, offload->kind) &&
           offload->resident.size <= worker_slot->info.memory / 4;
}

/* Sets the device that would end the step first, if it beats `cpu_seconds`. One whose speed is
 * unknown, or old, is tried when it is idle. */
static void choose(ew_dispatcher *dispatcher, request *own, double cpu_seconds) {
    const ew_policy *policy = &dispatcher->schedule.policy;
    bool waits = !policy->workers[EW_CPU].able;
    double least = waits ? INFINITY : cpu_seconds / LEAST_GAIN, now = ew_clock_seconds();
    for (size_t worker = EW_CPU + 1; worker < policy->count; worker++) {
        ew_offloader *device = dispatcher->worker_slots[worker].offloader;
        if (!can_take(&dispatcher->worker_slots[worker], own->offload) ||
            (!waits && (!device->ready || device->uploading || policy->workers[worker].resting)))
            continue;
        const ew_offload_speed *speed = &device->speeds[own->program];
        double seconds =
            ew_throughput_is_known(&speed->model)
                ? ew_throughput_seconds(&speed->model, own->offload->seconds * ITEMS_A_SECOND)
                : cpu_seconds;
        bool is_due = !ew_throughput_is_known(&speed->model) ||
                      now > speed->last_used + RETRY_PATIENCE * seconds;
        double end = is_due && device->promised == 0 ? 0 : device->promised_seconds + seconds;
        if (end < least) {
            least = end;
            own->device = device;
            own->expected = seconds;
        }
    }
}

bool ew_dispatcher_await_offloaders(ew_dispatcher *dispatcher) {
    const ew_policy *policy = &dispatcher->schedule.policy;
    bool over = true;
    pthread_mutex_lock(&dispatcher->lock);
    for (size_t worker = EW_CPU + 1; over && worker < policy->count; worker++) {
        ew_offloader *device = dispatcher->worker_slots[worker].offloader;
        if (!policy->workers[EW_CPU].able && device && !device->ready &&
            !worker_slot_of(device)->failed)
            over = !wait_for_change(device, &device->awaited_seconds) || device->ready;
    }
    pthread_mutex_unlock(&dispatcher->lock);
    return over;
}

bool ew_dispatcher_offload(ew_dispatcher *dispatcher, const ew_offload *offload, size_t threads) {
    const ew_offload_kind *const *kinds = dispatcher->offload_kinds;
    request own = {.offload = offload};
    while (kinds && kinds[own.program] && kinds[own.program] != offload->kind)
        own.program++;
    if (!kinds || !kinds[own.program] || offload->seconds < LEAST_SECONDS)
        return false;
    pthread_mutex_lock(&dispatcher->lock);
    choose(dispatcher, &own, offload->seconds / (double)threads);
    bool done = own.device != NULL;
    if (done) {
        own.device->longest_seconds = fmax(own.device->longest_seconds, offload->seconds);
        own.device->promised++;
        own.device->promised_seconds += own.expected;
        done = prepare(&own) && launch(&own);
        own.device->promised--;
        own.device->promised_seconds -= own.expected;
    }
    pthread_mutex_unlock(&dispatcher->lock);
    return done;
}

void ew_launch_add_pass(ew_launch *launch, size_t threads, const void *plan, size_t size) {
    ew_pass pass = {.groups = (uint32_t)ew_divide_up(threads, EW_MOST_GROUP_SIZE),
                    .group_size = EW_MOST_GROUP_SIZE};
    memcpy(pass.words, plan, size);
    EW_RECORD_VALUE(&launch->passes, pass);
}
