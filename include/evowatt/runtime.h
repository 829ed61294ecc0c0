/* The threads and devices that run a search. They change its time and energy, never its result. */
#ifndef EVOWATT_RUNTIME_H
#define EVOWATT_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "evowatt/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* All zero is the default. */
typedef struct ew_runtime_options {
    int threads;         /* 0: as many as the affinity mask and the cgroup quota allow */
    const char *devices; /* "auto", or ids separated by commas, such as "cpu,cuda:0" */
    const char *split;   /* NULL to balance; else a share for each id, such as "1,3" */
    const char *isa;     /* "auto", "avx512", "avx2", "neon" or "plain" */
    /* A bit for each device, named or found, that is left to another rank. ew_world_divide sets it.
     */
    uint32_t skipped_devices;
    EW_RESERVED(8);
} ew_runtime_options;

/* A set of workers. Use it from one thread at a time, and not across a fork. */
typedef struct ew_runtime ew_runtime;

typedef struct ew_worker_report {
    const char *id;
    const char *name;       /* of a device; NULL for the CPU */
    const char *isa;        /* of the CPU; NULL for a device */
    int threads;            /* likewise, or 0 */
    uint64_t evaluations;   /* delivered since the runtime was made */
    double startup_seconds; /* a device's compiling, checking and uploading */
    const char *failure;    /* NULL, or why the device was retired and its work redone elsewhere */
    uint64_t offloads;      /* blocks of a selection's screening that a device has done */
    EW_RESERVED(3);
} ew_worker_report;

/* Starts the workers. Free the runtime with ew_runtime_free. */
EW_API ew_status ew_runtime_new(const ew_runtime_options *options, ew_runtime **runtime,
                                ew_error *error);
/* Returns false if a thread had to be left inside a driver that is slow or hung. It ends by itself;
 * a program that is done should leave by _exit, so that the driver is not torn down under it. */
EW_API bool ew_runtime_free(ew_runtime *runtime);

/* Any thread may call this and ew_runtime_worker_report, even during a search. The CPU is the first
 * worker. Under "auto", devices join during a run that is long enough. */
EW_API size_t ew_runtime_worker_count(const ew_runtime *runtime);
/* The report's strings live as long as the runtime. */
EW_API ew_worker_report ew_runtime_worker_report(const ew_runtime *runtime, size_t worker);

#ifdef __cplusplus
}
#endif
#endif
