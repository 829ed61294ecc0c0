/* How a continuous search was mapped to its workers. A mapping changes time, never a result. */
#ifndef EVOWATT_MAPPING_H
#define EVOWATT_MAPPING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "evowatt/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A speed-up is over one CPU thread. An efficiency is the share of the worker's peak: for a device
 * its rate of multiply-adds, and for the CPU its threads. A figure is NaN where there is none. */
typedef struct ew_mapping {
    char name[32]; /* as ew_optimize_options.mapping takes it */
    char meaning[96];
    char obstacle[96]; /* why it is not feasible; else empty */
    double generations_a_launch;
    double predicted_speed_up, measured_speed_up;
    double predicted_efficiency, measured_efficiency;
    uint32_t trials;
    bool chosen;
    EW_RESERVED(4);
} ew_mapping;

typedef struct ew_worker_mappings {
    char id[24];            /* "host" for the ways to share a step among workers */
    char hardware[192];     /* the device's structure, in words */
    char obstacle[192];     /* why nothing runs there; else empty */
    uint32_t items;         /* islands or points in its usual launch, which the figures are for */
    double finding_seconds; /* spent on trials and on mappings that were not the best */
    size_t count;
    ew_mapping *mappings;
    EW_RESERVED(4);
} ew_worker_mappings;

/* One operation in a generation of the algorithm. */
typedef struct ew_mapped_operation {
    const char *name;
    const char *each;     /* it runs once for each "individual" or "island" */
    const char *exchange; /* the threads of one of these must then synchronise */
    double width;         /* items that threads can share */
    double flops;         /* for all of them */
} ew_mapped_operation;

typedef struct ew_mapping_report {
    const char *algorithm; /* "pso", "cso", "de", or NULL if workers only evaluate points */
    uint32_t islands, individuals, coordinates;
    size_t operation_count;
    ew_mapped_operation operations[12];
    double sequential_seconds; /* for each evaluation, measured on one CPU thread */
    size_t worker_count;
    ew_worker_mappings *workers;
    EW_RESERVED(8);
} ew_mapping_report;

EW_API void ew_mapping_report_free(ew_mapping_report *report);

#ifdef __cplusplus
}
#endif
#endif
