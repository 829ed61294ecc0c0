/* What we use of the CUDA driver API. tests/devices checks these lists against cuda.h, which is why
 * the handles point to structures of the same tags. Where cuda.h renames a function to a later
 * version, the name here is that version's: the plain symbol is the old one. */
#ifndef EW_RUNTIME_BACKENDS_CUDA_API_H
#define EW_RUNTIME_BACKENDS_CUDA_API_H

#include "base/external/library.h"

typedef struct CUctx_st *ew_cu_context;
typedef struct CUmod_st *ew_cu_module;
typedef struct CUfunc_st *ew_cu_function;
typedef struct CUstream_st *ew_cu_stream;
typedef struct CUevent_st *ew_cu_event;
typedef struct CUuuid_st *ew_cu_uuid; /* 16 bytes */
typedef unsigned long long ew_cu_address;

/* clang-format off */
#define EW_CUDA_CONSTANTS(X) \
    X(CUDA_SUCCESS, 0) \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2) \
    X(CUDA_ERROR_STUB_LIBRARY, 34) \
    X(CUDA_ERROR_NO_DEVICE, 100) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 20) \
    X(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 33) \
    X(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 34) \
    X(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, 50) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
    X(CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 13) \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
    X(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 36) \
    X(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 37) \
    X(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38) \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 39) \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR, 81) \
    X(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO, 87) \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR, 106) \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
    X(CU_COMPUTEMODE_PROHIBITED, 2) \
    X(CU_STREAM_NON_BLOCKING, 1) \
    X(CU_EVENT_BLOCKING_SYNC, 1) \
    X(CU_EVENT_DISABLE_TIMING, 2)

#define EW_CUDA_FUNCTIONS(X) \
    X(unsigned, cuGetErrorName, unsigned, const char **) \
    X(unsigned, cuInit, unsigned) \
    X(unsigned, cuDriverGetVersion, int *) \
    X(unsigned, cuDeviceGetCount, int *) \
    X(unsigned, cuDeviceGet, int *, int) \
    X(unsigned, cuDeviceGetName, char *, int, int) \
    X(unsigned, cuDeviceGetUuid_v2, ew_cu_uuid, int) \
    X(unsigned, cuDeviceGetAttribute, int *, unsigned, int) \
    X(unsigned, cuDeviceTotalMem_v2, size_t *, int) \
    X(unsigned, cuDevicePrimaryCtxRetain, ew_cu_context *, int) \
    X(unsigned, cuDevicePrimaryCtxRelease_v2, int) \
    X(unsigned, cuCtxSetCurrent, ew_cu_context) \
    X(unsigned, cuModuleLoadData, ew_cu_module *, const void *) \
    X(unsigned, cuModuleGetFunction, ew_cu_function *, ew_cu_module, const char *) \
    X(unsigned, cuFuncSetAttribute, ew_cu_function, unsigned, int) \
    X(unsigned, cuModuleUnload, ew_cu_module) \
    X(unsigned, cuMemAlloc_v2, ew_cu_address *, size_t) \
    X(unsigned, cuMemFree_v2, ew_cu_address) \
    X(unsigned, cuMemAllocHost_v2, void **, size_t) \
    X(unsigned, cuMemFreeHost, void *) \
    X(unsigned, cuMemcpyHtoDAsync_v2, ew_cu_address, const void *, size_t, ew_cu_stream) \
    X(unsigned, cuMemcpyDtoHAsync_v2, void *, ew_cu_address, size_t, ew_cu_stream) \
    X(unsigned, cuStreamCreate, ew_cu_stream *, unsigned) \
    X(unsigned, cuStreamSynchronize, ew_cu_stream) \
    X(unsigned, cuStreamDestroy_v2, ew_cu_stream) \
    X(unsigned, cuEventCreate, ew_cu_event *, unsigned) \
    X(unsigned, cuEventRecord, ew_cu_event, ew_cu_stream) \
    X(unsigned, cuEventSynchronize, ew_cu_event) \
    X(unsigned, cuEventDestroy_v2, ew_cu_event) \
    X(unsigned, cuLaunchKernel, ew_cu_function, unsigned, unsigned, unsigned, unsigned, unsigned, \
      unsigned, unsigned, ew_cu_stream, void **, void **)
/* clang-format on */

enum { EW_CUDA_CONSTANTS(EW_LIBRARY_CONSTANT) };

typedef struct ew_cuda {
    EW_CUDA_FUNCTIONS(EW_LIBRARY_POINTER)
} ew_cuda;

/* Loads and initialises the driver. Its version is 1000 * major + 10 * minor, of CUDA. */
ew_status ew_cuda_load(ew_cuda *api, int *version, ew_error *error);

/* Turns a result into a status, and a failure into "cannot <action>: <the error's name>". */
ew_status ew_cuda_check(const ew_cuda *api, unsigned result, const char *action, ew_error *error);

#endif
