/* Where a program really ran, from what plugins/witness saw inside it. */
#ifndef EW_TOOLS_COMPARE_PLACE_H
#define EW_TOOLS_COMPARE_PLACE_H

#include <limits.h>

#include "base/strings/string_set.h"
#include "evowatt/status.h"

/* Where kernels ran on several, the latest of these wins. */
typedef enum ew_run_place_kind {
    EW_RAN_ON_UNKNOWN,
    EW_RAN_ON_CPU,
    EW_RAN_ON_ACCELERATOR,
    EW_RAN_ON_GPU
} ew_run_place_kind;

typedef struct ew_run_place {
    ew_run_place_kind kind;
    char devices[256];  /* that accepted a kernel; may be empty */
    char evidence[512]; /* a phrase */
} ew_run_place;

typedef struct ew_witness {
    char audit[2 * PATH_MAX], log[PATH_MAX + 32]; /* each as NAME=VALUE */
} ew_witness;

/* Writes the library and an empty log into the folder. */
ew_status ew_witness_install(const char *folder, ew_witness *made, ew_error *error);
/* Adds the programs and libraries that were loaded to `files`. */
ew_run_place ew_witness_read(const ew_witness *witness, ew_string_set *files);

/* "unknown", "cpu", "accelerator" or "gpu". */
const char *ew_run_place_name(ew_run_place_kind kind);

#endif
