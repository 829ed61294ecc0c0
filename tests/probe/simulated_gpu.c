#include "tests/probe/simulated_gpu.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "kernels/portable.h"

static struct {
    gpu_model *model;
    ew_u32 *array, *output;
    ew_u32 group, lane, lanes;
    double ns;
} gpu;

/* In place of kernels/probe/loads.h. */
enum { EW_COUNTER = 1 };
typedef ew_u32 ew_quad;
typedef float ew_singles;
#define EW_DOUBLES double
#define ew_fold_quad(quad) (quad)
#define ew_is_zero(number) ((number) == 0)
#define ew_load_quad(place, skips_first_cache) ((place)[0] ^ (place)[3])
#define ew_store(place, word) (*(place) = (word))

static ew_u32 ew_cycles(void) {
    gpu.ns += 8;
    return (ew_u32)(uint64_t)(gpu.ns * 1e-9 * gpu.model->hertz);
}

static ew_u32 ew_load(const ew_u32 *place) {
    gpu.ns +=
        load_from(&gpu.model->machine, (uint32_t)((size_t)(place - gpu.array) * sizeof *place));
    return *place;
}

#define EW_KERNEL static
#define EW_IN_SHARED
#define EW_SHARED_ARGUMENT
#define EW_GROUP gpu.group
#define EW_LANE gpu.lane
#define EW_LANES gpu.lanes
static double ew_shared[(16 << 10) / sizeof(double)];
#include "kernels/probe/tasks.h"

/* Of the tasks whose threads overlap; 0 for the rest. */
static double parallel_seconds(const ew_pass *pass, ew_probe_order order) {
    const gpu_model *model = gpu.model;
    double turns = (double)pass->groups * pass->group_size * order.loads;
    size_t bytes = (order.mask + (size_t)1) * EW_QUAD_BYTES;
    size_t level = (bytes > model_bytes(&model->machine.caches[0]) || order.skips_first_cache) +
                   (size_t)(bytes > model_bytes(&model->machine.caches[1]));
    double queue = (double)ew_min(order.lane_step, EW_BANK_LANES);
    return order.task == EW_READ         ? turns * EW_QUAD_BYTES / model->read_rates[level]
           : order.task == EW_SINGLE_FMA ? turns * EW_CHAINS / model->single_rate
           : order.task == EW_DOUBLE_FMA ? turns * EW_CHAINS / model->double_rate
           : order.task == EW_BANKS      ? 1e-9 * order.loads * (model->shared_ns + queue - 1)
           : order.task == EW_SPIN       ? order.loads / model->hertz
                                         : 0;
}

/* Where the time is a formula, the last thread alone runs, to show that it stays in bounds. */
static double run_pass(const ew_pass *pass, const ew_u32 *input) {
    ew_probe_order order;
    memcpy(&order, pass->words, sizeof order);
    double seconds = parallel_seconds(pass, order), started = gpu.ns;
    size_t threads = (size_t)pass->groups * pass->group_size;
    if (order.task == EW_HURRY) /* lanes in step read in order, as one would */
        order.lanes = 1;
    empty_cache(&gpu.model->machine.caches[0]);
    gpu.lanes = pass->group_size;
    for (size_t thread = seconds > 0 ? threads - 1 : 0; thread < threads; thread++) {
        gpu.group = (ew_u32)(thread / gpu.lanes);
        gpu.lane = (ew_u32)(thread % gpu.lanes);
        ew_kernel(NULL, input, gpu.output, gpu.array, order);
    }
    return gpu.model->launch_seconds + seconds + 1e-9 * (gpu.ns - started);
}

static ew_status open_gpu(const ew_device_info *info, void **device, ew_error *error) {
    (void)error;
    *device = gpu.model = info->handle;
    gpu.array = gpu.output = NULL;
    start_machine(&gpu.model->machine);
    return EW_OK;
}

static void close_gpu(void *device) {
    stop_machine(&((gpu_model *)device)->machine);
    free(gpu.array);
    free(gpu.output);
}

static ew_status build(void *device, int program, const char *source, ew_error *error) {
    (void)device, (void)program, (void)source, (void)error;
    return EW_OK;
}

static ew_status submit(void *device, int slot, const ew_launch *launch, ew_error *error) {
    (void)device, (void)slot, (void)error;
    gpu.array = gpu.array ? gpu.array : ew_allocate(launch->scratch_size, 1);
    free(gpu.output);
    gpu.output = malloc(launch->output_size);
    size_t count;
    ew_pass *passes = ew_launch_passes(launch, &count);
    double seconds = 0;
    for (ew_pass *pass = passes; pass < passes + count; pass++) {
        seconds = (pass->starts_clock ? 0 : seconds) + run_pass(pass, launch->input.start);
        pass->seconds = seconds;
    }
    return EW_OK;
}

static ew_status wait_for(void *device, int slot, const void **output, ew_error *error) {
    (void)device, (void)slot, (void)error;
    *output = gpu.output;
    return EW_OK;
}

const ew_device_type simulated_gpu = {.name = "simulated",
                                      .open = open_gpu,
                                      .close = close_gpu,
                                      .build = build,
                                      .submit = submit,
                                      .wait = wait_for};
