/* What the host tells probe.cl about one pass. The scratch buffer is the array, and the input holds
 * a walk's offsets in bytes. A stop of the walk holds the next one's index in words. */
#ifndef EW_KERNELS_PROBE_ORDER_H
#define EW_KERNELS_PROBE_ORDER_H

#include "kernels/portable.h"

enum {
    EW_DESCRIBE, /* gives the three words below */
    EW_SPIN,     /* until the cycle counter has advanced by `loads` */
    EW_LINK_UP,  /* each thread writes a stop */
    EW_HURRY,    /* `lanes` threads read all stops, in order */
    EW_CHASE,    /* one thread follows the walk from `start`, and gives where it ends */
    EW_TRACE,    /* the same, and then gives each load's cycles */
    EW_READ,     /* each thread reads `loads` quads, from an array of `mask` + 1 */
    EW_SINGLE_FMA,
    EW_DOUBLE_FMA,
    EW_BANKS /* a warp reads words of shared memory that lie `lane_step` apart */
};

/* The two widths are a thread's operations in each of `loads` rounds; 0 without that precision. */
enum { EW_HAS_COUNTER, EW_SINGLE_WIDTH, EW_DOUBLE_WIDTH, EW_DESCRIPTION };
enum { EW_QUAD_BYTES = 16, EW_BANK_LANES = 32, EW_UNROLLED = 8 };

typedef struct ew_probe_order {
    ew_u32 task;
    ew_u32 count, start; /* of the walk's stops */
    ew_u32 loads;        /* a multiple of EW_UNROLLED, except in a trace */
    ew_u32 lanes, mask, lane_step, load_step;
    ew_u32 skips_first_cache;
    ew_u32 spare[3];
} ew_probe_order;

#endif
