#include <stdlib.h>

#include "base/error.h"
#include "runtime/backends/cuda/cuda.h"

static ew_status load(const ew_cuda *api, const ew_binary *binary, ew_cu_module *module,
                      ew_error *error) {
    unsigned result = api->cuModuleLoadData(module, binary->bytes);
    if (result != EW_CUDA_SUCCESS)
        *module = NULL;
    return ew_cuda_check(api, result, "load the compiled kernel", error);
}

ew_status ew_cuda_build(const ew_cuda *api, const ew_cuda_compiler *compiler,
                        const ew_device_info *info, const char *source, ew_cu_module *module,
                        ew_error *error) {
    char options[256];
    ew_cuda_compiler_options(compiler, options, sizeof options);
    const ew_kernel_key key = {source, options, info->driver, info->name};
    ew_binary binary;
    bool loaded = ew_kernel_cache_load(&key, &binary) && load(api, &binary, module, NULL) == EW_OK;
    free(binary.bytes);
    if (loaded)
        return EW_OK;
    EW_TRY(ew_cuda_compile(compiler, source, &binary, NULL, error));
    ew_status status = load(api, &binary, module, error);
    if (status == EW_OK)
        ew_kernel_cache_store(&key, &binary);
    free(binary.bytes);
    return status;
}
