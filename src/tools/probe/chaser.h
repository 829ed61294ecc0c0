/* All that the inference knows of a device: how long a chain of dependent loads takes. The CPU,
 * the GPUs and the tests' simulated caches each stand behind this. */
#ifndef EW_TOOLS_PROBE_CHASER_H
#define EW_TOOLS_PROBE_CHASER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { EW_LINK = 8 /* bytes that each stop of a walk takes */ };

/* A cycle through distinct offsets in the chaser's array, each a multiple of EW_LINK. */
typedef struct ew_walk {
    uint32_t *offsets;
    size_t count;
} ew_walk;

typedef struct ew_chaser {
    void *state;
    size_t bytes;    /* of the array: whole mebibytes */
    unsigned rounds; /* trials of a short walk that it takes to meet one without noise */
    double patience; /* seconds after which an experiment makes do with fewer */
    /* Nanoseconds of a load once the walk has settled; INFINITY after a failure. */
    double (*mean)(void *state, ew_walk walk);
    /* Goes round once, empties the first cache, and then times each of `loads` loads from the
     * walk's start, the timer's own cost included. The times last until the next call, and are NULL
     * after a failure. The call is NULL where no timer is fine enough. */
    const float *(*trace)(void *state, ew_walk walk, size_t loads);
} ew_chaser;

#endif
