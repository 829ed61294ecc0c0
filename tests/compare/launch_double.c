/* A double of the few calls of libcuda.so.1 that a launch and its witness need. */
#include <stdio.h>
#include <string.h>

#include "evowatt/status.h"

/* Succeeds only if the arguments that are passed on the stack arrive too. */
static int launch(void *kernel, int a, int b, int c, int d, int e, int f, int shared, void *stream,
                  void **parameters, void **extra) {
    return !kernel || a + b + c + d + e + f + shared != 28 || stream || !parameters || extra;
}

static int look_up(const char *name, void **function) {
    *function = strcmp(name, "cuLaunchKernel") == 0     ? (void *)launch
                : strcmp(name, "cuGetProcAddress") == 0 ? (void *)look_up
                                                        : NULL;
    return 0;
}

EW_API int cuGetProcAddress_v2(const char *name, void **function) {
    return look_up(name, function);
}

EW_API int cuCtxGetDevice(int *device) {
    *device = 1;
    return 0;
}

EW_API int cuDeviceGetName(char *name, int size, int device) {
    return snprintf(name, (size_t)size, "test double %d", device) < 0;
}
