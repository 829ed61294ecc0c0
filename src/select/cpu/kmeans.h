/* Lloyd's k-means with rows in lanes. */
#ifndef EW_SELECT_CPU_KMEANS_H
#define EW_SELECT_CPU_KMEANS_H

#include "select/cpu/tiles.h"

enum { USUAL_CLUSTERS = 3 };

/* Returns whether any row changed its cluster. Padding belongs to none. */
EW_INLINE bool assign_rows(const packed_rows *packed, const float *centroids, const size_t clusters,
                           float *owners, float *distances) {
    size_t count = packed->dimensions;
    bool changed = false;
    for (size_t row = 0; row < packed->rows->stride; row += LANES) {
        const float *panel = packed->panels + (row - row % EW_TILE) * count + row % EW_TILE;
        lanes sums[EW_MAX_CLUSTERS];
        for (size_t c = 0; c < clusters; c++)
            sums[c] = lanes_splat(0);
        for (size_t d = 0; d < count; d++) {
            lanes value = lanes_load(panel + d * EW_TILE);
            for (size_t c = 0; c < clusters; c++) {
                lanes difference = value - lanes_splat(centroids[c * count + d]);
                sums[c] = lanes_fma(difference, difference, sums[c]);
            }
        }
        lanes least = lanes_splat(INFINITY), owner = lanes_splat(-1);
        for (size_t c = 0; c < clusters; c++) {
            owner = lanes_select(lanes_less(sums[c], least), lanes_splat((float)c), owner);
            least = lanes_min(least, sums[c]);
        }
        lanes_mask real = lanes_less(lanes_load(packed->norms + row), lanes_splat(INFINITY));
        owner = lanes_select(real, owner, lanes_splat(-1));
        lanes change = owner - lanes_load(owners + row);
        changed |= lanes_any(lanes_less(lanes_splat(0), change * change));
        lanes_store(owners + row, owner);
        lanes_store(distances + row, least);
    }
    return changed;
}

/* Sums one dimension over each cluster's rows; without `values`, counts the rows. */
EW_INLINE void sum_by_cluster(const packed_rows *packed, const float *values, const float *owners,
                              const size_t clusters, float *totals) {
    float partial[EW_MAX_CLUSTERS][EW_TILE];
    for (size_t lane = 0; lane < EW_TILE; lane += LANES) {
        lanes sums[EW_MAX_CLUSTERS];
        for (size_t c = 0; c < clusters; c++)
            sums[c] = lanes_splat(0);
        for (size_t first = 0; first < packed->rows->stride; first += EW_TILE) {
            lanes owner = lanes_load(owners + first + lane);
            lanes value =
                values ? lanes_load(values + first * packed->dimensions + lane) : lanes_splat(1);
            for (size_t c = 0; c < clusters; c++)
                sums[c] = lanes_select(lanes_equal(owner, lanes_splat((float)c)), sums[c] + value,
                                       sums[c]);
        }
        for (size_t c = 0; c < clusters; c++)
            lanes_store(partial[c] + lane, sums[c]);
    }
    for (size_t c = 0; c < clusters; c++)
        totals[c] = ew_sum_lanes(partial[c]);
}

EW_INLINE void iterate_kmeans(const packed_rows *packed, const size_t clusters, float *centroids,
                              float *distances) {
    size_t count = packed->dimensions;
    float *owners = packed->nearest;
    for (size_t row = 0; row < packed->rows->stride; row++)
        owners[row] = -1;
    for (size_t c = 0; c < clusters; c++)
        for (size_t d = 0; d < count; d++)
            centroids[c * count + d] = packed->panels[d * EW_TILE + c];
    for (int moves = 0;
         assign_rows(packed, centroids, clusters, owners, distances) && moves < EW_KMEANS_MOVES;
         moves++) {
        float members[EW_MAX_CLUSTERS], totals[EW_MAX_CLUSTERS];
        sum_by_cluster(packed, NULL, owners, clusters, members);
        for (size_t d = 0; d < count; d++) {
            sum_by_cluster(packed, packed->panels + d * EW_TILE, owners, clusters, totals);
            for (size_t c = 0; c < clusters; c++)
                centroids[c * count + d] =
                    ew_centroid(totals[c], members[c], centroids[c * count + d]);
        }
    }
}

static void kmeans(const ew_rows *rows, ew_dimensions dimensions, uint32_t clusters, void *scratch,
                   float *centroids, float *distances) {
    packed_rows packed = pack(rows, dimensions, scratch);
    if (clusters == USUAL_CLUSTERS)
        iterate_kmeans(&packed, USUAL_CLUSTERS, centroids, distances);
    else
        iterate_kmeans(&packed, clusters, centroids, distances);
    for (size_t row = 0; row < rows->stride; row++)
        distances[row] = sqrtf(distances[row]);
}

#endif
