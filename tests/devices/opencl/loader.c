/* A test double of libOpenCL.so.1 that invents platforms and devices. Work for any of them goes to
 * the first device of the real loader, if there is one.
 *
 *   EW_OPENCL_DOUBLE_PLATFORMS  "none" for error -1001, or platforms separated by ';' ("gpu").
 *
 * A platform is "empty", "broken", or devices separated by ','. A device is one of:
 *   gpu, cpu       usable, with no PCI address or UUID
 *   pci=N, uuid=N  a GPU that has this one id of the CUDA double's device N
 *   amd=N          a GPU that gives that device's bus as ROCm does
 *   busy           a GPU on which no context can be made
 *   inexact, old, small, offline, mute
 *                  unusable: for its division, version, groups, state, or failure to answer */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/backends/opencl/api.h"
#include "tests/devices/double.h"

enum { MOST = 8, GPU_TYPE = 4 };

/* A handle is an address in one of these, and its place there says which part of the text it is. */
static char platform_handles[MOST], device_handles[MOST * MOST];
static ew_opencl real;

__attribute__((constructor)) static void load_real_loader(void) {
    static const char *const names[] = {EW_OPENCL_FUNCTIONS(EW_LIBRARY_NAME) NULL};
    ew_library_load(REAL_LOADER, names, &real, NULL);
}

static ew_cl_device real_device(void) {
    ew_cl_platform platform;
    ew_cl_device device = NULL;
    if (real.clGetPlatformIDs && real.clGetPlatformIDs(1, &platform, NULL) == EW_CL_SUCCESS)
        real.clGetDeviceIDs(platform, EW_CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    return device;
}

/* Where a platform's text for a device starts; NULL past the last of either. */
static const char *text_of(long platform, long device) {
    const char *at = double_text("EW_OPENCL_DOUBLE_PLATFORMS", "gpu");
    for (; platform > 0 && at; platform--)
        at = strchr(at, ';') ? strchr(at, ';') + 1 : NULL;
    for (; device > 0 && at; device--)
        at = at[strcspn(at, ",;")] == ',' ? strchr(at, ',') + 1 : NULL;
    return at;
}

static const char *text_of_device(ew_cl_device device) {
    long place = (char *)device - device_handles;
    return text_of(place / MOST, place % MOST);
}

static bool is(const char *text, const char *word) {
    return text && strncmp(text, word, strlen(word)) == 0;
}

static int32_t get_platforms(uint32_t room, ew_cl_platform *platforms, uint32_t *count) {
    double_log("opencl list");
    *count = 0;
    if (is(text_of(0, 0), "none"))
        return EW_CL_PLATFORM_NOT_FOUND_KHR;
    for (; *count < MOST && text_of(*count, 0); ++*count)
        if (*count < room)
            platforms[*count] = (ew_cl_platform)&platform_handles[*count];
    return EW_CL_SUCCESS;
}

static int32_t get_devices(ew_cl_platform platform, uint64_t type, uint32_t room,
                           ew_cl_device *devices, uint32_t *count) {
    DOUBLE_REQUIRE(type == EW_CL_DEVICE_TYPE_ALL, "only a full listing is modelled");
    long place = (char *)platform - platform_handles;
    if (is(text_of(place, 0), "empty"))
        return EW_CL_DEVICE_NOT_FOUND;
    if (is(text_of(place, 0), "broken"))
        return EW_CL_OUT_OF_RESOURCES;
    for (*count = 0; *count < MOST && text_of(place, *count); ++*count)
        if (*count < room)
            devices[*count] = (ew_cl_device)&device_handles[place * MOST + *count];
    return EW_CL_SUCCESS;
}

static int32_t answer(const void *value, size_t size, size_t room, void *copy, size_t *needed) {
    if (copy && room < size)
        return EW_CL_INVALID_VALUE;
    if (copy)
        memcpy(copy, value, size);
    if (needed)
        *needed = size;
    return EW_CL_SUCCESS;
}

#define ANSWER(type, ...) answer(&(type){__VA_ARGS__}, sizeof(type), room, copy, needed)
#define ANSWER_TEXT(text) answer((text), strlen(text) + 1, room, copy, needed)

static int32_t describe_platform(ew_cl_platform platform, uint32_t question, size_t room,
                                 void *copy, size_t *needed) {
    char name[32];
    snprintf(name, sizeof name, "test double %td", (char *)platform - platform_handles);
    return question == EW_CL_PLATFORM_NAME ? ANSWER_TEXT(name) : EW_CL_INVALID_VALUE;
}

static int32_t identify(const char *text, uint32_t question, size_t room, void *copy,
                        size_t *needed) {
    bool pci = is(text, "pci="), uuid = is(text, "uuid="), amd = is(text, "amd=");
    int twin = pci || uuid || amd ? (int)strtol(strchr(text, '=') + 1, NULL, 10) : 0;
    unsigned char bytes[DOUBLE_UUID_SIZE];
    double_uuid(twin, bytes);
    if (question == EW_CL_DEVICE_EXTENSIONS && amd)
        return ANSWER_TEXT("cl_amd_device_attribute_query");
    if (question == EW_CL_DEVICE_TOPOLOGY_AMD && amd)
        return ANSWER(ew_cl_amd_topology, EW_CL_TOPOLOGY_IS_PCIE,
                      .bus = (uint8_t)(DOUBLE_FIRST_BUS + twin));
    if (question == EW_CL_DEVICE_EXTENSIONS)
        return ANSWER_TEXT(pci ? "cl_khr_pci_bus_info" : uuid ? "cl_khr_device_uuid" : "");
    if (question == EW_CL_DEVICE_PCI_BUS_INFO_KHR && pci)
        return ANSWER(ew_cl_pci_info, .bus = DOUBLE_FIRST_BUS + twin);
    if (question == EW_CL_DEVICE_UUID_KHR && uuid)
        return answer(bytes, sizeof bytes, room, copy, needed);
    return EW_CL_INVALID_VALUE;
}

static int32_t describe_device(ew_cl_device device, uint32_t question, size_t room, void *copy,
                               size_t *needed) {
    const char *text = text_of_device(device);
    if (is(text, "mute") && question != EW_CL_DEVICE_NAME)
        return EW_CL_OUT_OF_RESOURCES;
    switch (question) {
    case EW_CL_DEVICE_NAME:
        return ANSWER_TEXT("OpenCL test double");
    case EW_CL_DRIVER_VERSION:
        return ANSWER_TEXT("1.0");
    case EW_CL_DEVICE_VERSION:
        return ANSWER_TEXT(is(text, "old") ? "OpenCL 1.1 Mesa" : "OpenCL 1.2 ");
    case EW_CL_DEVICE_TYPE:
        return ANSWER(uint64_t, is(text, "cpu") ? EW_CL_DEVICE_TYPE_CPU : GPU_TYPE);
    case EW_CL_DEVICE_GLOBAL_MEM_SIZE:
        return ANSWER(uint64_t, 1 << 30);
    case EW_CL_DEVICE_SINGLE_FP_CONFIG:
        return ANSWER(uint64_t, is(text, "inexact") ? 0 : EW_CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    case EW_CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return ANSWER(size_t, is(text, "small") ? 64 : 256);
    case EW_CL_DEVICE_AVAILABLE:
        return ANSWER(uint32_t, !is(text, "offline"));
    case EW_CL_DEVICE_COMPILER_AVAILABLE:
    case EW_CL_DEVICE_ENDIAN_LITTLE:
        return ANSWER(uint32_t, EW_CL_TRUE);
    default:
        return identify(text, question, room, copy, needed);
    }
}

/* The other calls that name a device only swap it for the real one. */

static ew_cl_context create_context(const intptr_t *properties, uint32_t count,
                                    const ew_cl_device *devices,
                                    void (*notify)(const char *, const void *, size_t, void *),
                                    void *data, int32_t *result) {
    DOUBLE_REQUIRE(properties && *properties == EW_CL_CONTEXT_PLATFORM, "name the platform");
    ew_cl_device device = is(text_of_device(*devices), "busy") ? NULL : real_device();
    *result = EW_CL_DEVICE_NOT_AVAILABLE;
    return device ? real.clCreateContext(NULL, count, &device, notify, data, result) : NULL;
}

#define IGNORED __attribute__((unused))

static ew_cl_queue create_queue(ew_cl_context context, IGNORED ew_cl_device device, uint64_t flags,
                                int32_t *result) {
    return real.clCreateCommandQueue(context, real_device(), flags, result);
}

static ew_cl_program load_program(ew_cl_context context, uint32_t count,
                                  IGNORED const ew_cl_device *devices, const size_t *sizes,
                                  const unsigned char **binaries, int32_t *results,
                                  int32_t *result) {
    return real.clCreateProgramWithBinary(context, count, &(ew_cl_device){real_device()}, sizes,
                                          binaries, results, result);
}

static int32_t build_program(ew_cl_program program, uint32_t count,
                             IGNORED const ew_cl_device *devices, const char *options,
                             void (*notify)(ew_cl_program, void *), void *data) {
    DOUBLE_REQUIRE(strstr(options, "-cl-fp32-correctly-rounded-divide-sqrt"), "a GPU would round");
    return real.clBuildProgram(program, count, &(ew_cl_device){real_device()}, options, notify,
                               data);
}

static int32_t describe_build(ew_cl_program program, IGNORED ew_cl_device device, uint32_t question,
                              size_t room, void *copy, size_t *needed) {
    return real.clGetProgramBuildInfo(program, real_device(), question, room, copy, needed);
}

static const ew_opencl own = {.clGetPlatformIDs = get_platforms,
                              .clGetPlatformInfo = describe_platform,
                              .clGetDeviceIDs = get_devices,
                              .clGetDeviceInfo = describe_device,
                              .clCreateContext = create_context,
                              .clCreateCommandQueue = create_queue,
                              .clCreateProgramWithBinary = load_program,
                              .clBuildProgram = build_program,
                              .clGetProgramBuildInfo = describe_build};

/* Each name is an indirect function, so dlsym yields ours or the real one with no wrapper. Without
 * a real loader there is never a context, so the rest are not called. */
#define EXPORT_EITHER(result, name, ...)                                                           \
    __attribute__((used)) static __typeof__(real.name) choose_##name(void) {                       \
        return own.name ? own.name : real.name ? real.name : (__typeof__(real.name))abort;         \
    }                                                                                              \
    __attribute__((ifunc("choose_" #name))) DOUBLE_EXPORT(result, name, __VA_ARGS__)
EW_OPENCL_FUNCTIONS(EXPORT_EITHER)
