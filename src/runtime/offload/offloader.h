/* The thread that runs offloads on one device. It opens the device for itself, so that flows keep
 * their own programs and resident data. Only it calls the driver, which may hang. */
#ifndef EW_RUNTIME_OFFLOAD_OFFLOADER_H
#define EW_RUNTIME_OFFLOAD_OFFLOADER_H

#include "runtime/dispatcher.h"
#include "runtime/offload/offload.h"

typedef enum ew_offload_stage {
    EW_OFFLOAD_FREE,
    EW_OFFLOAD_HELD, /* by a job, which is writing the input or reading the output */
    EW_OFFLOAD_QUEUED
} ew_offload_stage;

typedef struct ew_offload_slot {
    ew_offload_stage stage;
    ew_record input;
    ew_launch launch;
    /* If the total is not 0, the input is a piece of the resident buffer, and nothing is launched.
     */
    size_t resident_total, resident_offset;
    const void *output;
    double seconds; /* that the driver took */
} ew_offload_slot;

typedef struct ew_offload_speed {
    ew_throughput_model model; /* whose items are microseconds of the CPU */
    double last_used;
} ew_offload_speed;

/* Every member is guarded by the dispatcher's lock. */
struct ew_offloader {
    ew_dispatcher *dispatcher;
    size_t worker;
    pthread_t thread;
    pthread_cond_t changed;
    bool ready;             /* every kind that the device can run is compiled */
    double awaited_seconds; /* until it was ready */
    double longest_seconds; /* of the CPU, among all offloads that it has accepted */
    bool uploading;
    uint64_t resident_id;
    size_t promised; /* offloads that it has accepted and not yet ended */
    double promised_seconds;
    ew_offload_slot slots[EW_DEVICE_SLOTS];
    ew_offload_speed speeds[EW_DEVICE_PROGRAMS];
};

static inline bool ew_device_suits(const ew_device_info *info, const ew_offload_kind *kind) {
    return !kind->needs_ieee || (info->traits.doubles && info->traits.denormals);
}

/* Starts the device's offloader, if offloads are expected and it has none. It needs the lock. */
void ew_offloader_start(ew_dispatcher *dispatcher, size_t worker);
/* Once its thread and all jobs have left it. It may be NULL. */
void ew_offloader_free(ew_offloader *offloader);

/* offload.c: as ew_runtime_await_offloaders. */
bool ew_dispatcher_await_offloaders(ew_dispatcher *dispatcher);
/* offload.c: as ew_runtime_offload, for a step that so many threads of the CPU would share. */
bool ew_dispatcher_offload(ew_dispatcher *dispatcher, const ew_offload *offload, size_t threads);

#endif
