/* NSGA-II's original order for two objectives, both minimised, in O(N log N), as `select` uses it.
 * ranker.h gives another order: it thins a front point by point, by area and not by crowding
 * distance. Neither can stand in for the other without changing which members survive. */
#ifndef EW_EVOLVE_PARETO_RANKING_H
#define EW_EVOLVE_PARETO_RANKING_H

#include <stddef.h>
#include <stdint.h>

typedef struct ew_point {
    float first, second;
} ew_point;

/* Bytes of scratch that ew_rank needs. */
size_t ew_rank_scratch_size(size_t count);

/* Fills `order` with the points' indices, best first: by front, then from the least crowded.
 * Of equal points the earliest leads and each other falls one front further back, so copies
 * cannot fill a population. `fronts`, if not NULL, gets each point's front, from 0. */
void ew_rank(const ew_point *points, uint32_t count, uint32_t *order, uint32_t *fronts,
             void *scratch);

#endif
