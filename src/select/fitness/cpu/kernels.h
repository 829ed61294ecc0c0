/* The CPU's scoring kernels. Every set gives the same bits; plain.c is the reference. */
#ifndef EW_SELECT_FITNESS_CPU_KERNELS_H
#define EW_SELECT_FITNESS_CPU_KERNELS_H

#include "kernels/fitness.h"
#include "runtime/cpu/isa.h"

/* Scaled rows to score. Every array is padded with zeros to `stride`, a multiple of EW_TILE. */
typedef struct ew_rows {
    uint32_t count, stride;
    uint32_t neighbours;
    const float *values; /* values[dimension * stride + row] */
    const float *target; /* a class code or a number; ascending for the margin */
    const float *block;  /* rows of one block are never neighbours */
    bool shared_blocks;  /* false when each row is a block of its own */
} ew_rows;

/* A subset's dimensions, ascending. A text feature has one for each category. */
typedef struct ew_dimensions {
    const uint32_t *list;
    uint32_t count;
    uint32_t features;
} ew_dimensions;

/* Writes each row's loss over the listed dimensions; `losses` has room for `stride`. */
typedef void ew_loss_kernel(const ew_rows *rows, ew_dimensions dimensions, void *scratch,
                            float *losses);

/* `count` columns, `stride` floats apart, each padded with zeros to `width`, a multiple of EW_TILE.
 */
typedef struct ew_columns {
    const float *values;
    uint32_t count, width, stride;
} ew_columns;

/* The weight of a column in an output is values[column * column_step + output * output_step]. */
typedef struct ew_weights {
    const float *values;
    uint32_t outputs;
    size_t column_step, output_step;
} ew_weights;

typedef struct ew_kernels {
    ew_loss_kernel *margin, *error, *squared_error;
    /* Runs k-means from the first `clusters` rows. Leaves the final centroids, cluster by cluster,
     * and writes each row's distance to its own. */
    void (*kmeans)(const ew_rows *rows, ew_dimensions dimensions, uint32_t clusters, void *scratch,
                   float *centroids, float *distances);
    /* The sum of ew_fixed_loss over the rows. */
    int64_t (*total)(const float *losses, const float *weights, uint32_t count);
    /* Adds squared distances over `count` dimensions to sums[reference * query_stride + query].
     * Both inputs are laid out like ew_rows.values. */
    void (*add_distances)(const float *queries, uint32_t query_stride, const float *references,
                          uint32_t reference_stride, uint32_t count, float *sums);
    /* Adds the weighted columns, in rising order, to sums[output * width + row]. */
    void (*combine)(ew_columns columns, ew_weights weights, float *sums);
    /* Writes the dot product of `one` with each column, `step` floats apart. */
    void (*dots)(const float *one, ew_columns columns, float *products, size_t step);
    void (*exponentiate)(float *values, size_t count);
} ew_kernels;

/* Floats of scratch for any kernel on `count` dimensions. */
static inline size_t ew_kernel_scratch_floats(const ew_rows *rows, size_t count) {
    return rows->stride * (count + 2 + 2 * (size_t)EW_MAX_NEIGHBOURS);
}

const ew_kernels *ew_kernels_for(ew_isa isa);

extern const ew_kernels ew_plain_kernels, ew_neon_kernels, ew_avx2_kernels, ew_avx512_kernels;

#endif
