/* Evaluates requests on one device: programs, resident data and launches. One thread uses it. */
#ifndef EW_RUNTIME_OPEN_DEVICE_H
#define EW_RUNTIME_OPEN_DEVICE_H

#include "runtime/evaluator.h"

typedef struct ew_device_slot {
    ew_flow_request *requests;
    ew_answer *answers;
    size_t count, capacity;
    ew_record input;
    ew_launch launch;
} ew_device_slot;

/* Start from zero, with `info` set. */
struct ew_open_device {
    ew_device_info info;
    void *handle;
    const ew_evaluator_type *type; /* of the program that is built and checked */
    ew_variant variant;
    ew_variant held;
    void (*release)(ew_variant held);
    ew_device_slot slots[EW_DEVICE_SLOTS];
};

bool ew_device_runs(const ew_open_device *device, const ew_evaluator *evaluator);

/* Keeps the evaluator's variant alive until the next call, or the close. Call it before loading,
 * while the evaluator is known to exist. */
void ew_device_hold(ew_open_device *device, const ew_evaluator *evaluator);

/* Builds the program on an open device, and checks it against known answers. */
ew_status ew_device_load(ew_open_device *device, const ew_evaluator_type *type, ew_variant variant,
                         ew_error *error);

/* The steps of a launch: make room, fill the slot's requests, encode, submit, collect. Only
 * encoding reads what the requests point to. Collecting fills the slot's answers. */
ew_status ew_device_reserve(ew_open_device *device, int slot, size_t count, ew_error *error);
ew_status ew_device_encode(ew_open_device *device, int slot, ew_error *error);
ew_status ew_device_submit(ew_open_device *device, int slot, ew_error *error);
ew_status ew_device_collect(ew_open_device *device, int slot, ew_error *error);

/* What encoding does first and last, for a check that writes its own launch in between. */
ew_device_slot *ew_device_clear_slot(ew_open_device *device, int slot);
ew_status ew_device_seal_slot(ew_device_slot *slot, ew_error *error);

void ew_device_close(ew_open_device *device);

#endif
