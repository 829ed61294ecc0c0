#include "runtime/open_device.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"

bool ew_device_runs(const ew_open_device *device, const ew_evaluator *evaluator) {
    return device->type == evaluator->type &&
           memcmp(&device->variant, &evaluator->variant, sizeof device->variant) == 0;
}

void ew_device_hold(ew_open_device *device, const ew_evaluator *evaluator) {
    if (evaluator->type->hold)
        evaluator->type->hold(evaluator->variant);
    if (device->release)
        device->release(device->held);
    device->held = evaluator->variant;
    device->release = evaluator->type->release;
}

ew_status ew_device_load(ew_open_device *device, const ew_evaluator_type *type, ew_variant variant,
                         ew_error *error) {
    device->type = type;
    device->variant = variant;
    if (!type->source)
        return type->check(variant, device, error);
    char *source = type->source(variant);
    if (!source)
        return EW_FAIL_MEMORY(error);
    ew_status status = device->info.type->build(device->handle, 0, source, error);
    free(source);
    return status == EW_OK ? type->check(variant, device, error) : status;
}

ew_status ew_device_reserve(ew_open_device *device, int slot, size_t count, ew_error *error) {
    ew_device_slot *own = &device->slots[slot];
    if (count > own->capacity) {
        free(own->requests);
        free(own->answers);
        own->capacity = 2 * count;
        own->requests = ew_allocate(own->capacity, sizeof *own->requests);
        own->answers = ew_allocate(own->capacity, sizeof *own->answers);
    }
    own->count = count;
    return own->requests && own->answers ? EW_OK : EW_FAIL_MEMORY(error);
}

ew_device_slot *ew_device_clear_slot(ew_open_device *device, int slot) {
    ew_device_slot *own = &device->slots[slot];
    own->launch = (ew_launch){.passes = own->launch.passes, .device = &device->info};
    own->input.size = own->launch.passes.size = 0;
    return own;
}

ew_status ew_device_seal_slot(ew_device_slot *slot, ew_error *error) {
    slot->launch.input = (ew_bytes){slot->input.bytes, slot->input.size};
    return slot->input.failed || slot->launch.passes.failed ? EW_FAIL_MEMORY(error) : EW_OK;
}

ew_status ew_device_encode(ew_open_device *device, int slot, ew_error *error) {
    ew_device_slot *own = ew_device_clear_slot(device, slot);
    device->type->encode(device->variant, own->requests, own->count, &own->input, &own->launch);
    return ew_device_seal_slot(own, error);
}

ew_status ew_device_submit(ew_open_device *device, int slot, ew_error *error) {
    return device->info.type->submit(device->handle, slot, &device->slots[slot].launch, error);
}

ew_status ew_device_collect(ew_open_device *device, int slot, ew_error *error) {
    ew_device_slot *own = &device->slots[slot];
    const void *output;
    EW_TRY(device->info.type->wait(device->handle, slot, &output, error));
    device->type->decode(device->variant, &own->launch, output, own->count, own->answers);
    return EW_OK;
}

static ew_status compare_with_cpu(const ew_open_device *device, ew_workspace *workspace,
                                  ew_error *error) {
    const ew_device_slot *own = &device->slots[0];
    EW_TRY(ew_isa_choose(NULL, &workspace->isa, error));
    for (size_t i = 0; i < own->count; i++) {
        ew_answer known;
        if (!device->type->solve(&own->requests[i], workspace, &known))
            return EW_FAIL_MEMORY(error);
        for (size_t k = 0; k < sizeof known.values / sizeof *known.values; k++)
            if (own->answers[i].values[k] != known.values[k])
                return EW_FAIL(error, EW_SYSTEM_ERROR,
                               "it failed the known-answer check, with %.17g for %.17g",
                               own->answers[i].values[k], known.values[k]);
    }
    return EW_OK;
}

ew_status ew_device_verify(ew_open_device *device, const ew_evaluator *evaluator,
                           const ew_flow_request *requests, size_t count, ew_error *error) {
    EW_TRY(
        device->info.type->upload(device->handle, evaluator->bytes, 0, evaluator->parts[0], error));
    EW_TRY(ew_device_reserve(device, 0, count, error));
    memcpy(device->slots[0].requests, requests, count * sizeof *requests);
    EW_TRY(ew_device_encode(device, 0, error));
    EW_TRY(ew_device_submit(device, 0, error));
    EW_TRY(ew_device_collect(device, 0, error));
    ew_workspace workspace = {0};
    ew_status status = compare_with_cpu(device, &workspace, error);
    free(workspace.scratch);
    return status;
}

void ew_device_close(ew_open_device *device) {
    if (device->handle)
        device->info.type->close(device->handle);
    if (device->release)
        device->release(device->held);
    for (int slot = 0; slot < EW_DEVICE_SLOTS; slot++) {
        free(device->slots[slot].requests);
        free(device->slots[slot].answers);
        ew_record_free(&device->slots[slot].input);
        ew_record_free(&device->slots[slot].launch.passes);
    }
}
