/* launcher LIBRARY launch|fail|idle: reaches cuLaunchKernel as the CUDA run time does. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

typedef int look_up(const char *, void **);
typedef int launch(void *, int, int, int, int, int, int, int, void *, void **, void **);

int main(int count, char **arguments) {
    void *library = count == 3 ? dlopen(arguments[1], RTLD_NOW) : NULL, *function = NULL;
    look_up *first = library ? (look_up *)dlsym(library, "cuGetProcAddress_v2") : NULL;
    if (!first || first("cuGetProcAddress", &function) ||
        ((look_up *)function)("cuLaunchKernel", &function))
        return 1;
    void *kernel = strcmp(arguments[2], "launch") == 0 ? library : NULL;
    if (strcmp(arguments[2], "idle") != 0 &&
        ((launch *)function)(kernel, 1, 2, 3, 4, 5, 6, 7, NULL, &kernel, NULL) != !kernel)
        return 1;
    puts("42");
    return 0;
}
