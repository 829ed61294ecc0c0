/* The fitnesses that look at each row's nearest rows. */
#ifndef EW_SELECT_FITNESS_CPU_NEIGHBOURS_H
#define EW_SELECT_FITNESS_CPU_NEIGHBOURS_H

#include "select/fitness/cpu/tiles.h"

enum { USUAL_NEIGHBOURS = 5 };

/* A tile of rows keeps two lists of `neighbours` vectors: for the margin, distances to the own
 * class and to the others; otherwise distances and their rows' targets. */
EW_INLINE float *list_of(const packed_rows *packed, size_t first_row, int list, int neighbours) {
    return packed->nearest + (2 * first_row + (size_t)list * EW_TILE) * (size_t)neighbours;
}

EW_INLINE void clear_lists(const packed_rows *packed, int neighbours) {
    for (size_t i = 0; i < 2 * (size_t)neighbours * packed->rows->stride; i += LANES)
        lanes_store(packed->nearest + i, lanes_splat(INFINITY));
}

EW_INLINE void keep_least(lanes *least, lanes distance) {
    for (int k = 0; k < EW_MARGIN_NEIGHBOURS; k++) {
        lanes pushed = lanes_max(least[k], distance);
        least[k] = lanes_min(least[k], distance);
        distance = pushed;
    }
}

enum { OWN_CLASS = 0, OTHER_CLASS = 1 };

EW_INLINE void update_margin_list(const packed_rows *packed, const tile *distances, size_t query,
                                  size_t reference, const int list, const bool mixed) {
    const float *target = packed->rows->target;
    for (size_t v = 0; v < VECTORS; v++) {
        float *stored = list_of(packed, query, list, EW_MARGIN_NEIGHBOURS) + v * LANES;
        lanes least[EW_MARGIN_NEIGHBOURS], far = lanes_splat(INFINITY);
        lanes classes = lanes_load(target + query + v * LANES);
        for (size_t k = 0; k < EW_MARGIN_NEIGHBOURS; k++)
            least[k] = lanes_load(stored + k * EW_TILE);
        EW_WHOLE_TILE
        for (size_t j = 0; j < EW_TILE; j++) {
            lanes distance = distances->at[j][v];
            lanes_mask same = lanes_equal(classes, lanes_splat(target[reference + j]));
            if (mixed)
                distance = list == OWN_CLASS ? lanes_select(same, distance, far)
                                             : lanes_select(same, far, distance);
            keep_least(least, distance);
        }
        for (size_t k = 0; k < EW_MARGIN_NEIGHBOURS; k++)
            lanes_store(stored + k * EW_TILE, least[k]);
    }
}

/* Rows are sorted by class, so most tiles feed one list only. */
EW_INLINE void read_for_margin(const packed_rows *packed, const tile *distances, size_t query,
                               size_t reference, int neighbours) {
    (void)neighbours;
    const float *target = packed->rows->target;
    float last_query = target[query + rows_in_tile(packed->rows, query) - 1];
    float last_reference = target[reference + rows_in_tile(packed->rows, reference) - 1];
    if (last_query < target[reference] || last_reference < target[query]) {
        update_margin_list(packed, distances, query, reference, OTHER_CLASS, false);
    } else if (target[query] == last_reference && target[reference] == last_query) {
        update_margin_list(packed, distances, query, reference, OWN_CLASS, false);
    } else {
        update_margin_list(packed, distances, query, reference, OWN_CLASS, true);
        update_margin_list(packed, distances, query, reference, OTHER_CLASS, true);
    }
}

static void margin(const ew_rows *rows, ew_dimensions dimensions, void *scratch,
                   float *restrict losses) {
    packed_rows packed = pack(rows, dimensions, scratch);
    clear_lists(&packed, EW_MARGIN_NEIGHBOURS);
    for_each_tile(&packed, read_for_margin, EW_MARGIN_NEIGHBOURS);
    for (size_t first = 0; first < rows->stride; first += EW_TILE) {
        const float *own = list_of(&packed, first, OWN_CLASS, EW_MARGIN_NEIGHBOURS);
        const float *other = list_of(&packed, first, OTHER_CLASS, EW_MARGIN_NEIGHBOURS);
        for (size_t i = 0; i < EW_TILE; i++)
            losses[first + i] =
                ew_margin_loss(own + i, other + i, EW_TILE, (float)dimensions.features);
    }
}

EW_INLINE void read_for_nearest(const packed_rows *packed, const tile *distances, size_t query,
                                size_t reference, const int neighbours) {
    const float *target = packed->rows->target + reference;
    for (size_t v = 0; v < VECTORS; v++) {
        float *stored_distances = list_of(packed, query, 0, neighbours) + v * LANES;
        float *stored_targets = list_of(packed, query, 1, neighbours) + v * LANES;
        /* Few rows come closer than the kept ones. Marking them first costs one mispredicted
         * branch a tile, not one a row. */
        lanes farthest = lanes_load(stored_distances + (size_t)(neighbours - 1) * EW_TILE);
        unsigned closer = 0;
        EW_WHOLE_TILE
        for (size_t j = 0; j < EW_TILE; j++)
            closer |= (unsigned)lanes_any(lanes_less(distances->at[j][v], farthest)) << j;
        if (!closer)
            continue;

        lanes kept[EW_MAX_NEIGHBOURS], targets[EW_MAX_NEIGHBOURS];
        for (int k = 0; k < neighbours; k++) {
            kept[k] = lanes_load(stored_distances + (size_t)k * EW_TILE);
            targets[k] = lanes_load(stored_targets + (size_t)k * EW_TILE);
        }
        for (; closer; closer &= closer - 1) {
            int j = __builtin_ctz(closer);
            lanes distance = distances->at[j][v], new_target = lanes_splat(target[j]);
            lanes_mask moves = lanes_less(distance, kept[neighbours - 1]);
            for (int k = neighbours - 1; k > 0; k--) {
                lanes_mask above_moves = lanes_less(distance, kept[k - 1]);
                targets[k] = lanes_select(above_moves, targets[k - 1],
                                          lanes_select(moves, new_target, targets[k]));
                kept[k] = lanes_min(kept[k], lanes_max(kept[k - 1], distance));
                moves = above_moves;
            }
            targets[0] = lanes_select(moves, new_target, targets[0]);
            kept[0] = lanes_min(kept[0], distance);
        }
        for (int k = 0; k < neighbours; k++) {
            lanes_store(stored_distances + (size_t)k * EW_TILE, kept[k]);
            lanes_store(stored_targets + (size_t)k * EW_TILE, targets[k]);
        }
    }
}

EW_INLINE void nearest_losses(const packed_rows *packed, const int neighbours, const bool classes,
                              float *restrict losses) {
    const ew_rows *rows = packed->rows;
    clear_lists(packed, neighbours);
    for_each_tile(packed, read_for_nearest, neighbours);
    for (size_t first = 0; first < rows->stride; first += EW_TILE) {
        const float *targets = list_of(packed, first, 1, neighbours), *truth = rows->target + first;
        for (size_t i = 0; i < EW_TILE; i++)
            losses[first + i] = classes
                                    ? ew_error_loss(targets + i, EW_TILE, neighbours, truth[i])
                                    : ew_squared_loss(targets + i, EW_TILE, neighbours, truth[i]);
    }
}

/* A constant count lets the compiler keep the lists in registers. */
static void error(const ew_rows *rows, ew_dimensions dimensions, void *scratch, float *losses) {
    packed_rows packed = pack(rows, dimensions, scratch);
    if (rows->neighbours == USUAL_NEIGHBOURS)
        nearest_losses(&packed, USUAL_NEIGHBOURS, true, losses);
    else
        nearest_losses(&packed, (int)rows->neighbours, true, losses);
}

static void squared_error(const ew_rows *rows, ew_dimensions dimensions, void *scratch,
                          float *losses) {
    packed_rows packed = pack(rows, dimensions, scratch);
    if (rows->neighbours == USUAL_NEIGHBOURS)
        nearest_losses(&packed, USUAL_NEIGHBOURS, false, losses);
    else
        nearest_losses(&packed, (int)rows->neighbours, false, losses);
}

#endif
