#include "energy/sensors/nvml_api.h"

#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

const char *ew_nvml_explain(unsigned result) {
    switch (result) {
    case EW_NVML_ERROR_NOT_SUPPORTED:
        return "this GPU does not support that";
    case EW_NVML_ERROR_NO_PERMISSION:
        return "no permission; run as root";
    case EW_NVML_ERROR_NOT_FOUND:
        return "the GPU is not there";
    case EW_NVML_ERROR_DRIVER_NOT_LOADED:
        return "the NVIDIA driver is not loaded";
    case EW_NVML_ERROR_FUNCTION_NOT_FOUND:
        return "the NVIDIA driver is too old; upgrade it";
    case EW_NVML_ERROR_GPU_IS_LOST:
        return "the GPU has fallen off the bus";
    case EW_NVML_ERROR_OPERATING_SYSTEM:
        return "the system or a cgroup blocks the GPU";
    case EW_NVML_ERROR_LIB_RM_VERSION_MISMATCH:
        return "NVML and the loaded driver differ in version; reboot";
    default:
        return "NVML failed; nvidia-smi may say why";
    }
}

static void describe(const ew_nvml *nvml, unsigned index, ew_nvml_gpu *gpu) {
    ew_nvml_pci pci = {0};
    snprintf(gpu->id, sizeof gpu->id, "nvml:%u", index);
    if (EW_NVML_CALL(nvml, nvmlDeviceGetName, gpu->handle, gpu->name, sizeof gpu->name))
        snprintf(gpu->name, sizeof gpu->name, "NVIDIA GPU");
    ew_make_printable(gpu->name);
    if (EW_NVML_CALL(nvml, nvmlDeviceGetUUID, gpu->handle, gpu->uuid, sizeof gpu->uuid))
        *gpu->uuid = '\0';
    if (EW_NVML_CALL(nvml, nvmlDeviceGetPciInfo_v3, gpu->handle, (ew_nvml_pci_pointer)&pci))
        pci = (ew_nvml_pci){0};
    snprintf(gpu->pci_address, sizeof gpu->pci_address, "%04x:%02x:%02x", pci.domain,
             pci.bus & 0xFF, pci.device & 0xFF);
    unsigned mode, pending;
    if (!EW_NVML_CALL(nvml, nvmlDeviceGetMigMode, gpu->handle, &mode, &pending) &&
        mode == EW_NVML_DEVICE_MIG_ENABLE)
        gpu->shared = "the whole GPU, which MIG divides into slices";
}

/* A prefix will do if only one GPU has it. */
static ew_nvml_gpu *find_by_uuid(ew_nvml *nvml, const char *prefix) {
    ew_nvml_gpu *found = NULL;
    for (ew_nvml_gpu *gpu = nvml->gpus; gpu < nvml->gpus + nvml->count; gpu++) {
        if (strncmp(gpu->uuid, prefix, strlen(prefix)) != 0)
            continue;
        if (found)
            return NULL;
        found = gpu;
    }
    return found;
}

/* A slice is MIG-UUID, or under older drivers MIG-GPU-UUID/INSTANCE/COMPUTE. */
static ew_nvml_gpu *find_parent(ew_nvml *nvml, char *slice) {
    if (strncmp(slice, "MIG-GPU-", strlen("MIG-GPU-")) == 0) {
        slice[strcspn(slice, "/")] = '\0';
        return find_by_uuid(nvml, slice + strlen("MIG-"));
    }
    ew_nvml_device handle, parent;
    char uuid[EW_NVML_DEVICE_UUID_V2_BUFFER_SIZE];
    if (EW_NVML_CALL(nvml, nvmlDeviceGetHandleByUUID, slice, &handle) ||
        EW_NVML_CALL(nvml, nvmlDeviceGetDeviceHandleFromMigDeviceHandle, handle, &parent) ||
        EW_NVML_CALL(nvml, nvmlDeviceGetUUID, parent, uuid, sizeof uuid))
        return NULL;
    return find_by_uuid(nvml, uuid);
}

static bool all_alike(const ew_nvml *nvml) {
    for (size_t i = 1; i < nvml->count; i++)
        if (strcmp(nvml->gpus[i].name, nvml->gpus[0].name) != 0)
            return false;
    return true;
}

/* CUDA numbers the fastest GPU first, and NVML goes by the bus, so only among equal GPUs do the
 * two agree. */
static bool mark_number(ew_nvml *nvml, const char *entry, bool in_bus_order) {
    char *end;
    unsigned long number = strtoul(entry, &end, 10);
    if (!isdigit((unsigned char)*entry) || *end || number >= nvml->count)
        return false;
    nvml->gpus[number].visible = true;
    for (size_t i = 0; !in_bus_order && !all_alike(nvml) && i < nvml->count; i++) {
        nvml->gpus[i].visible = true;
        nvml->gpus[i].shared = "CUDA_VISIBLE_DEVICES may mean another of these unlike GPUs; give "
                               "it UUIDs, or set CUDA_DEVICE_ORDER=PCI_BUS_ID";
    }
    return true;
}

static bool mark_entry(ew_nvml *nvml, char *entry, bool in_bus_order) {
    bool slice = strncmp(entry, "MIG-", strlen("MIG-")) == 0;
    if (!slice && strncmp(entry, "GPU-", strlen("GPU-")) != 0)
        return mark_number(nvml, entry, in_bus_order);
    ew_nvml_gpu *gpu = slice ? find_parent(nvml, entry) : find_by_uuid(nvml, entry);
    if (gpu) {
        gpu->visible = true;
        gpu->shared = slice ? "the whole GPU, of which this process has a MIG slice" : gpu->shared;
    }
    return gpu;
}

void ew_nvml_mark_visible(ew_nvml *nvml, const char *list, bool in_bus_order) {
    for (size_t i = 0; i < nvml->count; i++)
        nvml->gpus[i].visible = !list;
    /* As in CUDA, an entry that names nothing ends the list. */
    for (bool valid = true; list && valid;
         list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL) {
        char entry[128];
        list += strspn(list, " ");
        snprintf(entry, sizeof entry, "%.*s", (int)strcspn(list, ", "), list);
        valid = mark_entry(nvml, entry, in_bus_order);
    }
}

ew_status ew_nvml_open(ew_nvml *nvml, ew_error *error) {
    static const char *const names[] = {EW_NVML_FUNCTIONS(EW_LIBRARY_NAME) NULL};
    if (ew_library_load("libnvidia-ml.so.1", names, &nvml->api, NULL) == EW_BAD_INPUT)
        return EW_FAIL(error, EW_BAD_INPUT, "no NVIDIA driver is installed");
    /* Any threads that it starts must leave signals to the program's own. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    unsigned count = 0, result = EW_NVML_CALL(nvml, nvmlInit_v2, );
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    nvml->started = result == EW_NVML_SUCCESS;
    if (result || (result = EW_NVML_CALL(nvml, nvmlDeviceGetCount_v2, &count)))
        return EW_FAIL(error, EW_SYSTEM_ERROR, "%s", ew_nvml_explain(result));
    /* The count includes GPUs that a cgroup keeps from this process. */
    for (unsigned index = 0; index < count && nvml->count < EW_NVML_MOST_GPUS; index++) {
        ew_nvml_gpu *gpu = &nvml->gpus[nvml->count];
        if (EW_NVML_CALL(nvml, nvmlDeviceGetHandleByIndex_v2, index, &gpu->handle))
            continue;
        describe(nvml, index, gpu);
        nvml->count++;
    }
    const char *order = getenv("CUDA_DEVICE_ORDER");
    ew_nvml_mark_visible(nvml, getenv("CUDA_VISIBLE_DEVICES"),
                         order && strcmp(order, "PCI_BUS_ID") == 0);
    return EW_OK;
}

void ew_nvml_close(ew_nvml *nvml) {
    if (nvml->started)
        (void)EW_NVML_CALL(nvml, nvmlShutdown, );
    nvml->started = false;
}
