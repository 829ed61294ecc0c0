/* Lloyd's k-means with rows in lanes. */
#ifndef EW_SELECT_FITNESS_CPU_KMEANS_H
#define EW_SELECT_FITNESS_CPU_KMEANS_H

#include "select/fitness/cpu/tiles.h"

/* ABREAST vectors of rows, or dimensions, go through a loop together to hide the adder's latency.
 */
enum { USUAL_CLUSTERS = 3, ABREAST = LANES == 8 ? 3 : 4 };

/* Returns whether any of these rows changed its cluster. Padding belongs to none. */
EW_INLINE bool assign_vectors(const packed_rows *packed, const float *centroids,
                              const size_t clusters, size_t first, const size_t vectors,
                              float *owners, float *distances) {
    size_t count = packed->dimensions;
    lanes sums[ABREAST][EW_MAX_CLUSTERS];
    const float *panels[ABREAST];
    for (size_t v = 0; v < vectors; v++) {
        panels[v] = panel_at(packed, first + v * LANES);
        for (size_t c = 0; c < clusters; c++)
            sums[v][c] = lanes_splat(0);
    }
    for (size_t d = 0; d < count; d++) {
        for (size_t c = 0; c < clusters; c++) {
            lanes centre = lanes_splat(centroids[c * count + d]);
            for (size_t v = 0; v < vectors; v++) {
                lanes difference = lanes_load(panels[v] + d * EW_TILE) - centre;
                sums[v][c] = lanes_fma(difference, difference, sums[v][c]);
            }
        }
    }
    lanes changes = lanes_splat(0);
#pragma GCC unroll 4
    for (size_t v = 0; v < vectors; v++) {
        size_t row = first + v * LANES;
        lanes least = lanes_splat(INFINITY), owner = lanes_splat(-1);
        for (size_t c = 0; c < clusters; c++) {
            owner = lanes_select(lanes_less(sums[v][c], least), lanes_splat((float)c), owner);
            least = lanes_min(least, sums[v][c]);
        }
        lanes_mask real = lanes_less(lanes_load(packed->norms + row), lanes_splat(INFINITY));
        owner = lanes_select(real, owner, lanes_splat(-1));
        lanes change = owner - lanes_load(owners + row);
        changes = lanes_fma(change, change, changes);
        lanes_store(owners + row, owner);
        lanes_store(distances + row, least);
    }
    return lanes_any(lanes_less(lanes_splat(0), changes));
}

EW_INLINE bool assign_rows(const packed_rows *packed, const float *centroids, const size_t clusters,
                           float *owners, float *distances) {
    const size_t step = (size_t)ABREAST * LANES;
    size_t row = 0;
    bool changed = false;
    for (; row + step <= packed->rows->stride; row += step)
        changed |= assign_vectors(packed, centroids, clusters, row, ABREAST, owners, distances);
    for (; row < packed->rows->stride; row += LANES)
        changed |= assign_vectors(packed, centroids, clusters, row, 1, owners, distances);
    return changed;
}

/* Sums `width` dimensions over each cluster's rows. Without `values` it counts the rows. */
EW_INLINE void sum_by_cluster(const packed_rows *packed, const float *values, const size_t width,
                              const float *owners, const size_t clusters,
                              float (*totals)[EW_MAX_CLUSTERS]) {
    lanes sums[VECTORS][ABREAST][EW_MAX_CLUSTERS];
    for (size_t v = 0; v < VECTORS; v++) {
        lanes running[ABREAST][EW_MAX_CLUSTERS];
        for (size_t d = 0; d < width; d++)
            for (size_t c = 0; c < clusters; c++)
                running[d][c] = lanes_splat(0);
        for (size_t first = 0; first < packed->rows->stride; first += EW_TILE) {
            lanes owner = lanes_load(owners + first + v * LANES);
            size_t place = first * packed->dimensions + v * LANES;
            for (size_t c = 0; c < clusters; c++) {
                /* A product with 1 or 0 is exact, so this adds just what plain C does. */
                lanes member = lanes_select(lanes_equal(owner, lanes_splat((float)c)),
                                            lanes_splat(1), lanes_splat(0));
                for (size_t d = 0; d < width; d++)
                    running[d][c] = values ? lanes_fma(lanes_load(values + place + d * EW_TILE),
                                                       member, running[d][c])
                                           : (lanes)(running[d][c] + member);
            }
        }
        for (size_t d = 0; d < width; d++)
            for (size_t c = 0; c < clusters; c++)
                sums[v][d][c] = running[d][c];
    }
    for (size_t d = 0; d < width; d++) {
        for (size_t c = 0; c < clusters; c++) {
            lanes parts[VECTORS];
            for (size_t v = 0; v < VECTORS; v++)
                parts[v] = sums[v][d][c];
            totals[d][c] = lanes_sum_tile(parts);
        }
    }
}

EW_INLINE void move_centroids(const packed_rows *packed, size_t first, const size_t width,
                              const float *owners, const size_t clusters, const float *members,
                              float *centroids) {
    float totals[ABREAST][EW_MAX_CLUSTERS];
    sum_by_cluster(packed, packed->panels + first * EW_TILE, width, owners, clusters, totals);
    for (size_t c = 0; c < clusters; c++) {
        float *centroid = centroids + c * packed->dimensions + first;
        for (size_t d = 0; d < width; d++)
            centroid[d] = ew_centroid(totals[d][c], members[c], centroid[d]);
    }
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
        float members[EW_MAX_CLUSTERS];
        sum_by_cluster(packed, NULL, 1, owners, clusters, &members);
        size_t d = 0;
        for (; d + ABREAST <= count; d += ABREAST)
            move_centroids(packed, d, ABREAST, owners, clusters, members, centroids);
        for (; d < count; d++)
            move_centroids(packed, d, 1, owners, clusters, members, centroids);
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
