/* The double's devices and contexts. driver.h lists the variables. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/devices/cuda/driver.h"

enum { MOST_DEVICES = 8 };

static _Thread_local struct CUctx_st contexts[MOST_DEVICES];
static _Thread_local ew_cu_context current;
static _Atomic bool initialised;

static int device_count(void) {
    DOUBLE_REQUIRE(initialised, "cuInit comes first");
    int count = (int)double_number("EW_CUDA_DOUBLE_DEVICES", 1);
    return count < MOST_DEVICES ? count : MOST_DEVICES;
}

static void require_device(int device) {
    DOUBLE_REQUIRE(device >= 0 && device < device_count(), "no such device");
}

static bool has_ids(const char *kind) {
    return strcmp(double_text("EW_CUDA_DOUBLE_IDS", ""), kind) == 0;
}

static bool is_faulty(int device) {
    return double_number("EW_CUDA_DOUBLE_FAULT_DEVICE", device) == device;
}

int driver_version(void) {
    return (int)double_number("EW_CUDA_DOUBLE_VERSION", 13000);
}

int device_architecture(void) {
    return (int)double_number("EW_CUDA_DOUBLE_SM", 90);
}

unsigned long fault_point(const char *kind, int device) {
    const char *fault = double_text("EW_CUDA_DOUBLE_FAULT", "");
    size_t length = strlen(kind);
    if (strncmp(fault, kind, length) != 0 || !is_faulty(device))
        return 0;
    return fault[length] == ':' ? strtoul(fault + length + 1, NULL, 10) : 1;
}

double delay_of(const char *variable, int device) {
    return is_faulty(device) ? double_number(variable, 0) : 0;
}

unsigned cuGetErrorName(unsigned result, const char **name) {
#define NAME_IF_EQUAL(constant, value) *name = result == (value) ? #constant : *name;
    *name = NULL;
    DOUBLE_ERRORS(NAME_IF_EQUAL)
    NAME_IF_EQUAL(CUDA_ERROR_OUT_OF_MEMORY, EW_CUDA_ERROR_OUT_OF_MEMORY)
    return *name ? EW_CUDA_SUCCESS : EW_CUDA_ERROR_INVALID_VALUE;
}

unsigned cuInit(unsigned flags) {
    DOUBLE_REQUIRE(flags == 0, "the flags must be 0");
    double_log("cuda init");
    if (strcmp(double_text("EW_CUDA_DOUBLE_FAULT", ""), "init") == 0)
        return EW_CUDA_ERROR_SYSTEM_DRIVER_MISMATCH;
    initialised = true;
    return device_count() ? EW_CUDA_SUCCESS : EW_CUDA_ERROR_NO_DEVICE;
}

unsigned cuDriverGetVersion(int *version) {
    *version = driver_version();
    return EW_CUDA_SUCCESS;
}

unsigned cuDeviceGetCount(int *count) {
    *count = device_count();
    return EW_CUDA_SUCCESS;
}

unsigned cuDeviceGet(int *device, int number) {
    require_device(number);
    *device = number;
    return EW_CUDA_SUCCESS;
}

unsigned cuDeviceGetName(char *name, int size, int device) {
    require_device(device);
    snprintf(name, (size_t)size, "CUDA test double");
    return EW_CUDA_SUCCESS;
}

unsigned cuDeviceGetUuid_v2(ew_cu_uuid uuid, int device) {
    require_device(device);
    memset(uuid, 0, DOUBLE_UUID_SIZE);
    if (!has_ids("none"))
        double_uuid(device, (unsigned char *)uuid);
    return EW_CUDA_SUCCESS;
}

static unsigned describe_hardware(int *value, unsigned attribute) {
    static const int figures[] = {
        [EW_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = MOST_SHARED,
        [EW_CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = 1500000,
        [EW_CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 4,
        [EW_CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE] = 1000000,
        [EW_CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH] = 256,
        [EW_CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = 1048576,
        [EW_CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = 2048,
        [EW_CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = MOST_SHARED,
        [EW_CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO] = 2,
        [EW_CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR] = 32,
    };
    *value = attribute < sizeof figures / sizeof *figures ? figures[attribute] : 0;
    return *value ? EW_CUDA_SUCCESS : EW_CUDA_ERROR_INVALID_VALUE;
}

unsigned cuDeviceGetAttribute(int *value, unsigned attribute, int device) {
    require_device(device);
    switch (attribute) {
    case EW_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        *value = device_architecture() / 10;
        break;
    case EW_CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        *value = device_architecture() % 10;
        break;
    case EW_CU_DEVICE_ATTRIBUTE_COMPUTE_MODE:
        *value = fault_point("prohibited", device) ? EW_CU_COMPUTEMODE_PROHIBITED : 0;
        break;
    case EW_CU_DEVICE_ATTRIBUTE_PCI_BUS_ID:
        *value = has_ids("none") ? 0 : DOUBLE_FIRST_BUS + (has_ids("slices") ? 0 : device);
        break;
    case EW_CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID:
    case EW_CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID:
        *value = 0;
        break;
    default:
        return describe_hardware(value, attribute);
    }
    return EW_CUDA_SUCCESS;
}

unsigned cuDeviceTotalMem_v2(size_t *bytes, int device) {
    require_device(device);
    *bytes = (size_t)double_number("EW_CUDA_DOUBLE_MEMORY", 1 << 30);
    return EW_CUDA_SUCCESS;
}

unsigned cuDevicePrimaryCtxRetain(ew_cu_context *context, int device) {
    require_device(device);
    double_log("cuda open %d", device);
    double_sleep(delay_of("EW_CUDA_DOUBLE_START_SECONDS", device));
    if (fault_point("open", device) || fault_point("prohibited", device))
        return EW_CUDA_ERROR_DEVICE_UNAVAILABLE;
    *context = &contexts[device];
    if (contexts[device].holders == 0)
        contexts[device] = (struct CUctx_st){.device = device};
    contexts[device].holders++;
    return EW_CUDA_SUCCESS;
}

unsigned cuDevicePrimaryCtxRelease_v2(int device) {
    require_device(device);
    DOUBLE_REQUIRE(contexts[device].holders > 0, "the context is not held");
    contexts[device].holders--;
    DOUBLE_REQUIRE(contexts[device].holders || !contexts[device].objects, "something leaked");
    double_log("cuda close %d", device);
    return EW_CUDA_SUCCESS;
}

unsigned cuCtxSetCurrent(ew_cu_context context) {
    DOUBLE_REQUIRE(!context || context->holders > 0, "the context is not held");
    current = context;
    return EW_CUDA_SUCCESS;
}

ew_cu_context current_context(void) {
    DOUBLE_REQUIRE(current && current->holders > 0, "this thread has no current context");
    return current;
}
