/* The double's streams and events. driver.h lists the variables. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "tests/devices/cuda/driver.h"

enum { MOST_LANES = 1024 };
static const double FOR_EVER = 1e9;

/* A launch if it has a module, and otherwise a copy. */
typedef struct step {
    struct step *next;
    object *needs[KERNEL_ARGUMENTS + 1];
    const object *module;
    unsigned groups, lanes;
    void *arguments[KERNEL_ARGUMENTS + 1];
    unsigned words[KERNEL_WORDS];
    double ends;
    unsigned char *to;
    const void *from;
    size_t size;
    bool corrupt;
    char snapshot[]; /* of pageable memory, which the caller may reuse at once */
} step;

static object *live_stream(const void *handle) {
    object *stream = find_object(STREAM, handle);
    DOUBLE_REQUIRE(stream, "the stream is not live in this context");
    return stream;
}

static unsigned enqueue(object *stream, const step *model, bool take_snapshot) {
    if (current_context()->failure)
        return current_context()->failure;
    step *made = malloc(sizeof *made + (take_snapshot ? model->size : 0)), **link = &stream->steps;
    DOUBLE_REQUIRE(made, "out of memory");
    *made = *model;
    made->arguments[KERNEL_ARGUMENTS] = made->words;
    if (take_snapshot)
        made->from = memcpy(made->snapshot, model->from, model->size);
    for (int i = 0; i <= KERNEL_ARGUMENTS; i++)
        if (made->needs[i])
            made->needs[i]->uses++;
    while (*link)
        link = &(*link)->next;
    *link = made;
    stream->queued++;
    return EW_CUDA_SUCCESS;
}

static void perform(const step *due) {
    if (due->module) {
        run_kernel(due->module, due->groups, due->lanes, due->arguments);
        double_sleep(due->ends - ew_clock_seconds());
        return;
    }
    memcpy(due->to, due->from, due->size);
    for (size_t i = 2; due->corrupt && i < due->size; i += 4)
        due->to[i] ^= 0x10;
}

/* A lost device drops its steps. */
static unsigned advance(object *stream, unsigned long until) {
    for (; stream->steps && stream->done < until; stream->done++) {
        step *due = stream->steps;
        if (!current_context()->failure)
            perform(due);
        for (int i = 0; i <= KERNEL_ARGUMENTS; i++)
            if (due->needs[i])
                due->needs[i]->uses--;
        stream->steps = due->next;
        free(due);
    }
    return current_context()->failure;
}

unsigned cuStreamCreate(ew_cu_stream *stream, unsigned flags) {
    DOUBLE_REQUIRE(flags == EW_CU_STREAM_NON_BLOCKING, "it would wait for other libraries' work");
    *stream = (ew_cu_stream)add_object(STREAM);
    return EW_CUDA_SUCCESS;
}

unsigned cuStreamSynchronize(ew_cu_stream handle) {
    object *stream = live_stream(handle);
    return advance(stream, stream->queued);
}

unsigned cuStreamDestroy_v2(ew_cu_stream stream) {
    return remove_object(live_stream(stream));
}

unsigned cuEventCreate(ew_cu_event *event, unsigned flags) {
    DOUBLE_REQUIRE(flags & EW_CU_EVENT_BLOCKING_SYNC, "waiting for it would spin");
    *event = (ew_cu_event)add_object(EVENT);
    return EW_CUDA_SUCCESS;
}

unsigned cuEventRecord(ew_cu_event handle, ew_cu_stream stream) {
    object *event = find_object(EVENT, handle);
    DOUBLE_REQUIRE(event, "the event is not live in this context");
    event->stream = live_stream(stream);
    event->queued = event->stream->queued;
    return current_context()->failure;
}

unsigned cuEventSynchronize(ew_cu_event handle) {
    ew_cu_context context = current_context();
    object *event = find_object(EVENT, handle);
    DOUBLE_REQUIRE(event && event->stream, "the event is not live, or was never recorded");
    context->waits++;
    if (context->waits == fault_point("hang", context->device))
        double_sleep(double_number("EW_CUDA_DOUBLE_HANG_SECONDS", FOR_EVER));
    if (context->waits == fault_point("wait", context->device))
        context->failure = EW_CUDA_ERROR_LAUNCH_FAILED;
    return advance(live_stream(event->stream), event->queued);
}

unsigned cuEventDestroy_v2(ew_cu_event event) {
    return remove_object(find_object(EVENT, event));
}

unsigned cuMemcpyHtoDAsync_v2(ew_cu_address to, const void *from, size_t size,
                              ew_cu_stream stream) {
    object *target = find_memory(DEVICE_MEMORY, host_view(to), size);
    int device = current_context()->device;
    if (!find_memory(PINNED_MEMORY, from, 1))
        double_log("cuda upload %d", device);
    if (fault_point("copy", device) && size >= fault_point("copy", device))
        double_sleep(double_number("EW_CUDA_DOUBLE_HANG_SECONDS", FOR_EVER));
    object *pinned = find_memory(PINNED_MEMORY, from, 1);
    DOUBLE_REQUIRE(target, "the target is not within a live allocation");
    DOUBLE_REQUIRE(pinned == find_memory(PINNED_MEMORY, from, size), "the source is too short");
    step copy = {.needs = {target, pinned},
                 .to = (unsigned char *)host_view(to),
                 .from = from,
                 .size = size};
    return enqueue(live_stream(stream), &copy, !pinned);
}

unsigned cuMemcpyDtoHAsync_v2(void *to, ew_cu_address from, size_t size, ew_cu_stream handle) {
    object *stream = live_stream(handle);
    step copy = {.needs = {find_memory(DEVICE_MEMORY, host_view(from), size),
                           find_memory(PINNED_MEMORY, to, size)},
                 .to = to,
                 .from = host_view(from),
                 .size = size,
                 .corrupt = stream->corrupt};
    DOUBLE_REQUIRE(copy.needs[0], "the source is not within a live allocation");
    DOUBLE_REQUIRE(copy.needs[1], "the target is not within pinned memory, so the call would wait");
    return enqueue(stream, &copy, false);
}

unsigned cuLaunchKernel(ew_cu_function function, unsigned groups, unsigned groups_y,
                        unsigned groups_z, unsigned lanes, unsigned lanes_y, unsigned lanes_z,
                        unsigned shared_bytes, ew_cu_stream handle, void **arguments,
                        void **extra) {
    ew_cu_context context = current_context();
    object *stream = live_stream(handle), *module = find_object(MODULE, function);
    DOUBLE_REQUIRE(module && module->kernel, "the function is not live in this context");
    DOUBLE_REQUIRE(groups_y * groups_z * lanes_y * lanes_z == 1 && !extra,
                   "only plain one-dimensional launches are modelled");
    if (groups == 0 || lanes == 0 || lanes > MOST_LANES || shared_bytes > module->most_shared)
        return EW_CUDA_ERROR_INVALID_VALUE;
    step launch = {.needs = {module}, .module = module, .groups = groups, .lanes = lanes};
    for (int i = 0; i < KERNEL_ARGUMENTS; i++) {
        launch.arguments[i] = host_view(*(const ew_cu_address *)arguments[i]);
        launch.needs[i + 1] = find_memory(DEVICE_MEMORY, launch.arguments[i], 1);
        DOUBLE_REQUIRE(launch.needs[i + 1] || !launch.arguments[i], "an argument is not live");
    }
    memcpy(launch.words, arguments[KERNEL_ARGUMENTS], sizeof launch.words);
    double_log("cuda launch %d", context->device);
    if (++context->launches == fault_point("launch", context->device))
        context->failure = EW_CUDA_ERROR_LAUNCH_FAILED;
    unsigned long first_wrong = fault_point("wrong", context->device);
    stream->corrupt = first_wrong && context->launches >= first_wrong;
    launch.ends = context->busy_until = fmax(context->busy_until, ew_clock_seconds()) +
                                        delay_of("EW_CUDA_DOUBLE_DELAY", context->device);
    return enqueue(stream, &launch, false);
}
