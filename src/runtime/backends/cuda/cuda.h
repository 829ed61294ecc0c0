/* How the parts of the CUDA back end call each other. */
#ifndef EW_RUNTIME_BACKENDS_CUDA_CUDA_H
#define EW_RUNTIME_BACKENDS_CUDA_CUDA_H

#include "runtime/backends/backend.h"
#include "runtime/backends/cuda/api.h"
#include "runtime/backends/cuda/compiler.h"

void ew_cuda_list(ew_device_catalogue *catalogue);

/* Compiles the source, or takes it from the cache, and loads it into the current context. */
ew_status ew_cuda_build(const ew_cuda *api, const ew_cuda_compiler *compiler,
                        const ew_device_info *info, const char *source, ew_cu_module *module,
                        ew_error *error);

#endif
