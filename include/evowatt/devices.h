/* What this machine offers as workers, and why anything is unavailable. */
#ifndef EVOWATT_DEVICES_H
#define EVOWATT_DEVICES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "evowatt/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A device, or else a problem of a whole driver: then the id is "cuda" or "opencl", and there is no
 * name. A text that does not apply is NULL. */
typedef struct ew_device_report {
    const char *id; /* such as "cpu" or "cuda:0" */
    const char *name;
    const char *driver;
    const char *isa;    /* the CPU's fastest instruction set */
    int threads;        /* that this process may use on the CPU; 0 for other devices */
    uint64_t memory;    /* bytes; for the CPU, those that this process may use */
    bool usable;        /* ew_runtime_options.devices may name it */
    bool automatic;     /* "auto" uses it, for a job that is long enough */
    const char *reason; /* why it is not usable, or else why it is not automatic */
    EW_RESERVED(4);
} ew_device_report;

typedef struct ew_inventory ew_inventory;

/* Loads every installed driver. A missing or broken one is listed with its reason, and the call
 * still succeeds. Neither CUDA nor PoCL survives fork: a child forked after this call can use only
 * the CPU. */
EW_API ew_status ew_inventory_new(ew_inventory **inventory, ew_error *error);
EW_API void ew_inventory_free(ew_inventory *inventory);

EW_API size_t ew_inventory_count(const ew_inventory *inventory);
/* The CPU is first. The report's strings live as long as the inventory. */
EW_API ew_device_report ew_inventory_report(const ew_inventory *inventory, size_t entry);

#ifdef __cplusplus
}
#endif
#endif
