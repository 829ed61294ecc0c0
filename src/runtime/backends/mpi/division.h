/* How the ranks of a node divide its processors and devices. These are pure functions. */
#ifndef EW_RUNTIME_BACKENDS_MPI_DIVISION_H
#define EW_RUNTIME_BACKENDS_MPI_DIVISION_H

#include "runtime/backends/mpi/launcher.h"
#include "runtime/device.h"

/* What a rank may use. */
typedef struct ew_rank_resources {
    char node[72];
    ew_cpu_mask mask;
    int32_t allowed; /* threads, for it and the ranks whose masks overlap its own */
    int32_t most;    /* threads, for it alone */
    int32_t asked;   /* threads, or 0 */

    uint32_t needs_device; /* the CPU is none of its workers */
    uint32_t device_count;
    uint64_t devices[EW_MOST_DEVICES]; /* equal for the same hardware */
} ew_rank_resources;

typedef struct ew_rank_share {
    int32_t first_on_node, ranks_on_node;
    uint32_t threads, first_thread;
    int32_t allotted; /* the threads whose idle joules it answers for; these add up to the node's */
    uint32_t skipped_devices;
} ew_rank_share;

/* Fills in all but `skipped_devices`. */
void ew_divide_threads(const ew_rank_resources *claims, int count, ew_rank_share *shares);
/* Each device goes to one of the ranks that see it, unless a rank would have no worker at all. */
void ew_divide_devices(const ew_rank_resources *claims, int count, ew_rank_share *shares);

#endif
