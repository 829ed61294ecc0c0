/* What we use of OpenCL 1.2. tests/devices checks these lists against Khronos's headers, which is
 * why the handles point to structures of the same tags. */
#ifndef EW_RUNTIME_BACKENDS_OPENCL_API_H
#define EW_RUNTIME_BACKENDS_OPENCL_API_H

#include <stdint.h>

#include "base/external/library.h"

typedef struct _cl_platform_id *ew_cl_platform;
typedef struct _cl_device_id *ew_cl_device;
typedef struct _cl_context *ew_cl_context;
typedef struct _cl_command_queue *ew_cl_queue;
typedef struct _cl_mem *ew_cl_memory;
typedef struct _cl_program *ew_cl_program;
typedef struct _cl_kernel *ew_cl_kernel;
typedef struct _cl_event *ew_cl_event;

typedef struct ew_cl_pci_info {
    uint32_t domain, bus, device, function;
} ew_cl_pci_info;

/* The answer to CL_DEVICE_TOPOLOGY_AMD, which Khronos's headers do not declare. */
typedef struct ew_cl_amd_topology {
    uint32_t type;
    uint8_t unused[17], bus, device, function;
} ew_cl_amd_topology;

enum { EW_CL_TOPOLOGY_IS_PCIE = 1 };

/* clang-format off */
#define EW_OPENCL_CONSTANTS(X) \
    X(CL_TRUE, 1) \
    X(CL_FALSE, 0) \
    X(CL_PLATFORM_NAME, 0x0902) \
    X(CL_DEVICE_TYPE, 0x1000) \
    X(CL_DEVICE_TYPE_CPU, 2) \
    X(CL_DEVICE_MAX_COMPUTE_UNITS, 0x1002) \
    X(CL_DEVICE_MAX_CLOCK_FREQUENCY, 0x100C) \
    X(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, 0x101D) \
    X(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, 0x101E) \
    X(CL_DEVICE_LOCAL_MEM_TYPE, 0x1022) \
    X(CL_DEVICE_LOCAL_MEM_SIZE, 0x1023) \
    X(CL_DEVICE_DOUBLE_FP_CONFIG, 0x1032) \
    X(CL_LOCAL, 1) \
    X(CL_FP_DENORM, 1) \
    X(CL_FP_FMA, 32) \
    X(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004) \
    X(CL_DEVICE_SINGLE_FP_CONFIG, 0x101B) \
    X(CL_DEVICE_GLOBAL_MEM_SIZE, 0x101F) \
    X(CL_DEVICE_ENDIAN_LITTLE, 0x1026) \
    X(CL_DEVICE_AVAILABLE, 0x1027) \
    X(CL_DEVICE_COMPILER_AVAILABLE, 0x1028) \
    X(CL_DEVICE_NAME, 0x102B) \
    X(CL_DRIVER_VERSION, 0x102D) \
    X(CL_DEVICE_VERSION, 0x102F) \
    X(CL_DEVICE_EXTENSIONS, 0x1030) \
    X(CL_DEVICE_UUID_KHR, 0x106A) \
    X(CL_DEVICE_TOPOLOGY_AMD, 0x4037) \
    X(CL_DEVICE_PCI_BUS_INFO_KHR, 0x410F) \
    X(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, 128) \
    X(CL_CONTEXT_PLATFORM, 0x1084) \
    X(CL_MEM_READ_WRITE, 1) \
    X(CL_MEM_ALLOC_HOST_PTR, 16) \
    X(CL_MAP_READ, 1) \
    X(CL_MAP_WRITE, 2) \
    X(CL_PROGRAM_BINARY_SIZES, 0x1165) \
    X(CL_PROGRAM_BINARIES, 0x1166) \
    X(CL_PROGRAM_BUILD_LOG, 0x1183) \
    X(CL_COMPLETE, 0) \
    X(CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11D3)

#define EW_CL_DEVICE_TYPE_ALL 0xFFFFFFFFU

#define EW_OPENCL_RESULTS(X) \
    X(CL_SUCCESS, 0) \
    X(CL_DEVICE_NOT_FOUND, -1) \
    X(CL_DEVICE_NOT_AVAILABLE, -2) \
    X(CL_COMPILER_NOT_AVAILABLE, -3) \
    X(CL_MEM_OBJECT_ALLOCATION_FAILURE, -4) \
    X(CL_OUT_OF_RESOURCES, -5) \
    X(CL_OUT_OF_HOST_MEMORY, -6) \
    X(CL_BUILD_PROGRAM_FAILURE, -11) \
    X(CL_MAP_FAILURE, -12) \
    X(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, -14) \
    X(CL_INVALID_VALUE, -30) \
    X(CL_INVALID_PLATFORM, -32) \
    X(CL_INVALID_DEVICE, -33) \
    X(CL_INVALID_CONTEXT, -34) \
    X(CL_INVALID_COMMAND_QUEUE, -36) \
    X(CL_INVALID_MEM_OBJECT, -38) \
    X(CL_INVALID_BINARY, -42) \
    X(CL_INVALID_BUILD_OPTIONS, -43) \
    X(CL_INVALID_PROGRAM_EXECUTABLE, -45) \
    X(CL_INVALID_KERNEL_NAME, -46) \
    X(CL_INVALID_KERNEL, -48) \
    X(CL_INVALID_KERNEL_ARGS, -52) \
    X(CL_INVALID_WORK_GROUP_SIZE, -54) \
    X(CL_INVALID_WORK_ITEM_SIZE, -55) \
    X(CL_INVALID_EVENT, -58) \
    X(CL_INVALID_OPERATION, -59) \
    X(CL_INVALID_BUFFER_SIZE, -61) \
    X(CL_INVALID_GLOBAL_WORK_SIZE, -63) \
    X(CL_PLATFORM_NOT_FOUND_KHR, -1001)

#define EW_OPENCL_FUNCTIONS(X) \
    X(int32_t, clGetPlatformIDs, uint32_t, ew_cl_platform *, uint32_t *) \
    X(int32_t, clGetPlatformInfo, ew_cl_platform, uint32_t, size_t, void *, size_t *) \
    X(int32_t, clGetDeviceIDs, ew_cl_platform, uint64_t, uint32_t, ew_cl_device *, uint32_t *) \
    X(int32_t, clGetDeviceInfo, ew_cl_device, uint32_t, size_t, void *, size_t *) \
    X(ew_cl_context, clCreateContext, const intptr_t *, uint32_t, const ew_cl_device *, \
      void (*)(const char *, const void *, size_t, void *), void *, int32_t *) \
    X(int32_t, clReleaseContext, ew_cl_context) \
    X(ew_cl_queue, clCreateCommandQueue, ew_cl_context, ew_cl_device, uint64_t, int32_t *) \
    X(int32_t, clReleaseCommandQueue, ew_cl_queue) \
    X(ew_cl_memory, clCreateBuffer, ew_cl_context, uint64_t, size_t, void *, int32_t *) \
    X(int32_t, clReleaseMemObject, ew_cl_memory) \
    X(ew_cl_program, clCreateProgramWithSource, ew_cl_context, uint32_t, const char **, \
      const size_t *, int32_t *) \
    X(ew_cl_program, clCreateProgramWithBinary, ew_cl_context, uint32_t, const ew_cl_device *, \
      const size_t *, const unsigned char **, int32_t *, int32_t *) \
    X(int32_t, clBuildProgram, ew_cl_program, uint32_t, const ew_cl_device *, const char *, \
      void (*)(ew_cl_program, void *), void *) \
    X(int32_t, clGetProgramInfo, ew_cl_program, uint32_t, size_t, void *, size_t *) \
    X(int32_t, clGetProgramBuildInfo, ew_cl_program, ew_cl_device, uint32_t, size_t, void *, \
      size_t *) \
    X(int32_t, clReleaseProgram, ew_cl_program) \
    X(ew_cl_kernel, clCreateKernel, ew_cl_program, const char *, int32_t *) \
    X(int32_t, clSetKernelArg, ew_cl_kernel, uint32_t, size_t, const void *) \
    X(int32_t, clReleaseKernel, ew_cl_kernel) \
    X(int32_t, clEnqueueWriteBuffer, ew_cl_queue, ew_cl_memory, uint32_t, size_t, size_t, \
      const void *, uint32_t, const ew_cl_event *, ew_cl_event *) \
    X(int32_t, clEnqueueReadBuffer, ew_cl_queue, ew_cl_memory, uint32_t, size_t, size_t, void *, \
      uint32_t, const ew_cl_event *, ew_cl_event *) \
    X(void *, clEnqueueMapBuffer, ew_cl_queue, ew_cl_memory, uint32_t, uint64_t, size_t, size_t, \
      uint32_t, const ew_cl_event *, ew_cl_event *, int32_t *) \
    X(int32_t, clEnqueueUnmapMemObject, ew_cl_queue, ew_cl_memory, void *, uint32_t, \
      const ew_cl_event *, ew_cl_event *) \
    X(int32_t, clEnqueueNDRangeKernel, ew_cl_queue, ew_cl_kernel, uint32_t, const size_t *, \
      const size_t *, const size_t *, uint32_t, const ew_cl_event *, ew_cl_event *) \
    X(int32_t, clFlush, ew_cl_queue) \
    X(int32_t, clFinish, ew_cl_queue) \
    X(int32_t, clWaitForEvents, uint32_t, const ew_cl_event *) \
    X(int32_t, clGetEventInfo, ew_cl_event, uint32_t, size_t, void *, size_t *) \
    X(int32_t, clReleaseEvent, ew_cl_event)
/* clang-format on */

enum { EW_OPENCL_CONSTANTS(EW_LIBRARY_CONSTANT) EW_OPENCL_RESULTS(EW_LIBRARY_CONSTANT) };

typedef struct ew_opencl {
    EW_OPENCL_FUNCTIONS(EW_LIBRARY_POINTER)
} ew_opencl;

ew_status ew_opencl_load(ew_opencl *api, ew_error *error);

/* Turns a result into a status, and a failure into "cannot <action>: <the error's name>". */
ew_status ew_opencl_check(int32_t result, const char *action, ew_error *error);

#endif
