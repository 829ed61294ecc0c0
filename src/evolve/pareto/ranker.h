/* Orders points of two or more objectives, all minimised, in double precision. */
#ifndef EW_EVOLVE_PARETO_RANKER_H
#define EW_EVOLVE_PARETO_RANKER_H

#include "evolve/pareto/tree.h"

enum { EW_MOST_RANKED = 1 << 24 }; /* a float holds a place exactly */

/* Working memory for up to `capacity` points. */
typedef struct ew_ranker {
    size_t objectives;
    ew_sort_item *items, *spare;
    uint32_t *fronts; /* of each point, from 0 */
    double *lowest;   /* of each front, or each objective */
    double *scales;
    uint32_t *starts, *grouped, *before, *after;
    uint64_t *heap;
    ew_pareto_tree tree;
} ew_ranker;

void ew_ranker_take(ew_ranker *ranker, ew_store *store, size_t capacity, size_t objectives,
                    ew_isa isa);

/* Sorts the points that ranker->items names by their values, first objective first, and fills in
 * their fronts. Of equal points the earliest leads and each other falls one front further back,
 * so copies cannot fill a population. Returns the number of fronts. */
uint32_t ew_find_fronts(ew_ranker *ranker, const double *values, size_t count);

/* Lists the best `keep` of `count` points: feasible ones by front and then from the least
 * crowded, and the others by violation. */
void ew_choose_survivors(ew_ranker *ranker, const double *values, const double *violations,
                         size_t count, size_t keep, uint32_t *survivors);

#endif
