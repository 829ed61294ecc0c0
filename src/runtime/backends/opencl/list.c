/* Finds the devices of all platforms, and checks that each can give the same bits as the CPU. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "energy/sensors/sysfs.h"
#include "runtime/backends/opencl/opencl.h"

enum { MOST_PLATFORMS = 16, RESERVED_SHARED = 256 /* bytes that a driver may want itself */ };

/* The caller frees it. NULL on failure. */
static char *ask_text(const ew_opencl *api, ew_cl_device device, uint32_t question) {
    size_t size = 0;
    if (api->clGetDeviceInfo(device, question, 0, NULL, &size) != EW_CL_SUCCESS)
        return NULL;
    char *text = calloc(size + 1, 1);
    if (text && api->clGetDeviceInfo(device, question, size, text, NULL) != EW_CL_SUCCESS) {
        free(text);
        return NULL;
    }
    return text;
}

static bool ask(const ew_opencl *api, ew_cl_device device, uint32_t question, void *answer,
                size_t size) {
    return api->clGetDeviceInfo(device, question, size, answer, NULL) == EW_CL_SUCCESS;
}

static void read_names(const ew_opencl *api, const char *platform, ew_device_info *info) {
    char *name = ask_text(api, info->handle, EW_CL_DEVICE_NAME);
    char *driver = ask_text(api, info->handle, EW_CL_DRIVER_VERSION);
    snprintf(info->name, sizeof info->name, "%s", name ? name : "unnamed");
    snprintf(info->driver, sizeof info->driver, "%.90s %s", platform, driver ? driver : "");
    free(name);
    free(driver);
}

/* ROCm omits the PCI domain, so the address counts only if one domain has such a device. */
static void read_amd_address(const ew_opencl *api, ew_device_info *info) {
    ew_cl_amd_topology place;
    if (!ask(api, info->handle, EW_CL_DEVICE_TOPOLOGY_AMD, &place, sizeof place) ||
        place.type != EW_CL_TOPOLOGY_IS_PCIE)
        return;
    char name[64], pattern[PATH_MAX];
    snprintf(name, sizeof name, "bus/pci/drivers/amdgpu/*:%02x:%02x.%x", place.bus, place.device,
             place.function);
    glob_t matches = {0};
    if (glob(ew_sysfs_path(pattern, name), 0, NULL, &matches) == 0 && matches.gl_pathc == 1)
        ew_device_set_pci_address(info,
                                  (unsigned)strtoul(strrchr(*matches.gl_pathv, '/') + 1, NULL, 16),
                                  place.bus, place.device);
    globfree(&matches);
}

static void read_identity(const ew_opencl *api, ew_device_info *info) {
    char *extensions = ask_text(api, info->handle, EW_CL_DEVICE_EXTENSIONS);
    if (!extensions)
        return;
    ew_cl_pci_info pci;
    if (strstr(extensions, "cl_khr_pci_bus_info") &&
        ask(api, info->handle, EW_CL_DEVICE_PCI_BUS_INFO_KHR, &pci, sizeof pci))
        ew_device_set_pci_address(info, pci.domain, pci.bus, pci.device);
    else if (strstr(extensions, "cl_amd_device_attribute_query"))
        read_amd_address(api, info);
    if (strstr(extensions, "cl_khr_device_uuid") &&
        !ask(api, info->handle, EW_CL_DEVICE_UUID_KHR, info->uuid, sizeof info->uuid))
        memset(info->uuid, 0, sizeof info->uuid);
    free(extensions);
}

static bool is_too_old(const ew_opencl *api, ew_cl_device device) {
    char *version = ask_text(api, device, EW_CL_DEVICE_VERSION);
    bool old = !version || strverscmp(version, "OpenCL 1.2") < 0;
    free(version);
    return old;
}

static void read_abilities(const ew_opencl *api, ew_device_info *info) {
    ew_cl_device device = info->handle;
    uint64_t kind = 0, floats = 0;
    uint32_t available = 0, compiler = 0, little_endian = 0;
    size_t group_size = 0;
    bool answered =
        ask(api, device, EW_CL_DEVICE_TYPE, &kind, sizeof kind) &&
        ask(api, device, EW_CL_DEVICE_GLOBAL_MEM_SIZE, &info->memory, sizeof info->memory) &&
        ask(api, device, EW_CL_DEVICE_SINGLE_FP_CONFIG, &floats, sizeof floats) &&
        ask(api, device, EW_CL_DEVICE_AVAILABLE, &available, sizeof available) &&
        ask(api, device, EW_CL_DEVICE_COMPILER_AVAILABLE, &compiler, sizeof compiler) &&
        ask(api, device, EW_CL_DEVICE_ENDIAN_LITTLE, &little_endian, sizeof little_endian) &&
        ask(api, device, EW_CL_DEVICE_MAX_WORK_GROUP_SIZE, &group_size, sizeof group_size);
    info->is_cpu = kind & EW_CL_DEVICE_TYPE_CPU;
    /* This simulator uses the host's arithmetic, which rounds correctly, but does not claim so. */
    if (strcmp(info->name, "Oclgrind Simulator") == 0)
        floats |= EW_CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    if (!answered)
        ew_device_refuse(info, "its driver fails to describe it");
    else if (!available)
        ew_device_refuse(info, "its driver reports it as not available");
    else if (is_too_old(api, device))
        ew_device_refuse(info, "it lacks OpenCL 1.2");
    else if (!compiler)
        ew_device_refuse(info, "its driver has no compiler");
    else if (!little_endian)
        ew_device_refuse(info, "it is big-endian");
    else if (!(floats & EW_CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT))
        ew_device_refuse(info, "it lacks correctly rounded division and square roots, so its "
                               "results would differ from the CPU's");
    else if (group_size < EW_MOST_GROUP_SIZE)
        ew_device_refuse(info, "its work groups hold %zu items, and %d are needed", group_size,
                         EW_MOST_GROUP_SIZE);
}

/* A question that goes unanswered leaves its 0, which means unknown or absent. */
static void read_traits(const ew_opencl *api, ew_device_info *info) {
    const uint64_t exact = EW_CL_FP_DENORM | EW_CL_FP_FMA;
    uint32_t units = 0, megahertz = 0, shared_kind = 0, line = 0;
    uint64_t floats = 0, doubles = 0, shared = 0, cache = 0;
    ask(api, info->handle, EW_CL_DEVICE_MAX_COMPUTE_UNITS, &units, sizeof units);
    ask(api, info->handle, EW_CL_DEVICE_MAX_CLOCK_FREQUENCY, &megahertz, sizeof megahertz);
    ask(api, info->handle, EW_CL_DEVICE_LOCAL_MEM_TYPE, &shared_kind, sizeof shared_kind);
    ask(api, info->handle, EW_CL_DEVICE_LOCAL_MEM_SIZE, &shared, sizeof shared);
    ask(api, info->handle, EW_CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, &cache, sizeof cache);
    ask(api, info->handle, EW_CL_DEVICE_SINGLE_FP_CONFIG, &floats, sizeof floats);
    ask(api, info->handle, EW_CL_DEVICE_DOUBLE_FP_CONFIG, &doubles, sizeof doubles);
    ask(api, info->handle, EW_CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, &line, sizeof line);
    info->claims = (ew_device_claims){1e6 * megahertz, (double)cache, .line_bytes = line};
    ew_device_traits *traits = &info->traits;
    *traits = ew_usual_traits(info->is_cpu, units, 1e6 * megahertz);
    traits->doubles = (doubles & exact) == exact;
    traits->denormals = floats & EW_CL_FP_DENORM;
    if (shared_kind == EW_CL_LOCAL && shared > RESERVED_SHARED) {
        traits->unit_shared = (double)shared;
        traits->group_shared = (double)(shared - RESERVED_SHARED);
    }
    if (cache)
        traits->cache_bytes = (double)cache;
}

static void list_platform(const ew_opencl *api, ew_cl_platform platform, int *next_number,
                          ew_device_catalogue *catalogue) {
    char name[256] = "";
    if (api->clGetPlatformInfo(platform, EW_CL_PLATFORM_NAME, sizeof name - 1, name, NULL))
        snprintf(name, sizeof name, "unnamed");
    ew_cl_device devices[EW_MOST_DEVICES];
    uint32_t count = 0;
    ew_error cause;
    int32_t result =
        api->clGetDeviceIDs(platform, EW_CL_DEVICE_TYPE_ALL, EW_MOST_DEVICES, devices, &count);
    if (result == EW_CL_DEVICE_NOT_FOUND || (result == EW_CL_SUCCESS && count == 0)) {
        ew_device_catalogue_add_problem(catalogue, &ew_opencl_type,
                                        "the platform '%s' has no device", name);
        return;
    }
    if (ew_opencl_check(result, "list its devices", &cause) != EW_OK) {
        ew_device_catalogue_add_problem(catalogue, &ew_opencl_type,
                                        "the platform '%s' is broken: %s", name, cause.message);
        return;
    }
    for (size_t i = 0; i < ew_min(count, EW_MOST_DEVICES); i++) {
        ew_device_info info = {.type = &ew_opencl_type, .platform = platform, .handle = devices[i]};
        read_names(api, name, &info);
        read_identity(api, &info);
        read_abilities(api, &info);
        read_traits(api, &info);
        ew_device_catalogue_add_device(catalogue, &info, (*next_number)++);
    }
}

void ew_opencl_list(ew_device_catalogue *catalogue) {
    ew_opencl api;
    ew_error cause;
    if (ew_opencl_load(&api, &cause) != EW_OK) {
        ew_device_catalogue_add_problem(catalogue, &ew_opencl_type,
                                        "no usable OpenCL loader is installed (%s)", cause.message);
        return;
    }
    ew_cl_platform platforms[MOST_PLATFORMS];
    uint32_t count = 0;
    int32_t result = api.clGetPlatformIDs(MOST_PLATFORMS, platforms, &count);
    if (result == EW_CL_PLATFORM_NOT_FOUND_KHR || (result == EW_CL_SUCCESS && count == 0)) {
        ew_device_catalogue_add_problem(
            catalogue, &ew_opencl_type,
            "no OpenCL driver is installed (the loader finds no platform)");
        return;
    }
    if (ew_opencl_check(result, "list the OpenCL platforms", &cause) != EW_OK) {
        ew_device_catalogue_add_problem(catalogue, &ew_opencl_type, "%s", cause.message);
        return;
    }
    int next_number = 0;
    for (size_t i = 0; i < ew_min(count, MOST_PLATFORMS); i++)
        list_platform(&api, platforms[i], &next_number, catalogue);
}
