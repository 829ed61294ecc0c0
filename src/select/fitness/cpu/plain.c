/* The kernels in plain C: slow, short, and the definition of the right bits. */
#include <stdlib.h>
#include <string.h>

#include "select/fitness/cpu/loops.h"

typedef struct subset_rows {
    const ew_rows *rows;
    const uint32_t *dimensions;
    uint32_t count;
} subset_rows;

static float value_at(const subset_rows *subset, size_t row, size_t d) {
    return subset->rows->values[(size_t)subset->dimensions[d] * subset->rows->stride + row];
}

static float product(const subset_rows *subset, size_t a, size_t b) {
    float sum = 0;
    for (size_t d = 0; d < subset->count; d++)
        sum = fmaf(value_at(subset, a, d), value_at(subset, b, d), sum);
    return sum;
}

static void find_norms(const subset_rows *subset, float *norms) {
    for (size_t row = 0; row < subset->rows->count; row++)
        norms[row] = product(subset, row, row);
}

static float distance(const subset_rows *subset, const float *norms, size_t a, size_t b) {
    if (subset->rows->block[a] == subset->rows->block[b])
        return INFINITY;
    if (subset->count > EW_DIRECT_DIMENSIONS)
        return fmaf(product(subset, a, b), -2, norms[a] + norms[b]);
    float sum = 0;
    for (size_t d = 0; d < subset->count; d++) {
        float difference = value_at(subset, a, d) - value_at(subset, b, d);
        sum = fmaf(difference, difference, sum);
    }
    return sum;
}

static void margin(const ew_rows *rows, ew_dimensions dimensions, void *scratch, float *losses) {
    subset_rows subset = {rows, dimensions.list, dimensions.count};
    find_norms(&subset, scratch);
    for (size_t row = 0; row < rows->count; row++) {
        ew_nearest own, other;
        ew_nearest_clear(&own, EW_MARGIN_NEIGHBOURS);
        ew_nearest_clear(&other, EW_MARGIN_NEIGHBOURS);
        for (size_t near = 0; near < rows->count; near++)
            ew_nearest_offer(rows->target[near] == rows->target[row] ? &own : &other,
                             EW_MARGIN_NEIGHBOURS, distance(&subset, scratch, row, near), 0);
        losses[row] = ew_margin_loss(own.distances, other.distances, 1, (float)dimensions.features);
    }
}

static void nearest_losses(const subset_rows *subset, bool classes, float *norms, float *losses) {
    const ew_rows *rows = subset->rows;
    int neighbours = (int)rows->neighbours;
    find_norms(subset, norms);
    for (size_t row = 0; row < rows->count; row++) {
        ew_nearest nearest;
        ew_nearest_clear(&nearest, neighbours);
        for (size_t near = 0; near < rows->count; near++)
            ew_nearest_offer(&nearest, neighbours, distance(subset, norms, row, near),
                             rows->target[near]);
        losses[row] = classes ? ew_error_loss(nearest.targets, 1, neighbours, rows->target[row])
                              : ew_squared_loss(nearest.targets, 1, neighbours, rows->target[row]);
    }
}

static void error(const ew_rows *rows, ew_dimensions dimensions, void *scratch, float *losses) {
    nearest_losses(&(subset_rows){rows, dimensions.list, dimensions.count}, true, scratch, losses);
}

static void squared_error(const ew_rows *rows, ew_dimensions dimensions, void *scratch,
                          float *losses) {
    nearest_losses(&(subset_rows){rows, dimensions.list, dimensions.count}, false, scratch, losses);
}

static bool assign_rows(const subset_rows *subset, const float *centroids, uint32_t clusters,
                        uint32_t *owners, float *distances) {
    bool changed = false;
    for (size_t row = 0; row < subset->rows->count; row++) {
        uint32_t owner = 0;
        float least = INFINITY;
        for (uint32_t c = 0; c < clusters; c++) {
            float sum = 0;
            for (size_t d = 0; d < subset->count; d++) {
                float difference =
                    value_at(subset, row, d) - centroids[(size_t)c * subset->count + d];
                sum = fmaf(difference, difference, sum);
            }
            if (sum < least) {
                least = sum;
                owner = c;
            }
        }
        changed |= owners[row] != owner;
        owners[row] = owner;
        distances[row] = sqrtf(least);
    }
    return changed;
}

static void move_centroid(const subset_rows *subset, const uint32_t *owners, uint32_t cluster,
                          float *centroid) {
    for (size_t d = 0; d < subset->count; d++) {
        float partial[EW_TILE] = {0}, members = 0;
        for (size_t row = 0; row < subset->rows->count; row++) {
            if (owners[row] == cluster) {
                partial[row % EW_TILE] += value_at(subset, row, d);
                members++;
            }
        }
        centroid[d] = ew_centroid(ew_sum_lanes(partial), members, centroid[d]);
    }
}

static void kmeans(const ew_rows *rows, ew_dimensions dimensions, uint32_t clusters, void *scratch,
                   float *centroids, float *distances) {
    subset_rows subset = {rows, dimensions.list, dimensions.count};
    size_t count = dimensions.count;
    uint32_t *owners = memset(scratch, 0xff, rows->count * sizeof *owners);
    for (size_t c = 0; c < clusters; c++)
        for (size_t d = 0; d < count; d++)
            centroids[c * count + d] = value_at(&subset, c, d);
    for (int moves = 0;
         assign_rows(&subset, centroids, clusters, owners, distances) && moves < EW_KMEANS_MOVES;
         moves++)
        for (uint32_t c = 0; c < clusters; c++)
            move_centroid(&subset, owners, c, centroids + (size_t)c * count);
}

static void add_distances(const float *queries, uint32_t query_stride, const float *references,
                          uint32_t reference_stride, uint32_t count, float *sums) {
    for (size_t reference = 0; reference < reference_stride; reference++) {
        float *row = sums + reference * query_stride;
        for (size_t d = 0; d < count; d++) {
            for (size_t query = 0; query < query_stride; query++) {
                float difference = queries[d * query_stride + query] -
                                   references[d * reference_stride + reference];
                row[query] = fmaf(difference, difference, row[query]);
            }
        }
    }
}

static void combine(ew_columns columns, ew_weights weights, float *sums) {
    for (size_t output = 0; output < weights.outputs; output++, sums += columns.width) {
        for (size_t column = 0; column < columns.count; column++) {
            float weight =
                weights.values[column * weights.column_step + output * weights.output_step];
            for (size_t row = 0; row < columns.width; row++)
                sums[row] = fmaf(weight, columns.values[column * columns.stride + row], sums[row]);
        }
    }
}

static void factor(ew_columns matrix, float least_share) {
    for (size_t pivot = 0; pivot < matrix.count; pivot++) {
        float *column = matrix.values + pivot * matrix.stride, whole = column[pivot];
        for (const float *earlier = matrix.values; earlier < column; earlier += matrix.stride)
            for (size_t row = pivot; row < matrix.width; row++)
                column[row] = fmaf(-earlier[pivot], earlier[row], column[row]);
        float scale = ew_pivot_factor(column[pivot], whole, least_share);
        for (size_t row = 0; row < matrix.width; row++)
            column[row] = row < pivot ? 0 : column[row] * scale;
    }
}

static void dots(const float *one, ew_columns columns, float *products, size_t step) {
    for (size_t column = 0; column < columns.count; column++) {
        float partial[EW_TILE] = {0};
        for (size_t row = 0; row < columns.width; row++)
            partial[row % EW_TILE] = fmaf(one[row], columns.values[column * columns.stride + row],
                                          partial[row % EW_TILE]);
        products[column * step] = ew_sum_lanes(partial);
    }
}

static void multiply_pairs(const ew_pair *left, const ew_pair *right, size_t depth, float *sums,
                           size_t step) {
    for (size_t j = 0; j < EW_TILE; j++) {
        int32_t products[EW_TILE] = {0};
        for (size_t at = 0; at < depth * EW_TILE; at += EW_TILE)
            for (size_t i = 0; i < EW_TILE; i++)
                products[i] += left[at + j].terms[0] * right[at + i].terms[0] +
                               left[at + j].terms[1] * right[at + i].terms[1];
        for (size_t i = 0; i < EW_TILE; i++)
            sums[j * step + i] += (float)products[i];
    }
}

static void multiply_signs(const uint8_t *queries, const uint8_t *strips, size_t strip_count,
                           size_t depth, uint16_t *greatest) {
    for (size_t j = 0; j < EW_SIGN_QUERIES; j++) {
        int most = 0;
        for (size_t strip = 0; strip < strip_count; strip++) {
            uint16_t counts[EW_SIGN_STRIP] = {0};
            for (size_t d = 0; d < depth; d++)
                for (size_t i = 0; i < EW_SIGN_STRIP; i++)
                    counts[i] += ew_count_nibble(strips[(strip * depth + d) * EW_SIGN_STRIP + i] ^
                                                 ew_query_nibble(queries, d, j));
            for (size_t i = 0; i < EW_SIGN_STRIP; i++) {
                int product = abs(2 * counts[i] - 4 * (int)depth);
                most = product > most ? product : most;
            }
        }
        greatest[j] = (uint16_t)most;
    }
}

static void explain(const float *block, const ew_summed_rows *summed, float *squares) {
    memset(squares, 0, EW_BLOCK_COLUMNS * sizeof *squares);
    for (size_t part = 0, i = 0; part < summed->parts; part++) {
        float sums[EW_BLOCK_COLUMNS] = {0};
        for (; i < summed->ends[part]; i++)
            for (size_t lane = 0; lane < EW_BLOCK_COLUMNS; lane++)
                sums[lane] =
                    fmaf(summed->weights[i],
                         block[(size_t)summed->rows[i] * EW_BLOCK_COLUMNS + lane], sums[lane]);
        for (size_t lane = 0; lane < EW_BLOCK_COLUMNS; lane++)
            squares[lane] = fmaf(sums[lane], sums[lane], squares[lane]);
    }
}

const ew_kernels ew_plain_kernels = EW_ALL_KERNELS;

const ew_kernels *ew_kernels_for(ew_isa isa) {
    static const ew_kernels *const sets[EW_ISA_COUNT] = {
        [EW_ISA_PLAIN] = &ew_plain_kernels,
#if defined(__x86_64__)
        [EW_ISA_AVX2] = &ew_avx2_kernels,
        [EW_ISA_AVX512] = &ew_avx512_kernels,
#elif defined(__aarch64__)
        [EW_ISA_NEON] = &ew_neon_kernels,
#endif
    };
    return sets[isa];
}
