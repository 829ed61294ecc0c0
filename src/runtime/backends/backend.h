/* What discovery and the device back ends share. */
#ifndef EW_RUNTIME_BACKENDS_BACKEND_H
#define EW_RUNTIME_BACKENDS_BACKEND_H

#include "base/memory.h"
#include "runtime/device.h"

#define EW_KERNEL_NAME "ew_kernel"

extern const ew_device_type ew_cuda_type, ew_opencl_type;

/* An entry whose id is only its back end's name is no device, but a problem of that back end. */
struct ew_device_catalogue {
    size_t count;
    ew_device_info entries[2 * EW_MOST_DEVICES];
};

/* Both drop the entry if the device catalogue is full. */
void ew_device_catalogue_add_device(ew_device_catalogue *catalogue, const ew_device_info *info,
                                    int number);
void ew_device_catalogue_add_problem(ew_device_catalogue *catalogue, const ew_device_type *type,
                                     const char *format, ...) __attribute__((format(printf, 3, 4)));

/* Loads every driver. The preferred back end's entries come first. */
void ew_device_catalogue_fill(ew_device_catalogue *catalogue);

/* Whether `--devices auto` may use this entry. If not, `why_not` says why. */
bool ew_device_catalogue_suits_auto(const ew_device_catalogue *catalogue, size_t entry,
                                    ew_error *why_not);

/* Marks a device as unavailable. */
void ew_device_refuse(ew_device_info *info, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void ew_device_set_pci_address(ew_device_info *info, unsigned domain, unsigned bus, unsigned slot);

/* How a back end runs passes. Both calls return its driver's result, which is 0 for success. */
typedef struct ew_pass_runner {
    int (*enqueue)(void *device, int slot, const ew_pass *pass);
    int (*drain)(void *device); /* waits for every slot */
} ew_pass_runner;

/* Queues the launch's passes, or else its one grid, and times those that ask for it. */
int ew_run_passes(const ew_pass_runner *runner, void *device, int slot, const ew_launch *launch);

/* The new size of a buffer that must grow. Freeing one stalls the device, so small ones double,
 * but a large one must not fail for its slack. Never 0, which drivers refuse. */
static inline size_t ew_grown_size(size_t capacity, size_t needed) {
    return ew_max(ew_max(needed, sizeof(uint32_t)), ew_min(2 * capacity, (size_t)16 << 20));
}

#endif
