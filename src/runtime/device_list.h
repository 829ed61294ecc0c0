/* Reads the `devices` and `split` options. */
#ifndef EW_RUNTIME_DEVICE_LIST_H
#define EW_RUNTIME_DEVICE_LIST_H

#include "evowatt/runtime.h"
#include "runtime/policy.h"

typedef struct ew_device_list {
    bool automatic, cpu;
    ew_device_info devices[EW_MOST_DEVICES];
    size_t count;
    bool fixed;
    double shares[EW_MOST_WORKERS]; /* the CPU's, then the devices'; they sum to 1 */
} ew_device_list;

/* A device that is missing is an error, with the cause. */
ew_status ew_device_list_read(const ew_runtime_options *options, ew_device_list *list,
                              ew_error *error);

#endif
