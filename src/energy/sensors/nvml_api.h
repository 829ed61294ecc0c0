/* What we use of NVML, and the GPUs that CUDA_VISIBLE_DEVICES leaves to this process. tests/meter
 * checks these lists against nvml.h, which is why the structures have its tags. */
#ifndef EW_ENERGY_SENSORS_NVML_API_H
#define EW_ENERGY_SENSORS_NVML_API_H

#include <stdbool.h>

#include "base/external/library.h"

typedef struct nvmlDevice_st *ew_nvml_device;
typedef struct nvmlPciInfo_st *ew_nvml_pci_pointer;

/* What that pointer leads to. */
typedef struct ew_nvml_pci {
    char legacy_id[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char id[32];
} ew_nvml_pci;

/* clang-format off */
#define EW_NVML_CONSTANTS(X) \
    X(NVML_SUCCESS, 0) \
    X(NVML_ERROR_NOT_SUPPORTED, 3) \
    X(NVML_ERROR_NO_PERMISSION, 4) \
    X(NVML_ERROR_NOT_FOUND, 6) \
    X(NVML_ERROR_DRIVER_NOT_LOADED, 9) \
    X(NVML_ERROR_FUNCTION_NOT_FOUND, 13) \
    X(NVML_ERROR_GPU_IS_LOST, 15) \
    X(NVML_ERROR_OPERATING_SYSTEM, 17) \
    X(NVML_ERROR_LIB_RM_VERSION_MISMATCH, 18) \
    X(NVML_CLOCK_GRAPHICS, 0) \
    X(NVML_CLOCK_MEM, 2) \
    X(NVML_DEVICE_MIG_ENABLE, 1) \
    X(NVML_DEVICE_UUID_V2_BUFFER_SIZE, 96) \
    X(NVML_DEVICE_NAME_V2_BUFFER_SIZE, 96)

#define EW_NVML_FUNCTIONS(X) \
    X(unsigned, nvmlInit_v2, void) \
    X(unsigned, nvmlShutdown, void) \
    X(unsigned, nvmlDeviceGetCount_v2, unsigned *) \
    X(unsigned, nvmlDeviceGetHandleByIndex_v2, unsigned, ew_nvml_device *) \
    X(unsigned, nvmlDeviceGetHandleByUUID, const char *, ew_nvml_device *) \
    X(unsigned, nvmlDeviceGetDeviceHandleFromMigDeviceHandle, ew_nvml_device, ew_nvml_device *) \
    X(unsigned, nvmlDeviceGetMigMode, ew_nvml_device, unsigned *, unsigned *) \
    X(unsigned, nvmlDeviceGetUUID, ew_nvml_device, char *, unsigned) \
    X(unsigned, nvmlDeviceGetName, ew_nvml_device, char *, unsigned) \
    X(unsigned, nvmlDeviceGetPciInfo_v3, ew_nvml_device, ew_nvml_pci_pointer) \
    X(unsigned, nvmlDeviceGetTotalEnergyConsumption, ew_nvml_device, unsigned long long *) \
    X(unsigned, nvmlDeviceGetPowerUsage, ew_nvml_device, unsigned *) \
    X(unsigned, nvmlDeviceGetClockInfo, ew_nvml_device, unsigned, unsigned *) \
    X(unsigned, nvmlDeviceGetSupportedMemoryClocks, ew_nvml_device, unsigned *, unsigned *) \
    X(unsigned, nvmlDeviceGetSupportedGraphicsClocks, ew_nvml_device, unsigned, unsigned *, \
      unsigned *) \
    X(unsigned, nvmlDeviceSetGpuLockedClocks, ew_nvml_device, unsigned, unsigned) \
    X(unsigned, nvmlDeviceResetGpuLockedClocks, ew_nvml_device) \
    X(unsigned, nvmlDeviceSetMemoryLockedClocks, ew_nvml_device, unsigned, unsigned) \
    X(unsigned, nvmlDeviceResetMemoryLockedClocks, ew_nvml_device) \
    X(unsigned, nvmlDeviceGetPowerManagementLimit, ew_nvml_device, unsigned *) \
    X(unsigned, nvmlDeviceGetPowerManagementLimitConstraints, ew_nvml_device, unsigned *, \
      unsigned *) \
    X(unsigned, nvmlDeviceSetPowerManagementLimit, ew_nvml_device, unsigned)
/* clang-format on */

enum { EW_NVML_CONSTANTS(EW_LIBRARY_CONSTANT) EW_NVML_MOST_GPUS = 32 };

typedef struct ew_nvml_gpu {
    ew_nvml_device handle;
    char id[16], pci_address[24];
    char uuid[EW_NVML_DEVICE_UUID_V2_BUFFER_SIZE], name[EW_NVML_DEVICE_NAME_V2_BUFFER_SIZE];
    bool visible;
    const char *shared; /* NULL, or why it may not be this process's alone */
} ew_nvml_gpu;

typedef struct ew_nvml {
    struct {
        EW_NVML_FUNCTIONS(EW_LIBRARY_POINTER)
    } api;
    ew_nvml_gpu gpus[EW_NVML_MOST_GPUS];
    size_t count;
    bool started;
} ew_nvml;

/* Older drivers lack some functions, which then fail like any other call. */
#define EW_NVML_CALL(nvml, name, ...)                                                              \
    ((nvml)->api.name ? (nvml)->api.name(__VA_ARGS__) : (unsigned)EW_NVML_ERROR_FUNCTION_NOT_FOUND)

/* Takes a zeroed table. Fails with EW_BAD_INPUT where no driver is installed. */
ew_status ew_nvml_open(ew_nvml *nvml, ew_error *error);
void ew_nvml_close(ew_nvml *nvml);

/* Marks the GPUs that the value of CUDA_VISIBLE_DEVICES names; NULL names all. */
void ew_nvml_mark_visible(ew_nvml *nvml, const char *list, bool in_bus_order);

/* A failure's cause, and what to do. */
const char *ew_nvml_explain(unsigned result);

#endif
