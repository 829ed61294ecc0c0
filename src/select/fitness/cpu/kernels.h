/* The CPU's scoring kernels. Every set gives the same bits; plain.c is the reference. */
#ifndef EW_SELECT_FITNESS_CPU_KERNELS_H
#define EW_SELECT_FITNESS_CPU_KERNELS_H

#include "kernels/fitness.h"
#include "kernels/scaling.h"
#include "kernels/signs.h"
#include "runtime/job.h"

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
    float *values;
    uint32_t count, width, stride;
} ew_columns;

/* The weight of a column in an output is values[column * column_step + output * output_step]. */
typedef struct ew_weights {
    const float *values;
    uint32_t outputs;
    size_t column_step, output_step;
} ew_weights;

/* A rising function from -2.5 to 2.5: a sum of straight ramps, each of which climbs by a half. */
enum { EW_RAMPS = 10 };
typedef struct ew_ramps {
    float middles[EW_RAMPS], slopes[EW_RAMPS];
} ew_ramps;

/* Two terms of a product of integers. */
typedef struct ew_pair {
    int16_t terms[2];
} ew_pair;

enum { EW_SIGN_QUERIES = 4 };

/* Queries are stored two to a byte, nibble by nibble. */
static inline uint8_t ew_query_nibble(const uint8_t *queries, size_t nibble, size_t query) {
    return queries[(nibble * EW_SIGN_QUERIES + query) / 2] >> query % 2 * 4 & 15;
}

static inline uint8_t ew_count_nibble(uint8_t bits) {
    bits -= bits >> 1 & 5;
    return (bits & 3) + (bits >> 2);
}

/* Weighted sums of rows. Part i covers the places from ends[i - 1], or 0, up to ends[i]. */
typedef struct ew_summed_rows {
    uint32_t parts;
    const uint32_t *ends, *rows;
    const float *weights;
} ew_summed_rows;

enum { EW_BLOCK_COLUMNS = 4 * EW_TILE };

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
    /* Cholesky's method, in place. The top of `matrix` is square, and is read from the diagonal
     * down; any further rows are projected on the factor. A column whose pivot is not above
     * `least_share` of its diagonal becomes 0. */
    void (*factor)(ew_columns matrix, float least_share);
    void (*exponentiate)(float *values, size_t count);
    /* In place: holds the values within the bounds, and makes them z-scores; NaN becomes 0. */
    void (*standardise)(ew_scale scale, float *values, size_t count);
    /* Rounds each of the values times `factor` to a term within `limit`, which is below 2^15. */
    void (*quantise)(const float *values, float factor, float limit, int16_t *terms, size_t count);
    /* Sorts each lane of values[row * EW_TILE + lane]. No value may be NaN. */
    void (*sort_tile)(float *values, size_t rows);
    /* `count` is a multiple of 8. */
    void (*sum_moments)(const float *values, const float *weights, size_t count,
                        ew_moments *moments);
    /* Those of kernels/scaling.h and kernels/signs.h, for values that lie side by side. */
    ew_scale (*fit_within)(float *values, size_t count, ew_scale fences);
    void (*add_squares)(const ew_strata *strata, float *values, ew_squares *squares);
    void (*pack_signs)(float *values, size_t count, const float *jitters, uint8_t *signs);
    /* Applies the function in place. */
    void (*sum_ramps)(const ew_ramps *ramps, float *values, size_t count);
    /* Both inputs are [depth * EW_TILE + lane]. Adds the product of left's lane j and right's lane
     * i, which must fit in 32 bits, to sums[j * step + i]. */
    void (*multiply_pairs)(const ew_pair *left, const ew_pair *right, size_t depth, float *sums,
                           size_t step);
    /* Writes for each query the greatest size of
     * its product with a column of the strips. `depth` is below 2^13. */
    void (*multiply_signs)(const uint8_t *queries, const uint8_t *strips, size_t strip_count,
                           size_t depth, uint16_t *greatest);
    /* Adds up the squares of the parts' sums, for each lane of block[row * EW_BLOCK_COLUMNS +
     * lane]. */
    void (*explain)(const float *block, const ew_summed_rows *summed, float *squares);
    /* NULL, or whose idle threads may share the long loops around these kernels. */
    ew_runtime *runtime;
} ew_kernels;

/* The table of a file that defines each kernel under its own name. */
#define EW_ALL_KERNELS                                                                             \
    {                                                                                              \
        margin, error, squared_error, kmeans, total, add_distances, combine, dots, factor,         \
            exponentiate, standardise, quantise, sort_tile, sum_moments, fit_within, add_squares,  \
            pack_signs, sum_ramps, multiply_pairs, multiply_signs, explain, NULL                   \
    }

/* Floats of scratch for any kernel on `count` dimensions. */
static inline size_t ew_kernel_scratch_floats(const ew_rows *rows, size_t count) {
    return rows->stride * (count + 2 + 2 * (size_t)EW_MAX_NEIGHBOURS);
}

const ew_kernels *ew_kernels_for(ew_isa isa);

/* Those of the runtime's threads, which share the long loops. */
static inline ew_kernels ew_kernels_of(ew_runtime *runtime) {
    ew_kernels kernels = *ew_kernels_for(ew_runtime_isa(runtime));
    kernels.runtime = runtime;
    return kernels;
}

extern const ew_kernels ew_plain_kernels, ew_neon_kernels, ew_avx2_kernels, ew_avx512_kernels;

#endif
