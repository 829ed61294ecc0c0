#include "runtime/backends/cuda/api.h"

#include "base/error.h"

ew_status ew_cuda_load(ew_cuda *api, int *version, ew_error *error) {
    static const char *const names[] = {EW_CUDA_FUNCTIONS(EW_LIBRARY_NAME) NULL};
    ew_error cause;
    ew_status status = ew_library_load("libcuda.so.1", names, api, &cause);
    if (status == EW_BAD_INPUT)
        return EW_FAIL(error, status, "no NVIDIA driver is installed (%s)", cause.message);
    if (status != EW_OK)
        return EW_FAIL(error, status, "%s; install NVIDIA driver 470 or later", cause.message);
    unsigned result = api->cuInit(0);
    if (result == EW_CUDA_ERROR_NO_DEVICE)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the NVIDIA driver finds no device (CUDA_ERROR_NO_DEVICE); "
                       "CUDA_VISIBLE_DEVICES may hide them");
    if (result == EW_CUDA_ERROR_STUB_LIBRARY)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "libcuda.so.1 is the toolkit's stub (CUDA_ERROR_STUB_LIBRARY); take its "
                       "folder off LD_LIBRARY_PATH");
    EW_TRY(ew_cuda_check(api, result, "start the NVIDIA driver", error));
    return ew_cuda_check(api, api->cuDriverGetVersion(version), "read the driver's version", error);
}

ew_status ew_cuda_check(const ew_cuda *api, unsigned result, const char *action, ew_error *error) {
    if (result == EW_CUDA_SUCCESS)
        return EW_OK;
    const char *name = NULL;
    if (api->cuGetErrorName(result, &name) != EW_CUDA_SUCCESS || !name)
        name = "CUDA error";
    if (result == EW_CUDA_ERROR_OUT_OF_MEMORY)
        return EW_FAIL(error, EW_NO_MEMORY, "out of memory: cannot %s: %s (%u)", action, name,
                       result);
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot %s: %s (%u)", action, name, result);
}
