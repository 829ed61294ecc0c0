/* A step of a job that a device may take over. The job's thread sleeps meanwhile. Unlike a flow, it
 * can come from any thread at any time, so many jobs share a device. */
#ifndef EW_RUNTIME_OFFLOAD_OFFLOAD_H
#define EW_RUNTIME_OFFLOAD_OFFLOAD_H

#include "runtime/device.h"
#include "runtime/job.h"

typedef struct ew_offload_kind {
    const char *source; /* of a kernel that takes a pass's words */
    bool needs_ieee;    /* double precision, and denormals in single */
    /* Appends the launch's input to the empty record, and sets its sizes and passes. */
    void (*encode)(const void *context, ew_record *input, ew_launch *launch);
    /* Takes the answer in. Returns false if a sample of it differs from the CPU's own. */
    bool (*decode)(const void *context, const void *output);
} ew_offload_kind;

typedef struct ew_offload {
    const ew_offload_kind *kind;
    const void *context;
    double seconds; /* roughly, on one thread of the CPU */
    /* What the kernel reads as its resident buffer. A device uploads it once for each id, which
     * comes from ew_runtime_new_id. */
    ew_bytes resident;
    uint64_t resident_id;
} ew_offload;

/* Announces offloads of the listed kinds, which last as long as the runtime and end with NULL. They
 * would take the CPU `seconds` on one thread. If that pays, devices start and compile the kinds.
 * A runtime keeps the first list that it gets. */
void ew_runtime_expect_offloads(ew_runtime *runtime, const ew_offload_kind *const *kinds,
                                double seconds);

/* If the CPU is not among the workers, this waits a moment for the devices to compile the kinds.
 * Returns whether the wait is over. */
bool ew_runtime_await_offloaders(ew_runtime *runtime);

/* Returns false if the caller is to do the step itself: no device would end it sooner, or the one
 * that tried has failed. If the CPU is not among the workers, it waits for a device. */
bool ew_runtime_offload(ew_runtime *runtime, const ew_offload *offload);

/* Adds a pass of so many threads in full groups. `plan` has at most EW_PASS_WORDS words. */
void ew_launch_add_pass(ew_launch *launch, size_t threads, const void *plan, size_t size);

#endif
