/* A global search along every axis at once, for a function that is a sum of one term for each
 * variable. Its first round tests that, and every later one confirms it. An axis is searched by
 * parabolas where they promise a gain, and else by halving the interval in which a better value
 * needs the least curvature (Brent-STEP, after Baudis and Posik). */
#ifndef EW_OPTIMIZE_ALGORITHMS_LOCAL_SEPARABLE_H
#define EW_OPTIMIZE_ALGORITHMS_LOCAL_SEPARABLE_H

#include "evolve/numeric/points.h"

typedef struct ew_axis_sample {
    double position, change; /* of the base's value */
} ew_axis_sample;

typedef struct ew_separable {
    const ew_island_plan *plan;
    struct {
        uint32_t round, gained; /* the last round that gained */
        uint32_t is_over, has_join;
        double promised; /* the change that the joined point should show */
    } now;
    double *base, *joined; /* a member, and the best position of each axis */
    double *next;          /* each axis's position to try, or NaN */
    uint32_t *counts;
    ew_axis_sample *samples; /* of each axis, by position */
    ew_trials trials;
} ew_separable;

enum { EW_MOST_AXIS_SAMPLES = 256 };

void ew_separable_take(ew_separable *search, ew_store *store, const ew_island_plan *plan);
/* Plans a round; the first starts from `best`. Returns false if it has stalled or is over. */
bool ew_separable_next(ew_separable *search, const double *best);
ew_trials ew_separable_propose(ew_separable *search);
void ew_separable_accept(ew_separable *search);
void ew_separable_transfer(ew_separable *search, ew_record *record);

#endif
