/* Lloyd's k-means, a full group for each candidate. The host defines CLUSTERS.
 * Threads take rows to assign them, and then lanes of a dimension to add them up. */
#include "kernels/group.h"

#define ABREAST (EW_FULL_GROUP / EW_TILE) /* dimensions summed at once */

/* Returns the loss of this thread's rows. `moved` tells whether any changed its cluster. */
EW_INLINE ew_i64 assign_rows(const ew_task *task, const EW_GLOBAL float *centroids,
                             EW_GLOBAL ew_u32 *owners, bool *moved) {
    ew_u32 count = task->candidate.dimension_count;
    ew_i64 loss = 0;
    for (ew_u32 row = EW_LANE; row < task->candidate.rows; row += EW_FULL_GROUP) {
        float sums[CLUSTERS] = {0}, least = EW_INFINITY;
        for (ew_u32 d = 0; d < count; d++) {
            float value = ew_value(task, task->dimensions[d], row);
            EW_UNROLL
            for (ew_u32 c = 0; c < CLUSTERS; c++) {
                float difference = value - centroids[c * count + d];
                sums[c] = EW_FMA(difference, difference, sums[c]);
            }
        }
        ew_u32 owner = 0;
        EW_UNROLL
        for (ew_u32 c = 0; c < CLUSTERS; c++) {
            owner = sums[c] < least ? c : owner;
            least = sums[c] < least ? sums[c] : least;
        }
        *moved |= owners[row] != owner;
        owners[row] = owner;
        loss += ew_weigh(task, row, EW_SQRT(least));
    }
    return loss;
}

/* Sums one lane of a dimension by cluster. Past the last dimension it counts the rows. */
EW_INLINE void sum_lane(const ew_task *task, ew_u32 dimension, const EW_GLOBAL ew_u32 *owners,
                        EW_IN_SHARED float (*partial)[EW_FULL_GROUP]) {
    float sums[CLUSTERS] = {0};
    bool counting = dimension >= task->candidate.dimension_count;
    for (ew_u32 row = EW_LANE % EW_TILE; row < task->candidate.rows; row += EW_TILE) {
        float value = counting ? 1.0F : ew_value(task, task->dimensions[dimension], row);
        ew_u32 owner = owners[row];
        EW_UNROLL
        for (ew_u32 c = 0; c < CLUSTERS; c++)
            sums[c] += owner == c ? value : 0.0F;
    }
    EW_UNROLL
    for (ew_u32 c = 0; c < CLUSTERS; c++)
        partial[c][EW_LANE] = sums[c];
}

EW_INLINE float add_lanes(const EW_IN_SHARED float *shared) {
    float lanes[EW_TILE];
    EW_UNROLL
    for (int lane = 0; lane < EW_TILE; lane++)
        lanes[lane] = shared[lane];
    return ew_sum_lanes(lanes);
}

EW_KERNEL void ew_kernel(const EW_GLOBAL float *resident, const EW_GLOBAL ew_u32 *input,
                         EW_GLOBAL ew_u32 *output, EW_GLOBAL ew_u32 *scratch) {
    EW_SHARED float partial[CLUSTERS][EW_FULL_GROUP];
    EW_SHARED ew_i64 losses[EW_FULL_GROUP];
    EW_SHARED ew_u32 moves[EW_FULL_GROUP];
    ew_task task = ew_find_task(resident, input);
    ew_u32 count = task.candidate.dimension_count;
    EW_GLOBAL float *centroids = (EW_GLOBAL float *)output + task.candidate.centroids;
    EW_GLOBAL ew_u32 *owners = scratch + task.candidate.scratch;
    for (ew_u32 i = EW_LANE; i < CLUSTERS * count; i += EW_FULL_GROUP)
        centroids[i] = ew_value(&task, task.dimensions[i % count], i / count);
    for (ew_u32 row = EW_LANE; row < task.candidate.rows; row += EW_FULL_GROUP)
        owners[row] = CLUSTERS;

    /* A thread adds up the lanes of one cluster, for the dimension whose lanes it is among. */
    ew_u32 cluster = EW_LANE % EW_TILE, first_lane = EW_LANE - cluster;
    ew_i64 loss;
    for (int round = 0;; round++) {
        EW_BARRIER();
        bool moved = false;
        loss = assign_rows(&task, centroids, owners, &moved);
        moves[EW_LANE] = moved;
        EW_BARRIER();
        ew_u32 any_moved = 0;
        for (ew_u32 lane = 0; lane < EW_FULL_GROUP; lane++)
            any_moved |= moves[lane];
        if (!any_moved || round == EW_KMEANS_MOVES)
            break;

        sum_lane(&task, count, owners, partial);
        EW_BARRIER();
        float members = cluster < CLUSTERS ? add_lanes(partial[cluster]) : 0;
        for (ew_u32 done = 0; done < count; done += ABREAST) {
            ew_u32 dimension = done + EW_LANE / EW_TILE;
            EW_BARRIER();
            sum_lane(&task, dimension, owners, partial);
            EW_BARRIER();
            if (cluster < CLUSTERS && dimension < count) {
                EW_GLOBAL float *centroid = centroids + cluster * count + dimension;
                *centroid =
                    ew_centroid(add_lanes(partial[cluster] + first_lane), members, *centroid);
            }
        }
    }
    ew_report_loss(loss, losses, output);
}
