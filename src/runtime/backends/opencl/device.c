/* An open OpenCL device. Each slot has its own queue, so one's transfers overlap another's kernel.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "runtime/backends/opencl/opencl.h"

enum { WRITTEN, COMPUTED, READ, STEPS };

typedef struct opencl_buffer {
    ew_cl_memory memory;
    size_t capacity;
    void *mapped; /* of a staging buffer */
} opencl_buffer;

typedef struct opencl_slot {
    ew_cl_queue queue;
    opencl_buffer input, output, scratch, staged_input, staged_output;
    ew_cl_event steps[STEPS];
    bool has_passes;
} opencl_slot;

typedef struct opencl_device {
    ew_opencl api;
    ew_device_info info;
    ew_cl_context context;
    ew_cl_kernel kernels[EW_DEVICE_PROGRAMS];
    opencl_buffer resident;
    opencl_slot slots[EW_DEVICE_SLOTS];
} opencl_device;

static void release_buffer(const ew_opencl *api, ew_cl_queue queue, opencl_buffer *buffer) {
    if (buffer->mapped) {
        api->clEnqueueUnmapMemObject(queue, buffer->memory, buffer->mapped, 0, NULL, NULL);
        api->clFinish(queue);
    }
    if (buffer->memory)
        api->clReleaseMemObject(buffer->memory);
    *buffer = (opencl_buffer){0};
}

static void release_steps(const ew_opencl *api, opencl_slot *slot) {
    for (int step = 0; step < STEPS; step++) {
        if (slot->steps[step])
            api->clReleaseEvent(slot->steps[step]);
        slot->steps[step] = NULL;
    }
}

static ew_status reserve(opencl_device *device, ew_cl_queue queue, opencl_buffer *buffer,
                         size_t size, uint64_t flags, ew_error *error) {
    if (buffer->memory && size <= buffer->capacity)
        return EW_OK;
    size_t capacity = ew_grown_size(buffer->capacity, size);
    release_buffer(&device->api, queue, buffer);
    int32_t result;
    buffer->memory = device->api.clCreateBuffer(device->context, EW_CL_MEM_READ_WRITE | flags,
                                                capacity, NULL, &result);
    buffer->capacity = capacity;
    ew_status status = ew_opencl_check(result, "allocate a buffer", error);
    return result == EW_CL_OUT_OF_RESOURCES ? EW_NO_MEMORY : status;
}

/* A mapped buffer is how OpenCL offers pinned memory, without which a transfer may block. */
static ew_status reserve_staging(opencl_device *device, ew_cl_queue queue, opencl_buffer *buffer,
                                 size_t size, ew_error *error) {
    EW_TRY(reserve(device, queue, buffer, size, EW_CL_MEM_ALLOC_HOST_PTR, error));
    int32_t result = EW_CL_SUCCESS;
    if (!buffer->mapped)
        buffer->mapped = device->api.clEnqueueMapBuffer(queue, buffer->memory, EW_CL_TRUE,
                                                        EW_CL_MAP_READ | EW_CL_MAP_WRITE, 0,
                                                        buffer->capacity, 0, NULL, NULL, &result);
    return ew_opencl_check(result, "map a buffer", error);
}

static void opencl_close(void *state) {
    opencl_device *device = state;
    const ew_opencl *api = &device->api;
    for (int i = 0; i < EW_DEVICE_SLOTS && device->slots[i].queue; i++) {
        opencl_slot *slot = &device->slots[i];
        api->clFinish(slot->queue);
        release_steps(api, slot);
        release_buffer(api, slot->queue, &slot->input);
        release_buffer(api, slot->queue, &slot->output);
        release_buffer(api, slot->queue, &slot->scratch);
        release_buffer(api, slot->queue, &slot->staged_input);
        release_buffer(api, slot->queue, &slot->staged_output);
        api->clReleaseCommandQueue(slot->queue);
    }
    release_buffer(api, NULL, &device->resident);
    for (int program = 0; program < EW_DEVICE_PROGRAMS; program++)
        if (device->kernels[program])
            api->clReleaseKernel(device->kernels[program]);
    if (device->context)
        api->clReleaseContext(device->context);
    free(device);
}

static ew_status start(opencl_device *device, ew_error *error) {
    const ew_opencl *api = &device->api;
    EW_TRY(ew_opencl_load(&device->api, error));
    const intptr_t properties[] = {EW_CL_CONTEXT_PLATFORM, (intptr_t)device->info.platform, 0};
    ew_cl_device handle = device->info.handle;
    int32_t result;
    device->context = api->clCreateContext(properties, 1, &handle, NULL, NULL, &result);
    EW_TRY(ew_opencl_check(result, "create a context", error));
    for (int i = 0; i < EW_DEVICE_SLOTS; i++) {
        device->slots[i].queue = api->clCreateCommandQueue(device->context, handle, 0, &result);
        EW_TRY(ew_opencl_check(result, "create a queue", error));
    }
    return EW_OK;
}

static ew_status opencl_open(const ew_device_info *info, void **state, ew_error *error) {
    opencl_device *device = calloc(1, sizeof *device);
    if (!device)
        return EW_FAIL_MEMORY(error);
    device->info = *info;
    ew_status status = start(device, error);
    if (status == EW_OK)
        *state = device;
    else
        opencl_close(device);
    return status;
}

static ew_status opencl_build(void *state, int program, const char *source, ew_error *error) {
    opencl_device *device = state;
    ew_cl_kernel *kernel = &device->kernels[program];
    if (*kernel)
        device->api.clReleaseKernel(*kernel);
    return ew_opencl_build(&device->api, device->context, &device->info, source, kernel, error);
}

static ew_status opencl_upload(void *state, size_t total, size_t offset, ew_bytes piece,
                               ew_error *error) {
    opencl_device *device = state;
    ew_cl_queue queue = device->slots[0].queue;
    EW_TRY(reserve(device, queue, &device->resident, total, 0, error));
    int32_t result = device->api.clEnqueueWriteBuffer(
        queue, device->resident.memory, EW_CL_TRUE, offset, piece.size, piece.start, 0, NULL, NULL);
    /* A blocking write only promises that the source is free, and the other queues read too. */
    if (result == EW_CL_SUCCESS)
        result = device->api.clFinish(queue);
    return ew_opencl_check(result, "upload the table", error);
}

static ew_status reserve_slot(opencl_device *device, opencl_slot *slot, const ew_launch *launch,
                              ew_error *error) {
    EW_TRY(reserve(device, slot->queue, &slot->input, launch->input.size, 0, error));
    EW_TRY(reserve(device, slot->queue, &slot->output, launch->in_place ? 0 : launch->output_size,
                   0, error));
    EW_TRY(reserve(device, slot->queue, &slot->scratch, launch->scratch_size, 0, error));
    EW_TRY(reserve_staging(device, slot->queue, &slot->staged_input, launch->input.size, error));
    return reserve_staging(device, slot->queue, &slot->staged_output, launch->output_size, error);
}

static int enqueue_pass(void *state, int number, const ew_pass *pass) {
    opencl_device *device = state;
    const ew_opencl *api = &device->api;
    opencl_slot *slot = &device->slots[number];
    ew_cl_kernel kernel = device->kernels[pass->program];
    const ew_bytes arguments[] = {{&device->resident.memory, sizeof(ew_cl_memory)},
                                  {&slot->input.memory, sizeof(ew_cl_memory)},
                                  {&slot->output.memory, sizeof(ew_cl_memory)},
                                  {&slot->scratch.memory, sizeof(ew_cl_memory)},
                                  {pass->words, sizeof pass->words},
                                  {NULL, ew_max(pass->shared_bytes, sizeof(double))}};
    for (uint32_t i = 0; i < (slot->has_passes ? 6U : 4U); i++) {
        int32_t result = api->clSetKernelArg(kernel, i, arguments[i].size, arguments[i].start);
        if (result != EW_CL_SUCCESS)
            return result;
    }
    if (slot->steps[COMPUTED])
        api->clReleaseEvent(slot->steps[COMPUTED]);
    slot->steps[COMPUTED] = NULL;
    size_t group_size = pass->group_size, items = pass->groups * group_size;
    return api->clEnqueueNDRangeKernel(slot->queue, kernel, 1, NULL, &items, &group_size, 0, NULL,
                                       &slot->steps[COMPUTED]);
}

static int drain(void *state) {
    const opencl_device *device = state;
    int32_t result = EW_CL_SUCCESS;
    for (int i = 0; i < EW_DEVICE_SLOTS && result == EW_CL_SUCCESS; i++)
        result = device->api.clFinish(device->slots[i].queue);
    return result;
}

static ew_status opencl_submit(void *state, int number, const ew_launch *launch, ew_error *error) {
    opencl_device *device = state;
    const ew_opencl *api = &device->api;
    opencl_slot *slot = &device->slots[number];
    EW_TRY(reserve_slot(device, slot, launch, error));
    slot->has_passes = launch->passes.size > 0;
    const opencl_buffer *answer = launch->in_place ? &slot->input : &slot->output;
    int32_t result = EW_CL_SUCCESS;
    if (launch->input.size) {
        memcpy(slot->staged_input.mapped, launch->input.start, launch->input.size);
        result = api->clEnqueueWriteBuffer(slot->queue, slot->input.memory, EW_CL_FALSE, 0,
                                           launch->input.size, slot->staged_input.mapped, 0, NULL,
                                           &slot->steps[WRITTEN]);
    }
    if (result == EW_CL_SUCCESS)
        result = ew_run_passes(&(ew_pass_runner){enqueue_pass, drain}, device, number, launch);
    if (result == EW_CL_SUCCESS && launch->output_size)
        result = api->clEnqueueReadBuffer(slot->queue, answer->memory, EW_CL_FALSE, 0,
                                          launch->output_size, slot->staged_output.mapped, 0, NULL,
                                          &slot->steps[READ]);
    if (result == EW_CL_SUCCESS)
        result = api->clFlush(slot->queue);
    return ew_opencl_check(result, "launch the kernel", error);
}

/* NVIDIA's and Intel's drivers spin on a core while they wait. So this sleeps between looks, each
 * time for a small share of the wait so far. A very short wait is left to spin. */
static void sleep_until_ended(const ew_opencl *api, ew_cl_event event) {
    static const double SPIN_SECONDS = 100e-6, SHARE = 1.0 / 16, LONGEST_SLEEP = 2e-3;
    double started = ew_clock_seconds();
    int32_t state;
    while (api->clGetEventInfo(event, EW_CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                               NULL) == EW_CL_SUCCESS &&
           state > EW_CL_COMPLETE) {
        double waited = ew_clock_seconds() - started;
        struct timespec pause = ew_clock_instant(fmin(SHARE * waited, LONGEST_SLEEP));
        if (waited > SPIN_SECONDS)
            nanosleep(&pause, NULL);
    }
}

static ew_status opencl_wait(void *state, int number, const void **output, ew_error *error) {
    opencl_device *device = state;
    const ew_opencl *api = &device->api;
    opencl_slot *slot = &device->slots[number];
    const ew_cl_event *last = &slot->steps[slot->steps[READ] ? READ : COMPUTED];
    if (!device->info.is_cpu)
        sleep_until_ended(api, *last);
    int32_t result = api->clWaitForEvents(1, last);
    /* A step may succeed after one that failed, and the earliest failure is the cause. */
    for (int step = STEPS - 1; step >= 0; step--) {
        int32_t ending = 0;
        if (slot->steps[step])
            api->clGetEventInfo(slot->steps[step], EW_CL_EVENT_COMMAND_EXECUTION_STATUS,
                                sizeof ending, &ending, NULL);
        if (ending < 0)
            result = ending;
    }
    release_steps(api, slot);
    *output = slot->staged_output.mapped;
    return ew_opencl_check(result, "run the kernel", error);
}

const ew_device_type ew_opencl_type = {.name = "opencl",
                                       .list = ew_opencl_list,
                                       .open = opencl_open,
                                       .close = opencl_close,
                                       .build = opencl_build,
                                       .upload = opencl_upload,
                                       .submit = opencl_submit,
                                       .wait = opencl_wait};
