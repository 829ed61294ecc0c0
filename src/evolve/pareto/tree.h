/* A k-d tree with wide leaves, for the two questions that ranking asks of three or more
 * objectives. Both look only downwards from a point, so a node keeps only its least corner. */
#ifndef EW_EVOLVE_PARETO_TREE_H
#define EW_EVOLVE_PARETO_TREE_H

#include "evolve/numeric/points.h"
#include "evolve/numeric/routines.h"

typedef struct ew_pareto_tree {
    const ew_routines *routines;
    float *points; /* count x axes, from 0 to 2^24; the caller fills it before a build */
    size_t axes, leaves;
    uint64_t *keys;
    uint32_t *slots;  /* where each point lies: its leaf times EW_LEAF, plus its place */
    float *contents;  /* of the leaves */
    float *corners;   /* of the nodes; node n has the children 2n and 2n + 1 */
    int32_t *depths;  /* of the slots */
    int32_t *deepest; /* of the nodes */
} ew_pareto_tree;

void ew_tree_take(ew_pareto_tree *tree, ew_store *store, size_t capacity, size_t axes, ew_isa isa);
void ew_tree_build(ew_pareto_tree *tree, size_t count, size_t axes);

/* Gives the point a depth, and returns it: one more than the deepest of those that have one
 * and are nowhere above it. */
uint32_t ew_tree_deepen(ew_pareto_tree *tree, uint32_t point);

/* The least squared length by which another point is above this one, and that point's slot. */
float ew_tree_nearest(ew_pareto_tree *tree, uint32_t point, uint32_t *slot);
/* Hides a point from ew_tree_nearest. */
void ew_tree_remove(ew_pareto_tree *tree, uint32_t point);
bool ew_tree_holds(const ew_pareto_tree *tree, uint32_t slot);

#endif
