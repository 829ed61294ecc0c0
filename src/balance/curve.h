/* What the items cost, as far as it was learnt: a density that is constant between knots. The knots
 * are a coarse grid and the ends of all remembered ranges, so the curve is finest where the cuts
 * have been. Work is the integral of the density, and all items together are 1. */
#ifndef EW_BALANCE_CURVE_H
#define EW_BALANCE_CURVE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

enum { EW_GRID_PIECES = 16 };

typedef struct ew_curve {
    size_t pieces;
    double *place, *work; /* up to each knot */
    double *mass;         /* the work of the piece after each knot */
    double *spare_place;
    uint32_t *renamed; /* for ew_curve_recut */
} ew_curve;

/* A flat curve with room for so many knots, the grid's included. False without memory. */
bool ew_curve_start(ew_curve *curve, size_t most_knots, ew_arena *arena);

/* Before a recut, these name the knots that are still needed. */
void ew_curve_keep_none(ew_curve *curve);
static inline void ew_curve_keep(ew_curve *curve, uint32_t knot) {
    curve->renamed[knot] = 1;
}

/* Drops the knots that were not kept, and adds knots at the rising `places`, whose numbers go to
 * `knots`. Afterwards `renamed` has each kept knot's new number. */
void ew_curve_recut(ew_curve *curve, const double *places, size_t count, uint32_t *knots);

/* Sums the masses after a change. Returns what they were divided by to make them 1. */
double ew_curve_sum(ew_curve *curve);

/* Never zero, so that it has a logarithm. */
static inline double ew_curve_between(const ew_curve *curve, uint32_t first, uint32_t last) {
    return curve->work[last] - curve->work[first] + 1e-15;
}

/* Each searches from `*piece` and leaves it at the answer, so that a sweep takes linear time. */
double ew_curve_work_at(const ew_curve *curve, double place, size_t *piece);
double ew_curve_place_at(const ew_curve *curve, double work, size_t *piece);

#endif
