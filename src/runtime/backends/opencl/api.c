#include "runtime/backends/opencl/api.h"

#include "base/error.h"

ew_status ew_opencl_load(ew_opencl *api, ew_error *error) {
    static const char *const names[] = {EW_OPENCL_FUNCTIONS(EW_LIBRARY_NAME) NULL};
    return ew_library_load("libOpenCL.so.1", names, api, error);
}

static const char *result_name(int32_t result) {
#define NAME_CASE(name, value)                                                                     \
    case (value):                                                                                  \
        return #name;
    switch (result) {
        EW_OPENCL_RESULTS(NAME_CASE)
    default:
        return "OpenCL error";
    }
}

ew_status ew_opencl_check(int32_t result, const char *action, ew_error *error) {
    if (result == EW_CL_SUCCESS)
        return EW_OK;
    /* Drivers allocate at a buffer's first use, so any call may be the one to lack memory. */
    if (result == EW_CL_MEM_OBJECT_ALLOCATION_FAILURE || result == EW_CL_OUT_OF_HOST_MEMORY ||
        result == EW_CL_INVALID_BUFFER_SIZE)
        return EW_FAIL(error, EW_NO_MEMORY, "out of memory: cannot %s: %s (%d)", action,
                       result_name(result), result);
    return EW_FAIL(error, EW_SYSTEM_ERROR, "cannot %s: %s (%d)", action, result_name(result),
                   result);
}
