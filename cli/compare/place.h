/* Where a program really ran, from what plugins/witness saw inside it. */
#ifndef EW_CLI_COMPARE_PLACE_H
#define EW_CLI_COMPARE_PLACE_H

#include <limits.h>

#include "base/string_set.h"
#include "evowatt/status.h"

/* Where kernels ran on several, the latest of these wins. */
typedef enum place_kind { PLACE_UNKNOWN, PLACE_CPU, PLACE_ACCELERATOR, PLACE_GPU } place_kind;

typedef struct place {
    place_kind kind;
    char devices[256];  /* that accepted a kernel; may be empty */
    char evidence[512]; /* a phrase */
} place;

typedef struct witness {
    char audit[2 * PATH_MAX], log[PATH_MAX + 32]; /* each as NAME=VALUE */
} witness;

/* Writes the library and an empty log into the folder. */
ew_status summon_witness(const char *folder, witness *made, ew_error *error);
/* Adds the programs and libraries that were loaded to `files`. */
place hear_witness(const witness *summoned, ew_string_set *files);

/* "unknown", "cpu", "accelerator" or "gpu". */
const char *place_name(place_kind kind);

#endif
