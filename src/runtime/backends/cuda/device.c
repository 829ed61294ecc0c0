/* An open CUDA device. Each slot has its own stream, so one's transfers overlap another's kernel.
 */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "runtime/backends/cuda/cuda.h"

/* A kernel must ask for more shared memory than this. */
enum { USUAL_SHARED_BYTES = 48 << 10 };

typedef struct cuda_buffer {
    ew_cu_address address;
    size_t capacity;
} cuda_buffer;

/* Pinned, without which a copy makes the caller wait. */
typedef struct staging_buffer {
    void *bytes;
    size_t capacity;
} staging_buffer;

typedef struct cuda_slot {
    ew_cu_stream stream;
    ew_cu_event ended;
    cuda_buffer input, output, scratch;
    staging_buffer staged_input, staged_output;
} cuda_slot;

typedef struct cuda_device {
    ew_cuda api;
    ew_cuda_compiler compiler;
    ew_device_info info;
    ew_cu_context context;
    ew_cu_module modules[EW_DEVICE_PROGRAMS];
    ew_cu_function kernels[EW_DEVICE_PROGRAMS];
    uint32_t shared_bytes[EW_DEVICE_PROGRAMS]; /* that each kernel may have */
    cuda_buffer resident;
    cuda_slot slots[EW_DEVICE_SLOTS];
} cuda_device;

/* Every call does this first, since its thread may drive another device too. */
static ew_status enter(const cuda_device *device, ew_error *error) {
    return ew_cuda_check(&device->api, device->api.cuCtxSetCurrent(device->context),
                         "enter the device's context", error);
}

static void release_buffer(const ew_cuda *api, cuda_buffer *buffer) {
    if (buffer->address)
        api->cuMemFree_v2(buffer->address);
    *buffer = (cuda_buffer){0};
}

static void release_staging(const ew_cuda *api, staging_buffer *buffer) {
    if (buffer->bytes)
        api->cuMemFreeHost(buffer->bytes);
    *buffer = (staging_buffer){0};
}

static ew_status reserve(const ew_cuda *api, cuda_buffer *buffer, size_t size, ew_error *error) {
    if (buffer->address && size <= buffer->capacity)
        return EW_OK;
    cuda_buffer grown = {.capacity = ew_grown_size(buffer->capacity, size)};
    release_buffer(api, buffer);
    EW_TRY(ew_cuda_check(api, api->cuMemAlloc_v2(&grown.address, grown.capacity),
                         "allocate a buffer", error));
    *buffer = grown;
    return EW_OK;
}

static ew_status reserve_staging(const ew_cuda *api, staging_buffer *buffer, size_t size,
                                 ew_error *error) {
    if (buffer->bytes && size <= buffer->capacity)
        return EW_OK;
    staging_buffer grown = {.capacity = ew_grown_size(buffer->capacity, size)};
    release_staging(api, buffer);
    EW_TRY(ew_cuda_check(api, api->cuMemAllocHost_v2(&grown.bytes, grown.capacity),
                         "pin host memory", error));
    *buffer = grown;
    return EW_OK;
}

static void release_slot(const ew_cuda *api, cuda_slot *slot) {
    release_buffer(api, &slot->input);
    release_buffer(api, &slot->output);
    release_buffer(api, &slot->scratch);
    release_staging(api, &slot->staged_input);
    release_staging(api, &slot->staged_output);
    if (slot->ended)
        api->cuEventDestroy_v2(slot->ended);
    if (slot->stream)
        api->cuStreamDestroy_v2(slot->stream);
}

/* Frees each thing, since other libraries in the process may keep the primary context alive. */
static void cuda_close(void *state) {
    cuda_device *device = state;
    const ew_cuda *api = &device->api;
    if (device->context) {
        enter(device, NULL);
        for (int i = 0; i < EW_DEVICE_SLOTS && device->slots[i].stream; i++)
            api->cuStreamSynchronize(device->slots[i].stream);
        for (int i = 0; i < EW_DEVICE_SLOTS; i++)
            release_slot(api, &device->slots[i]);
        release_buffer(api, &device->resident);
        for (int program = 0; program < EW_DEVICE_PROGRAMS; program++)
            if (device->modules[program])
                api->cuModuleUnload(device->modules[program]);
        api->cuCtxSetCurrent(NULL);
        api->cuDevicePrimaryCtxRelease_v2(device->info.ordinal);
    }
    free(device);
}

static ew_status start_slot(const ew_cuda *api, cuda_slot *slot, ew_error *error) {
    ew_cu_stream stream;
    EW_TRY(ew_cuda_check(api, api->cuStreamCreate(&stream, EW_CU_STREAM_NON_BLOCKING),
                         "create a stream", error));
    slot->stream = stream;
    /* Waiting for such an event sleeps, where waiting for a stream would spin on a core. */
    ew_cu_event event;
    unsigned flags = EW_CU_EVENT_BLOCKING_SYNC | EW_CU_EVENT_DISABLE_TIMING;
    EW_TRY(ew_cuda_check(api, api->cuEventCreate(&event, flags), "create an event", error));
    slot->ended = event;
    return EW_OK;
}

static ew_status start(cuda_device *device, ew_error *error) {
    const ew_cuda *api = &device->api;
    int version;
    EW_TRY(ew_cuda_load(&device->api, &version, error));
    EW_TRY(ew_cuda_compiler_find(version, device->info.architecture, &device->compiler, error));
    ew_cu_context context;
    EW_TRY(ew_cuda_check(api, api->cuDevicePrimaryCtxRetain(&context, device->info.ordinal),
                         "create a context", error));
    device->context = context;
    EW_TRY(enter(device, error));
    for (int i = 0; i < EW_DEVICE_SLOTS; i++)
        EW_TRY(start_slot(api, &device->slots[i], error));
    return EW_OK;
}

static ew_status cuda_open(const ew_device_info *info, void **state, ew_error *error) {
    cuda_device *device = calloc(1, sizeof *device);
    if (!device)
        return EW_FAIL_MEMORY(error);
    device->info = *info;
    ew_status status = start(device, error);
    if (status == EW_OK)
        *state = device;
    else
        cuda_close(device);
    return status;
}

static ew_status cuda_build(void *state, int program, const char *source, ew_error *error) {
    cuda_device *device = state;
    const ew_cuda *api = &device->api;
    EW_TRY(enter(device, error));
    ew_cu_module *module = &device->modules[program];
    if (*module)
        api->cuModuleUnload(*module);
    *module = NULL;
    device->shared_bytes[program] = USUAL_SHARED_BYTES;
    EW_TRY(ew_cuda_build(api, &device->compiler, &device->info, source, module, error));
    return ew_cuda_check(
        api, api->cuModuleGetFunction(&device->kernels[program], *module, EW_KERNEL_NAME),
        "find the kernel", error);
}

static ew_status cuda_upload(void *state, size_t total, size_t offset, ew_bytes piece,
                             ew_error *error) {
    cuda_device *device = state;
    const ew_cuda *api = &device->api;
    const cuda_slot *slot = &device->slots[0];
    EW_TRY(enter(device, error));
    EW_TRY(reserve(api, &device->resident, total, error));
    /* The synchronous copy would not do: from pageable memory it may return before the bytes have
     * arrived, and our streams do not wait for the default one. */
    unsigned result = api->cuMemcpyHtoDAsync_v2(device->resident.address + offset, piece.start,
                                                piece.size, slot->stream);
    unsigned arrival = api->cuStreamSynchronize(slot->stream);
    return ew_cuda_check(api, result == EW_CUDA_SUCCESS ? arrival : result, "upload the table",
                         error);
}

static ew_status reserve_slot(const ew_cuda *api, cuda_slot *slot, const ew_launch *launch,
                              ew_error *error) {
    EW_TRY(reserve(api, &slot->input, launch->input.size, error));
    EW_TRY(reserve(api, &slot->output, launch->in_place ? 0 : launch->output_size, error));
    EW_TRY(reserve(api, &slot->scratch, launch->scratch_size, error));
    EW_TRY(reserve_staging(api, &slot->staged_input, launch->input.size, error));
    return reserve_staging(api, &slot->staged_output, launch->output_size, error);
}

/* The driver reads only as many arguments as the kernel has. */
static int enqueue_pass(void *state, int number, const ew_pass *pass) {
    cuda_device *device = state;
    cuda_slot *slot = &device->slots[number];
    if (pass->shared_bytes > device->shared_bytes[pass->program]) {
        unsigned result = device->api.cuFuncSetAttribute(
            device->kernels[pass->program], EW_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
            (int)pass->shared_bytes);
        if (result != EW_CUDA_SUCCESS)
            return (int)result;
        device->shared_bytes[pass->program] = pass->shared_bytes;
    }
    void *arguments[] = {&device->resident.address, &slot->input.address, &slot->output.address,
                         &slot->scratch.address, (void *)pass->words};
    return (int)device->api.cuLaunchKernel(device->kernels[pass->program], pass->groups, 1, 1,
                                           pass->group_size, 1, 1, pass->shared_bytes, slot->stream,
                                           arguments, NULL);
}

static int drain(void *state) {
    const cuda_device *device = state;
    unsigned result = EW_CUDA_SUCCESS;
    for (int i = 0; i < EW_DEVICE_SLOTS && result == EW_CUDA_SUCCESS; i++)
        result = device->api.cuStreamSynchronize(device->slots[i].stream);
    return (int)result;
}

static ew_status cuda_submit(void *state, int number, const ew_launch *launch, ew_error *error) {
    cuda_device *device = state;
    const ew_cuda *api = &device->api;
    cuda_slot *slot = &device->slots[number];
    EW_TRY(enter(device, error));
    EW_TRY(reserve_slot(api, slot, launch, error));
    unsigned result = EW_CUDA_SUCCESS;
    if (launch->input.size) {
        memcpy(slot->staged_input.bytes, launch->input.start, launch->input.size);
        result = api->cuMemcpyHtoDAsync_v2(slot->input.address, slot->staged_input.bytes,
                                           launch->input.size, slot->stream);
    }
    if (result == EW_CUDA_SUCCESS)
        result =
            (unsigned)ew_run_passes(&(ew_pass_runner){enqueue_pass, drain}, device, number, launch);
    const cuda_buffer *answer = launch->in_place ? &slot->input : &slot->output;
    if (result == EW_CUDA_SUCCESS && launch->output_size)
        result = api->cuMemcpyDtoHAsync_v2(slot->staged_output.bytes, answer->address,
                                           launch->output_size, slot->stream);
    if (result == EW_CUDA_SUCCESS)
        result = api->cuEventRecord(slot->ended, slot->stream);
    return ew_cuda_check(api, result, "launch the kernel", error);
}

static ew_status cuda_wait(void *state, int number, const void **output, ew_error *error) {
    cuda_device *device = state;
    const cuda_slot *slot = &device->slots[number];
    EW_TRY(enter(device, error));
    *output = slot->staged_output.bytes;
    return ew_cuda_check(&device->api, device->api.cuEventSynchronize(slot->ended),
                         "run the kernel", error);
}

const ew_device_type ew_cuda_type = {.name = "cuda",
                                     .list = ew_cuda_list,
                                     .open = cuda_open,
                                     .close = cuda_close,
                                     .build = cuda_build,
                                     .upload = cuda_upload,
                                     .submit = cuda_submit,
                                     .wait = cuda_wait};
