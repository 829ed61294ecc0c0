#include "runtime/backends/cuda/compiler.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"

enum { EXACT_OPTIONS = 5, TARGET_SIZE = 48 };

/* What gives the same bits as the CPU, and lets a user's plain C functions run on the device. */
static const char *const exact_options[EXACT_OPTIONS] = {"--fmad=false", "--prec-div=true",
                                                         "--prec-sqrt=true", "--ftz=false",
                                                         "--device-as-default-execution-space"};

static size_t write_target(const ew_cuda_compiler *compiler, char *text, size_t size) {
    return (size_t)snprintf(text, size, "--gpu-architecture=%s_%d",
                            compiler->gives_ptx ? "compute" : "sm", compiler->target);
}

void ew_cuda_compiler_options(const ew_cuda_compiler *compiler, char *text, size_t size) {
    size_t used = write_target(compiler, text, size);
    for (int i = 0; i < EXACT_OPTIONS && used < size; i++)
        used += (size_t)snprintf(text + used, size - used, " %s", exact_options[i]);
}

static unsigned run_compiler(const ew_cuda_compiler *compiler, ew_nvrtc_program program,
                             bool verbose) {
    char target[TARGET_SIZE];
    write_target(compiler, target, sizeof target);
    const char *options[EXACT_OPTIONS + 2] = {target};
    int count = 1;
    for (int i = 0; i < EXACT_OPTIONS; i++)
        options[count++] = exact_options[i];
    if (verbose)
        options[count++] = "--ptxas-options=-v";
    return compiler->api.nvrtcCompileProgram(program, count, options);
}

static unsigned take_binary(const ew_cuda_compiler *compiler, ew_nvrtc_program program,
                            ew_binary *binary) {
    const ew_nvrtc *api = &compiler->api;
    bool ptx = compiler->gives_ptx;
    /* The size of PTX counts the final zero, which the driver needs. */
    unsigned result = (ptx ? api->nvrtcGetPTXSize : api->nvrtcGetCUBINSize)(program, &binary->size);
    if (result != EW_NVRTC_SUCCESS)
        return result;
    binary->bytes = malloc(binary->size);
    if (!binary->bytes)
        return EW_NVRTC_ERROR_OUT_OF_MEMORY;
    return (ptx ? api->nvrtcGetPTX : api->nvrtcGetCUBIN)(program, (char *)binary->bytes);
}

static char *take_log(const ew_nvrtc *api, ew_nvrtc_program program) {
    size_t size = 0;
    if (api->nvrtcGetProgramLogSize(program, &size) != EW_NVRTC_SUCCESS)
        return NULL;
    char *log = calloc(size + 1, 1);
    if (log)
        api->nvrtcGetProgramLog(program, log);
    return log;
}

ew_status ew_cuda_compile(const ew_cuda_compiler *compiler, const char *source, ew_binary *binary,
                          char **report, ew_error *error) {
    const ew_nvrtc *api = &compiler->api;
    ew_nvrtc_program program;
    char *log = NULL;
    *binary = (ew_binary){0};
    unsigned result = api->nvrtcCreateProgram(&program, source, "evowatt.cu", 0, NULL, NULL);
    if (result == EW_NVRTC_SUCCESS) {
        result = run_compiler(compiler, program, report != NULL);
        if (result == EW_NVRTC_SUCCESS)
            result = take_binary(compiler, program, binary);
        log = take_log(api, program);
        api->nvrtcDestroyProgram(&program);
    }
    ew_status status = EW_OK;
    if (result != EW_NVRTC_SUCCESS) {
        free(binary->bytes);
        *binary = (ew_binary){0};
        status = result == EW_NVRTC_ERROR_OUT_OF_MEMORY ? EW_NO_MEMORY : EW_SYSTEM_ERROR;
        ew_error_format(error, "cannot compile the kernel: %s: %s",
                        api->nvrtcGetErrorString(result), log ? ew_make_printable(log) : "");
    }
    if (report)
        *report = log;
    else
        free(log);
    return status;
}
