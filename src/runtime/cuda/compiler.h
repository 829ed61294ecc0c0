/* NVRTC, CUDA's run-time compiler. tests/devices checks the lists against nvrtc.h.
 * An architecture is 10 * major + minor, such as 90. A version is 1000 * major + 10 * minor. */
#ifndef EW_RUNTIME_CUDA_COMPILER_H
#define EW_RUNTIME_CUDA_COMPILER_H

#include <stdbool.h>

#include "base/external/library.h"
#include "runtime/kernel_cache.h"

typedef struct _nvrtcProgram *ew_nvrtc_program;

/* clang-format off */
#define EW_NVRTC_CONSTANTS(X) \
    X(NVRTC_SUCCESS, 0) \
    X(NVRTC_ERROR_OUT_OF_MEMORY, 1)

#define EW_NVRTC_FUNCTIONS(X) \
    X(const char *, nvrtcGetErrorString, unsigned) \
    X(unsigned, nvrtcVersion, int *, int *) \
    X(unsigned, nvrtcGetNumSupportedArchs, int *) \
    X(unsigned, nvrtcGetSupportedArchs, int *) \
    X(unsigned, nvrtcCreateProgram, ew_nvrtc_program *, const char *, const char *, int, \
      const char *const *, const char *const *) \
    X(unsigned, nvrtcDestroyProgram, ew_nvrtc_program *) \
    X(unsigned, nvrtcCompileProgram, ew_nvrtc_program, int, const char *const *) \
    X(unsigned, nvrtcGetProgramLogSize, ew_nvrtc_program, size_t *) \
    X(unsigned, nvrtcGetProgramLog, ew_nvrtc_program, char *) \
    X(unsigned, nvrtcGetCUBINSize, ew_nvrtc_program, size_t *) \
    X(unsigned, nvrtcGetCUBIN, ew_nvrtc_program, char *) \
    X(unsigned, nvrtcGetPTXSize, ew_nvrtc_program, size_t *) \
    X(unsigned, nvrtcGetPTX, ew_nvrtc_program, char *)
/* clang-format on */

enum { EW_NVRTC_CONSTANTS(EW_LIBRARY_CONSTANT) };

typedef struct ew_nvrtc {
    EW_NVRTC_FUNCTIONS(EW_LIBRARY_POINTER)
} ew_nvrtc;

/* One NVRTC, aimed at one device. */
typedef struct ew_cuda_compiler {
    ew_nvrtc api;
    int version;
    int target;     /* an architecture */
    bool gives_ptx; /* the device is newer than the compiler, so its driver must finish the job */
} ew_cuda_compiler;

/* Finds the newest NVRTC whose code this driver can load on this device, and one that gives a cubin
 * before any that gives PTX. EVOWATT_NVRTC names the only file to try. */
ew_status ew_cuda_compiler_find(int driver_version, int architecture, ew_cuda_compiler *compiler,
                                ew_error *error);

/* The options, as one line. */
void ew_cuda_compiler_options(const ew_cuda_compiler *compiler, char *text, size_t size);

/* If `report` is not NULL, it gets the log with the assembler's figures for registers and spills,
 * which the caller frees. */
ew_status ew_cuda_compile(const ew_cuda_compiler *compiler, const char *source, ew_binary *binary,
                          char **report, ew_error *error);

#endif
