/* The fitnesses that look at nearest rows. The host defines NEIGHBOURS, and one of MARGIN, ERROR
 * and REGRESSION as 1.
 *
 * A thread owns one or two query rows, and keeps their neighbours in registers. The group walks all
 * reference rows in rising order, a tile at a time through shared memory, so no distance is ever
 * stored. Each value read from the tile is a broadcast that feeds every query of the warp. One warp
 * covers a table of 64 rows; a table of thousands takes several groups a candidate. */
#include "kernels/group.h"

#define QUERIES EW_QUERIES_A_THREAD(NEIGHBOURS)
#define REFERENCES EW_WARP
#define DEPTH 32 /* dimensions in a tile */

typedef struct EW_ALIGNED tile {
    float values[DEPTH][REFERENCES];
    float norms[REFERENCES], targets[REFERENCES], blocks[REFERENCES];
    ew_u32 dimensions[DEPTH];
} tile;

/* For the margin the lists are distances to the own class and to the others; otherwise they are
 * distances and their rows' targets. */
typedef struct query {
    ew_u32 row;
    float norm, target, block;
    float first[NEIGHBOURS], second[NEIGHBOURS];
} query;

EW_INLINE float least(float a, float b) {
    return b < a ? b : a;
}

EW_INLINE float greatest(float a, float b) {
    return b > a ? b : a;
}

EW_INLINE void keep_least(float *list, float distance) {
    EW_UNROLL
    for (int k = NEIGHBOURS - 1; k > 0; k--)
        list[k] = least(list[k], greatest(list[k - 1], distance));
    list[0] = least(list[0], distance);
}

/* The distance that a reference row must beat to be kept. */
EW_INLINE float farthest(const query *own, const EW_IN_SHARED tile *shared, ew_u32 reference) {
    float first = own->first[NEIGHBOURS - 1], second = own->second[NEIGHBOURS - 1];
    return MARGIN && shared->targets[reference] != own->target ? second : first;
}

EW_INLINE void offer(query *own, float distance, float target) {
#if MARGIN
    keep_least(own->first, target == own->target ? distance : EW_INFINITY);
    keep_least(own->second, target == own->target ? EW_INFINITY : distance);
#else
    EW_UNROLL
    for (int k = NEIGHBOURS - 1; k > 0; k--) {
        float here = own->second[k], above = own->second[k - 1];
        here = distance < own->first[k] ? target : here;
        own->second[k] = distance < own->first[k - 1] ? above : here;
    }
    own->second[0] = distance < own->first[0] ? target : own->second[0];
    keep_least(own->first, distance);
#endif
}

/* values[index] by a tree of selections, since registers cannot be indexed. */
EW_INLINE float pick(const float *values, ew_u32 index) {
    float left[REFERENCES];
    EW_UNROLL
    for (int i = 0; i < REFERENCES; i++)
        left[i] = values[i];
    EW_UNROLL
    for (int half_size = REFERENCES / 2; half_size > 0; half_size /= 2) {
        EW_UNROLL
        for (int i = 0; i < REFERENCES / 2; i++) {
            float low = left[i], high = left[i + half_size];
            left[i] = index & half_size ? high : low;
        }
    }
    return left[0];
}

/* Few rows come closer than the kept ones. Marking them first, without a branch, means that a warp
 * loops only as often as its busiest thread. */
EW_INLINE void offer_tile(query *own, float *sums, bool direct, const EW_IN_SHARED tile *shared) {
    ew_u32 closer = 0;
    EW_UNROLL
    for (ew_u32 r = 0; r < REFERENCES; r++) {
        sums[r] = EW_FMA(sums[r], direct ? 1.0F : -2.0F, own->norm + shared->norms[r]);
        closer |= sums[r] < farthest(own, shared, r) ? 1U << r : 0;
    }
    for (; closer; closer &= closer - 1) {
        ew_u32 r = EW_POPCOUNT(~closer & (closer - 1));
        offer(own, shared->blocks[r] == own->block ? EW_INFINITY : pick(sums, r),
              shared->targets[r]);
    }
}

EW_INLINE float loss_of(const query *own, ew_u32 features) {
#if MARGIN
    return ew_margin_loss(own->first, own->second, 1, (float)features);
#elif ERROR
    return ew_error_loss(own->second, 1, NEIGHBOURS, own->target);
#else
    return ew_squared_loss(own->second, 1, NEIGHBOURS, own->target);
#endif
}

/* Past the table's end, a thread repeats the last row. Its work is then dropped. */
EW_INLINE ew_u32 within(const ew_task *task, ew_u32 row) {
    return row < task->candidate.rows ? row : task->candidate.rows - 1;
}

EW_INLINE void start_query(const ew_task *task, ew_u32 row, bool direct, query *own) {
    own->row = within(task, row);
    own->target = ew_row_fact(task, EW_TARGET_ROW, own->row);
    own->block = ew_row_fact(task, EW_BLOCK_ROW, own->row);
    own->norm = 0;
    for (ew_u32 d = 0; !direct && d < task->candidate.dimension_count; d++) {
        float value = ew_value(task, task->dimensions[d], own->row);
        own->norm = EW_FMA(value, value, own->norm);
    }
    EW_UNROLL
    for (int k = 0; k < NEIGHBOURS; k++)
        own->first[k] = own->second[k] = EW_INFINITY;
}

EW_INLINE void load_tile(const ew_task *task, ew_u32 first_row, ew_u32 first_dimension,
                         ew_u32 depth, EW_IN_SHARED tile *shared) {
    ew_u32 column = EW_LANE % REFERENCES, row = within(task, first_row + column);
    for (ew_u32 d = EW_LANE / REFERENCES; d < depth; d += EW_LANES / REFERENCES)
        shared->values[d][column] = ew_value(task, task->dimensions[first_dimension + d], row);
    if (EW_LANE < depth)
        shared->dimensions[EW_LANE] = task->dimensions[first_dimension + EW_LANE];
    if (EW_LANE < REFERENCES && first_dimension == 0) {
        shared->targets[column] = ew_row_fact(task, EW_TARGET_ROW, row);
        shared->blocks[column] = ew_row_fact(task, EW_BLOCK_ROW, row);
        shared->norms[column] = first_row + column == row ? 0 : EW_INFINITY;
    }
}

EW_INLINE void accumulate(const ew_task *task, const query *queries,
                          const EW_IN_SHARED tile *shared, ew_u32 depth, bool direct,
                          float (*sums)[REFERENCES]) {
    /* The next dimension's values are asked for early, to hide the wait for global memory. */
    float next[QUERIES];
    EW_UNROLL
    for (int q = 0; q < QUERIES; q++)
        next[q] = ew_value(task, shared->dimensions[0], queries[q].row);
    for (ew_u32 d = 0; d < depth; d++) {
        EW_UNROLL
        for (int q = 0; q < QUERIES; q++) {
            float value = next[q];
            next[q] = ew_value(task, shared->dimensions[d + 1 < depth ? d + 1 : d], queries[q].row);
            EW_UNROLL
            for (int r = 0; r < REFERENCES; r++) {
                float reference = shared->values[d][r], difference = value - reference;
                sums[q][r] = direct ? EW_FMA(difference, difference, sums[q][r])
                                    : EW_FMA(value, reference, sums[q][r]);
            }
        }
    }
}

EW_INLINE void add_norms(EW_IN_SHARED tile *shared, ew_u32 depth) {
    float norm = shared->norms[EW_LANE];
    for (ew_u32 d = 0; d < depth; d++)
        norm = EW_FMA(shared->values[d][EW_LANE], shared->values[d][EW_LANE], norm);
    shared->norms[EW_LANE] = norm;
}

EW_KERNEL void ew_kernel(const EW_GLOBAL float *resident, const EW_GLOBAL ew_u32 *input,
                         EW_GLOBAL ew_u32 *output, EW_GLOBAL ew_u32 *scratch) {
    EW_SHARED tile shared;
    EW_SHARED ew_i64 losses[EW_FULL_GROUP];
    ew_task task = ew_find_task(resident, input);
    ew_u32 count = task.candidate.dimension_count,
           first_query = task.part * QUERIES * EW_LANES + EW_LANE;
    bool direct = count <= EW_DIRECT_DIMENSIONS;
    query queries[QUERIES];
    EW_UNROLL
    for (int q = 0; q < QUERIES; q++)
        start_query(&task, first_query + q * EW_LANES, direct, &queries[q]);

    for (ew_u32 first_row = 0; first_row < task.candidate.rows; first_row += REFERENCES) {
        float sums[QUERIES][REFERENCES] = {{0}};
        for (ew_u32 done = 0; done < count; done += DEPTH) {
            ew_u32 depth = count - done < DEPTH ? count - done : DEPTH;
            load_tile(&task, first_row, done, depth, &shared);
            EW_BARRIER();
            if (direct)
                accumulate(&task, queries, &shared, depth, true, sums);
            else
                accumulate(&task, queries, &shared, depth, false, sums);
            if (!direct && EW_LANE < REFERENCES)
                add_norms(&shared, depth);
            EW_BARRIER();
        }
        EW_UNROLL
        for (int q = 0; q < QUERIES; q++)
            offer_tile(&queries[q], sums[q], direct, &shared);
        EW_BARRIER();
    }

    ew_i64 loss = 0;
    EW_UNROLL
    for (int q = 0; q < QUERIES; q++)
        if (first_query + q * EW_LANES < task.candidate.rows)
            loss += ew_weigh(&task, queries[q].row, loss_of(&queries[q], task.candidate.features));
    ew_report_loss(loss, losses, output);
}
