/* Finds the CUDA devices. It makes no context, which would cost a large part of a second each. */
#include <stdio.h>

#include "base/error.h"
#include "runtime/backends/cuda/cuda.h"

enum { MAJOR, MINOR, MODE, DOMAIN, BUS, SLOT, ATTRIBUTES };

static unsigned read_identity(const ew_cuda *api, int number, ew_device_info *info) {
    size_t memory = 0;
    unsigned result = api->cuDeviceGet(&info->ordinal, number);
    if (result == EW_CUDA_SUCCESS)
        result = api->cuDeviceGetName(info->name, sizeof info->name - 1, info->ordinal);
    if (result == EW_CUDA_SUCCESS)
        result = api->cuDeviceTotalMem_v2(&memory, info->ordinal);
    if (result == EW_CUDA_SUCCESS)
        result = api->cuDeviceGetUuid_v2((ew_cu_uuid)info->uuid, info->ordinal);
    info->memory = memory;
    return result;
}

/* 0 if the driver does not say. */
static double claim(const ew_cuda *api, const ew_device_info *info, unsigned attribute) {
    int answer = 0;
    return api->cuDeviceGetAttribute(&answer, attribute, info->ordinal) ? 0 : answer;
}

static void overwrite(double *usual, double claimed) {
    *usual = claimed > 0 ? claimed : *usual;
}

static void read_traits(const ew_cuda *api, ew_device_info *info) {
#define CLAIM(name) claim(api, info, EW_CU_DEVICE_ATTRIBUTE_##name)
    ew_device_traits *traits = &info->traits;
    ew_device_claims *claims = &info->claims;
    *claims = (ew_device_claims){1e3 * CLAIM(CLOCK_RATE), CLAIM(L2_CACHE_SIZE), .cache_level = 2};
    *traits = ew_usual_traits(false, CLAIM(MULTIPROCESSOR_COUNT), claims->hertz);
    traits->doubles = traits->denormals = true;
    traits->group_threads = 256; /* 64K registers, and at most 255 a thread */
    traits->group_shared = CLAIM(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
    traits->unit_shared = CLAIM(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
    overwrite(&traits->unit_threads, CLAIM(MAX_THREADS_PER_MULTIPROCESSOR));
    overwrite(&traits->unit_groups, CLAIM(MAX_BLOCKS_PER_MULTIPROCESSOR));
    overwrite(&traits->cache_bytes, claims->cache_bytes);
    /* Two transfers a clock, and eight bits a byte. */
    claims->memory_rate = 250 * CLAIM(MEMORY_CLOCK_RATE) * CLAIM(GLOBAL_MEMORY_BUS_WIDTH);
    overwrite(&traits->memory_rate, claims->memory_rate);
    double ratio = CLAIM(SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO);
    bool narrow =
        info->architecture == 60 || (info->architecture >= 70 && info->architecture <= 80);
    if (ratio > 0)
        traits->fma_rate = traits->units * traits->hertz * (narrow ? 64 : 128) / ratio;
    claims->fma_rate = ratio > 0 && claims->hertz > 0 ? traits->fma_rate : 0;
#undef CLAIM
}

static ew_status describe(const ew_cuda *api, int version, int number, ew_device_info *info,
                          ew_error *error) {
    static const unsigned questions[ATTRIBUTES] = {
        [MAJOR] = EW_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
        [MINOR] = EW_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
        [MODE] = EW_CU_DEVICE_ATTRIBUTE_COMPUTE_MODE,
        [DOMAIN] = EW_CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID,
        [BUS] = EW_CU_DEVICE_ATTRIBUTE_PCI_BUS_ID,
        [SLOT] = EW_CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID};
    int answers[ATTRIBUTES] = {0};
    unsigned result = read_identity(api, number, info);
    for (int i = 0; i < ATTRIBUTES && result == EW_CUDA_SUCCESS; i++)
        result = api->cuDeviceGetAttribute(&answers[i], questions[i], info->ordinal);
    EW_TRY(ew_cuda_check(api, result, "describe it", error));
    ew_device_set_pci_address(info, (unsigned)answers[DOMAIN], (unsigned)answers[BUS],
                              (unsigned)answers[SLOT]);
    info->architecture = 10 * answers[MAJOR] + answers[MINOR];
    read_traits(api, info);
    if (answers[MODE] == EW_CU_COMPUTEMODE_PROHIBITED)
        return EW_FAIL(error, EW_BAD_INPUT, "its compute mode is 'prohibited'; see nvidia-smi -c");

    ew_cuda_compiler compiler;
    EW_TRY(ew_cuda_compiler_find(version, info->architecture, &compiler, error));
    snprintf(info->driver, sizeof info->driver, "CUDA %d.%d, NVRTC %d.%d, sm_%d%s", version / 1000,
             version % 1000 / 10, compiler.version / 1000, compiler.version % 1000 / 10,
             info->architecture, compiler.gives_ptx ? " through PTX" : "");
    return EW_OK;
}

void ew_cuda_list(ew_device_catalogue *catalogue) {
    ew_cuda api;
    ew_error cause;
    int version = 0, count = 0;
    if (ew_cuda_load(&api, &version, &cause) != EW_OK ||
        ew_cuda_check(&api, api.cuDeviceGetCount(&count), "count the devices", &cause) != EW_OK)
        ew_device_catalogue_add_problem(catalogue, &ew_cuda_type, "%s", cause.message);
    else if (count == 0)
        ew_device_catalogue_add_problem(catalogue, &ew_cuda_type,
                                        "the NVIDIA driver finds no device");
    for (int number = 0; number < count && number < EW_MOST_DEVICES; number++) {
        ew_device_info info = {.type = &ew_cuda_type, .name = "unnamed"};
        if (describe(&api, version, number, &info, &cause) != EW_OK)
            ew_device_refuse(&info, "%s", cause.message);
        ew_device_catalogue_add_device(catalogue, &info, number);
    }
}
