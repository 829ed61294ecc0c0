/* What a back end implements. Adding one is a folder here and a line in runtime.c. */
#ifndef EW_RUNTIME_WORKER_H
#define EW_RUNTIME_WORKER_H

#include "runtime/job.h"

typedef struct ew_worker_type {
    const char *id;
    ew_status (*open)(const ew_runtime_options *options, void **worker, ew_error *error);
    void (*close)(void *worker);
    /* Begins to claim jobs from the batch, and returns at once. */
    void (*start)(void *worker, ew_batch *batch);
    /* Returns when the batch has no unclaimed job and this worker's have ended. */
    ew_status (*finish)(void *worker, ew_error *error);
    ew_worker_report (*report)(const void *worker);
} ew_worker_type;

extern const ew_worker_type ew_cpu_worker_type;

#endif
