/* How the parts of the OpenCL back end call each other. */
#ifndef EW_RUNTIME_BACKENDS_OPENCL_OPENCL_H
#define EW_RUNTIME_BACKENDS_OPENCL_OPENCL_H

#include "runtime/backends/backend.h"
#include "runtime/backends/opencl/api.h"

void ew_opencl_list(ew_device_catalogue *catalogue);

/* Builds the source, or takes it from the cache. The kernel keeps its program alive. */
ew_status ew_opencl_build(const ew_opencl *api, ew_cl_context context, const ew_device_info *info,
                          const char *source, ew_cl_kernel *kernel, ew_error *error);

#endif
