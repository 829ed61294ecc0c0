/* The double's memory and modules. driver.h lists the variables. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "tests/devices/cuda/driver.h"

enum { ALIGNMENT = 16 }; /* less than a real driver's, so that the guard page is near */

object *add_object(object_kind kind) {
    ew_cu_context context = current_context();
    object *made = malloc(sizeof *made);
    DOUBLE_REQUIRE(made, "out of memory");
    *made = (object){.kind = kind, .next = context->objects};
    return context->objects = made;
}

object *find_object(object_kind kind, const void *handle) {
    for (object *at = current_context()->objects; at; at = at->next)
        if (at->kind == kind && at == handle)
            return at;
    return NULL;
}

object *find_memory(object_kind kind, const void *start, size_t size) {
    for (object *at = current_context()->objects; at; at = at->next) {
        size_t offset = (uintptr_t)start - (uintptr_t)at->bytes;
        if (at->kind == kind && offset < at->size && size <= at->size - offset)
            return at;
    }
    return NULL;
}

unsigned remove_object(object *unused) {
    DOUBLE_REQUIRE(unused, "the handle is not live in this context");
    DOUBLE_REQUIRE(!unused->uses && !unused->steps, "queued work still needs it");
    ew_cu_context context = current_context();
    object **link = &context->objects;
    while (*link != unused)
        link = &(*link)->next;
    *link = unused->next;
    free(unused);
    return context->failure;
}

static size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static unsigned allocate(object_kind kind, size_t size, void **bytes) {
    if (current_context()->failure)
        return current_context()->failure;
    if (size == 0)
        return EW_CUDA_ERROR_INVALID_VALUE;
    size_t usable = ew_round_up(size, page_size());
    char *pages = mmap(NULL, usable + page_size(), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return EW_CUDA_ERROR_OUT_OF_MEMORY;
    memset(pages, 0xFF, usable);
    mprotect(pages + usable, page_size(), PROT_NONE);
    object *memory = add_object(kind);
    memory->size = size;
    *bytes = memory->bytes = pages + usable - ew_round_up(size, ALIGNMENT);
    return EW_CUDA_SUCCESS;
}

static unsigned release(object_kind kind, char *bytes) {
    object *memory = find_memory(kind, bytes, 1);
    DOUBLE_REQUIRE(memory && memory->bytes == bytes, "this is no live allocation");
    munmap(bytes - (uintptr_t)bytes % page_size(),
           ew_round_up(memory->size, page_size()) + page_size());
    if (kind == DEVICE_MEMORY)
        current_context()->allocated -= memory->size;
    return remove_object(memory);
}

unsigned cuMemAlloc_v2(ew_cu_address *address, size_t size) {
    ew_cu_context context = current_context();
    double_log("cuda allocate %d", context->device);
    size_t total;
    cuDeviceTotalMem_v2(&total, context->device);
    unsigned long failing = fault_point("memory", context->device);
    if ((failing && ++context->allocations >= failing) || context->allocated + size > total)
        return EW_CUDA_ERROR_OUT_OF_MEMORY;
    void *bytes = NULL;
    unsigned result = allocate(DEVICE_MEMORY, size, &bytes);
    if (result == EW_CUDA_SUCCESS) {
        *address = (uintptr_t)bytes;
        context->allocated += size;
    }
    return result;
}

unsigned cuMemFree_v2(ew_cu_address address) {
    return release(DEVICE_MEMORY, host_view(address));
}

unsigned cuMemAllocHost_v2(void **bytes, size_t size) {
    return allocate(PINNED_MEMORY, size, bytes);
}

unsigned cuMemFreeHost(void *bytes) {
    return release(PINNED_MEMORY, bytes);
}

/* An image is "cubin" or "ptx", NVRTC's version, the target and a library's path. */
static unsigned check_image(const char *image, const char **path) {
    bool ptx = strncmp(image, "ptx ", 4) == 0;
    if (!ptx && strncmp(image, "cubin ", 6) != 0)
        return EW_CUDA_ERROR_INVALID_IMAGE;
    char *rest;
    long version = strtol(strchr(image, ' '), &rest, 10), target = strtol(rest, &rest, 10);
    *path = rest + 1;
    if (ptx && version > driver_version())
        return EW_CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    if (version / 1000 > driver_version() / 1000)
        return EW_CUDA_ERROR_INVALID_IMAGE;
    if (target > device_architecture() || (!ptx && target / 10 != device_architecture() / 10))
        return EW_CUDA_ERROR_NO_BINARY_FOR_GPU;
    return EW_CUDA_SUCCESS;
}

unsigned cuModuleLoadData(ew_cu_module *module, const void *image) {
    ew_cu_context context = current_context();
    const char *path = NULL;
    unsigned result = context->failure ? context->failure : check_image(image, &path);
    if (result != EW_CUDA_SUCCESS)
        return result;
    void *library = fault_point("load", context->device) ? NULL : dlopen(path, RTLD_NOW);
    if (!library)
        return EW_CUDA_ERROR_INVALID_IMAGE;
    object *made = add_object(MODULE);
    made->library = library;
    made->most_shared = USUAL_SHARED;
    *module = (ew_cu_module)made;
    return EW_CUDA_SUCCESS;
}

unsigned cuModuleGetFunction(ew_cu_function *function, ew_cu_module module, const char *name) {
    object *found = find_object(MODULE, module);
    DOUBLE_REQUIRE(found, "the module is not live in this context");
    found->kernel = dlsym(found->library, name);
    *function = (ew_cu_function)found;
    return found->kernel ? EW_CUDA_SUCCESS : EW_CUDA_ERROR_NOT_FOUND;
}

unsigned cuFuncSetAttribute(ew_cu_function function, unsigned attribute, int value) {
    object *found = find_object(MODULE, function);
    DOUBLE_REQUIRE(found, "the function is not live in this context");
    if (attribute != EW_CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES || value > MOST_SHARED)
        return EW_CUDA_ERROR_INVALID_VALUE;
    found->most_shared = (unsigned)value;
    return EW_CUDA_SUCCESS;
}

unsigned cuModuleUnload(ew_cu_module module) {
    return remove_object(find_object(MODULE, module));
}

void run_kernel(const object *module, unsigned groups, unsigned lanes, void *const *arguments) {
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    void (*launch)(void *, unsigned, unsigned, void *const *) =
        dlsym(module->library, "shim_launch");
    pthread_mutex_lock(&one_at_a_time);
    launch(module->kernel, groups, lanes, arguments);
    pthread_mutex_unlock(&one_at_a_time);
}
