#include <stdlib.h>

#include "base/error.h"
#include "runtime/backends/kernel_cache.h"
#include "runtime/backends/opencl/opencl.h"

/* Without -w, some compilers print a count of warnings on the process's stderr. */
static const char OPTIONS[] = "-cl-std=CL1.2 -cl-fp32-correctly-rounded-divide-sqrt -w";

static ew_cl_kernel load_cached(const ew_opencl *api, ew_cl_context context, ew_cl_device device,
                                const ew_kernel_key *key) {
    ew_binary binary;
    if (!ew_kernel_cache_load(key, &binary))
        return NULL;
    const unsigned char *bytes = binary.bytes;
    ew_cl_program program =
        api->clCreateProgramWithBinary(context, 1, &device, &binary.size, &bytes, NULL, NULL);
    ew_cl_kernel kernel = NULL;
    if (program) {
        if (api->clBuildProgram(program, 1, &device, OPTIONS, NULL, NULL) == EW_CL_SUCCESS)
            kernel = api->clCreateKernel(program, EW_KERNEL_NAME, NULL);
        api->clReleaseProgram(program);
    }
    free(binary.bytes);
    return kernel;
}

static void store(const ew_opencl *api, ew_cl_program program, const ew_kernel_key *key) {
    ew_binary binary = {0};
    if (api->clGetProgramInfo(program, EW_CL_PROGRAM_BINARY_SIZES, sizeof binary.size, &binary.size,
                              NULL) != EW_CL_SUCCESS ||
        binary.size == 0)
        return;
    binary.bytes = calloc(binary.size, 1);
    if (binary.bytes && api->clGetProgramInfo(program, EW_CL_PROGRAM_BINARIES, sizeof binary.bytes,
                                              &binary.bytes, NULL) == EW_CL_SUCCESS)
        ew_kernel_cache_store(key, &binary);
    free(binary.bytes);
}

static ew_status compile(const ew_opencl *api, ew_cl_program program, ew_cl_device device,
                         ew_error *error) {
    ew_error cause;
    ew_status status =
        ew_opencl_check(api->clBuildProgram(program, 1, &device, OPTIONS, NULL, NULL),
                        "compile the kernel", &cause);
    if (status == EW_OK)
        return EW_OK;
    size_t size = 0;
    api->clGetProgramBuildInfo(program, device, EW_CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        api->clGetProgramBuildInfo(program, device, EW_CL_PROGRAM_BUILD_LOG, size, log, NULL);
    ew_error_format(error, "%s: %s", cause.message, log ? ew_make_printable(log) : "");
    free(log);
    return status;
}

ew_status ew_opencl_build(const ew_opencl *api, ew_cl_context context, const ew_device_info *info,
                          const char *source, ew_cl_kernel *kernel, ew_error *error) {
    const ew_kernel_key key = {source, OPTIONS, info->driver, info->name};
    *kernel = load_cached(api, context, info->handle, &key);
    if (*kernel)
        return EW_OK;
    int32_t result;
    ew_cl_program program = api->clCreateProgramWithSource(context, 1, &source, NULL, &result);
    EW_TRY(ew_opencl_check(result, "create a program", error));
    ew_status status = compile(api, program, info->handle, error);
    if (status == EW_OK) {
        *kernel = api->clCreateKernel(program, EW_KERNEL_NAME, &result);
        status = ew_opencl_check(result, "find the kernel", error);
    }
    if (status == EW_OK)
        store(api, program, &key);
    api->clReleaseProgram(program);
    return status;
}
