/* What the host and the device kernels agree on.
 *
 * The resident buffer holds views end to end. A view is rows of `stride` floats: the targets, the
 * blocks, the weights, and then a row for each dimension. That of the ridge fitness instead has
 * the dimensions' products with each output of the target, and then with each dimension.
 * The input holds an ew_launch_header, the candidates, and their lists of dimensions. */
#ifndef EW_KERNELS_LAUNCH_H
#define EW_KERNELS_LAUNCH_H

#include "kernels/fitness.h"

enum { EW_TARGET_ROW, EW_BLOCK_ROW, EW_WEIGHT_ROW, EW_FIRST_VALUE_ROW };
enum { EW_WARP = 32, EW_FULL_GROUP = 128 };

typedef struct ew_launch_header {
    ew_u32 groups_a_candidate;
    ew_u32 unused;
} ew_launch_header;

typedef struct ew_candidate {
    ew_u32 view; /* where it starts in the resident buffer, in units of EW_TILE floats */
    ew_u32 rows, stride;
    ew_u32 features, outputs;
    ew_u32 dimensions, dimension_count; /* the list's place in the input, in words */
    /* The output starts with an ew_i64 of loss for each group. Those of k-means follow. */
    ew_u32 centroids; /* their place in the output, in words */
    ew_u32 scratch;   /* the place of its own, in words */
} ew_candidate;

/* Rows that a thread keeps neighbours for. Two halve the loads, if the registers suffice. */
#define EW_QUERIES_A_THREAD(neighbours) ((neighbours) <= 8 ? 2 : 1)

#endif
