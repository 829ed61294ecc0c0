#include "select/models/normal_scores.h"

#include <stdlib.h>

enum { MOST_ROWS = 512 };
/* The normal distribution's shares below -2.5, -2, ... 2.5. */
static const float SHARES[EW_RAMPS + 1] = {0.0062F, 0.0228F, 0.0668F, 0.1587F, 0.3085F, 0.5F,
                                           0.6915F, 0.8413F, 0.9332F, 0.9772F, 0.9938F};
/* A ramp between equal values is a step, and the value itself stands halfway up. */
static const float LEAST_RUN = 1e-6F;

/* A knot lies between two rows, so that it gives neither away. */
static float knot_at(const float *sorted, size_t rows, float share) {
    float place = ew_clamp(share * (float)rows - 0.5F, 0.5F, (float)rows - 1.5F);
    const float *below = sorted + (size_t)place * EW_TILE;
    float part = ew_clamp(place - (float)(size_t)place, 0.25F, 0.75F);
    return rows < 2 ? *sorted : *below + part * (below[EW_TILE] - *below);
}

static ew_ramps ramps_of(const float *sorted, size_t rows) {
    ew_ramps ramps;
    for (size_t k = 0; k < EW_RAMPS; k++) {
        float low = knot_at(sorted, rows, SHARES[k]), high = knot_at(sorted, rows, SHARES[k + 1]);
        ramps.middles[k] = (low + high) / 2;
        ramps.slopes[k] = 0.5F / fmaxf(high - low, LEAST_RUN);
    }
    return ramps;
}

ew_ramps *ew_fit_normal_scores(const ew_kernels *kernels, ew_points rows, ew_arena *arena) {
    size_t count = ew_min(rows.count, MOST_ROWS), dimensions = rows.columns.count;
    ew_ramps *ramps = ew_arena_allocate(arena, dimensions, sizeof *ramps);
    float *tile = ew_allocate(count * EW_TILE, sizeof *tile);
    ramps = tile ? ramps : NULL;
    for (size_t first = 0; ramps && first < dimensions; first += EW_TILE) {
        size_t lanes = ew_min(EW_TILE, dimensions - first);
        for (size_t lane = 0; lane < lanes; lane++)
            for (size_t row = 0; row < count; row++)
                tile[row * EW_TILE + lane] = ew_column_at(rows.columns, first + lane)[row];
        kernels->sort_tile(tile, count);
        for (size_t lane = 0; lane < lanes; lane++)
            ramps[first + lane] = ramps_of(tile + lane, count);
    }
    free(tile);
    return ramps;
}
