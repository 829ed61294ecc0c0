/* The schedule with a lock and a clock: what the CPU's threads and the devices' threads share. */
#ifndef EW_RUNTIME_DISPATCHER_H
#define EW_RUNTIME_DISPATCHER_H

#include <pthread.h>

#include "runtime/offload/offload.h"
#include "runtime/schedule.h"

/* The kind of driver call that a device's thread must come back from. */
typedef enum ew_watchdog_call {
    EW_WATCHDOG_NONE,
    EW_WATCHDOG_START_UP,
    EW_WATCHDOG_TRANSFER
} ew_watchdog_call;

/* How often a waiting CPU thread looks after the devices, at the least. */
#define EW_WATCH_SECONDS 0.05
/* A device counts as hung if it takes this long to open or to compile. */
#define EW_HUNG_PREPARATION_SECONDS 120.0

typedef struct ew_offloader ew_offloader;

/* A worker as the others see it. */
typedef struct ew_worker_slot {
    ew_device_info info;
    pthread_t thread;
    pthread_cond_t wake;
    bool asleep;    /* and it has a free slot */
    uint64_t holds; /* the id of the evaluator that the device is ready for */
    ew_watchdog_call watch;
    double watched_seconds;  /* in that call, not counting time that the process was suspended */
    ew_offloader *offloader; /* NULL until offloads are expected */
    uint64_t evaluations, offloads;
    double startup_seconds;
    bool failed;
    ew_error failure; /* never changes once `failed` is set */
} ew_worker_slot;

/* Every member is guarded by `lock`. */
typedef struct ew_dispatcher {
    pthread_mutex_t lock;
    ew_flow_schedule schedule;
    ew_worker_slot worker_slots[EW_MOST_WORKERS];
    const ew_flow *flow;                                 /* NULL between flows */
    const ew_offload_kind *const *_Atomic offload_kinds; /* NULL until some are expected */
    uint64_t timed_id; /* the evaluator that the throughputs were learnt on */
    int pins;          /* threads that are using the flow's data without the lock */
    int sleeping_threads;
    double last_watch, hung_launch_seconds;
    bool spin;
    atomic_uint news; /* counts wake-ups, for CPU threads that spin before they sleep */
    bool resizing;    /* the CPU's threads are to leave, and come back in another number */
    bool closing;
    uint32_t skipped_devices; /* as in ew_runtime_options */
    int users; /* a hung device's thread may outlive the runtime; the last user frees this */
} ew_dispatcher;

/* Hears, from any thread and without the lock, how long the present flow is expected to go on. */
typedef void ew_flow_forecast(void *context, double seconds);

/* NULL without memory. */
ew_dispatcher *ew_dispatcher_new(int threads, bool spin);
/* Obeys EVOWATT_WATCHDOG_SECONDS, if it is set. Call it before any device starts. */
ew_status ew_dispatcher_set_watchdog(ew_dispatcher *dispatcher, ew_error *error);
/* Call it with the lock, which it releases. */
void ew_dispatcher_leave(ew_dispatcher *dispatcher);

/* These five take the lock themselves. Between begin and end, each CPU thread serves. */
void ew_dispatcher_begin(ew_dispatcher *dispatcher, const ew_flow *flow, bool spare_cpu);
/* Waits a moment for the devices that must get work; returns whether they are ready. */
bool ew_dispatcher_await(ew_dispatcher *dispatcher);
/* Whether the flow needs serving, as it does again after its threads left for a new number. */
bool ew_dispatcher_resume(ew_dispatcher *dispatcher);
void ew_dispatcher_serve(ew_dispatcher *dispatcher, ew_workspace *workspace,
                         ew_flow_forecast *forecast, void *context);
ew_status ew_dispatcher_end(ew_dispatcher *dispatcher, ew_error *error);

/* The rest need the lock. This wakes each sleeper that now has something to do. */
void ew_dispatcher_notify(ew_dispatcher *dispatcher, double now);
/* Follows a plan: `resting` has a bit for each worker. */
void ew_dispatcher_arrange(ew_dispatcher *dispatcher, int threads, uint64_t resting);
/* Sleeps on the worker's condition until a time on the clock, which may be infinite. */
void ew_dispatcher_sleep(ew_dispatcher *dispatcher, size_t worker, double until);
/* Retires a device, and gives its items to the others. */
void ew_dispatcher_fail(ew_dispatcher *dispatcher, size_t worker, const ew_error *cause);
/* The same for one that has not answered for so long. */
void ew_dispatcher_give_up(ew_dispatcher *dispatcher, size_t worker, double seconds);
bool ew_dispatcher_has_devices(const ew_dispatcher *dispatcher);

#endif
