/* What the host tells search.cl about one pass.
 *
 * The resident buffer holds the objective's form, then the box. The input holds islands, which the
 * passes change in place, or points. A group goes through beats, with a barrier after each. One
 * round of beats breeds and evaluates a trial for each of its teams; a generation is as many rounds
 * as the island needs, and then EW_CLOSING_BEATS. */
#ifndef EW_KERNELS_OPTIMIZE_PASS_H
#define EW_KERNELS_OPTIMIZE_PASS_H

#include "kernels/portable.h"

/* Ends a kernel's arguments, and declares the pass's shared memory. */
/* What lives in shared memory. Each is a program, since OpenCL 1.2's pointers name their memory. */
enum { EW_ALL_GLOBAL, EW_WORK_SHARED, EW_ALL_SHARED, EW_PLACEMENTS };
enum { EW_CLOSING_BEATS = 2 };

typedef struct ew_pass_plan {
    int of_points; /* they are laid out like the trials of one island */
    int team, groups_an_island, slots;
    int first_step, steps; /* generations, counted from the launch's first */
    int first_beat, beats; /* of each */
    int first_item;
    ew_u32 item_doubles, work_doubles, box_offset;
} ew_pass_plan;

#endif
