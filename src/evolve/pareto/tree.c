#include "evolve/pareto/tree.h"

enum { MOST_LEVELS = 32 };
static const float ABSENT = 1e9F;

static size_t leaves_for(size_t count) {
    size_t leaves = 1;
    while (leaves * EW_LEAF < count)
        leaves *= 2;
    return leaves;
}

void ew_tree_take(ew_pareto_tree *tree, ew_store *store, size_t capacity, size_t axes, ew_isa isa) {
    size_t leaves = leaves_for(capacity);
    tree->routines = ew_routines_for(isa);
    EW_TAKE(store, tree->points, capacity * axes);
    EW_TAKE(store, tree->keys, capacity);
    EW_TAKE(store, tree->slots, capacity);
    EW_TAKE(store, tree->contents, leaves * EW_LEAF * axes);
    EW_TAKE(store, tree->corners, 2 * leaves * axes);
    EW_TAKE(store, tree->depths, leaves * EW_LEAF);
    EW_TAKE(store, tree->deepest, 2 * leaves);
}

/* Quickselect on distinct keys, without a branch to mispredict. A pivot's place comes from a
 * hash, because fronts arrive sorted in all manner of ways. */
static void split_at(uint64_t *keys, size_t begin, size_t middle, size_t end) {
    while (end - begin > 1) {
        size_t chosen = begin + ew_mix(begin << 32 ^ end) % (end - begin), below = begin;
        uint64_t pivot = keys[chosen];
        keys[chosen] = keys[end - 1];
        for (size_t i = begin; i < end - 1; i++) {
            uint64_t key = keys[i];
            keys[i] = keys[below];
            keys[below] = key;
            below += key < pivot;
        }
        keys[end - 1] = keys[below];
        keys[below] = pivot;
        if (below == middle)
            return;
        *(below < middle ? &begin : &end) = below + (below < middle);
    }
}

static float *first_coordinate(const ew_pareto_tree *tree, size_t slot) {
    return tree->contents + slot / EW_LEAF * EW_LEAF * tree->axes + slot % EW_LEAF;
}

static void fill_leaf(ew_pareto_tree *tree, size_t leaf, const uint64_t *keys, size_t count) {
    for (size_t axis = 0; axis < tree->axes; axis++) {
        float *row = first_coordinate(tree, leaf * EW_LEAF) + axis * EW_LEAF, least = ABSENT;
        for (size_t i = 0; i < count; i++) {
            row[i] = tree->points[(uint32_t)keys[i] * tree->axes + axis];
            least = row[i] < least ? row[i] : least;
        }
        for (size_t i = count; i < EW_LEAF; i++)
            row[i] = ABSENT;
        tree->corners[(tree->leaves + leaf) * tree->axes + axis] = least;
    }
    for (size_t i = 0; i < count; i++)
        tree->slots[(uint32_t)keys[i]] = (uint32_t)(leaf * EW_LEAF + i);
}

void ew_tree_build(ew_pareto_tree *tree, size_t count, size_t axes) {
    size_t leaves = tree->leaves = leaves_for(count);
    uint64_t *keys = tree->keys;
    tree->axes = axes;
    for (size_t i = 0; i < count; i++)
        keys[i] = i;
    for (size_t nodes = 1, axis = 0; nodes < leaves; nodes *= 2, axis = (axis + 1) % axes) {
        for (size_t i = 0; i < count; i++) {
            uint32_t point = (uint32_t)keys[i];
            keys[i] = (uint64_t)ew_sort_key(tree->points[point * axes + axis]) << 32 | point;
        }
        for (size_t node = 0; node < nodes; node++)
            split_at(keys, node * count / nodes, (2 * node + 1) * count / (2 * nodes),
                     (node + 1) * count / nodes);
    }
    for (size_t leaf = 0; leaf < leaves; leaf++) {
        size_t begin = leaf * count / leaves;
        fill_leaf(tree, leaf, keys + begin, (leaf + 1) * count / leaves - begin);
    }
    for (size_t node = leaves - 1; node > 0; node--) {
        const float *left = tree->corners + 2 * node * axes, *right = left + axes;
        for (size_t axis = 0; axis < axes; axis++)
            tree->corners[node * axes + axis] = left[axis] < right[axis] ? left[axis] : right[axis];
    }
    memset(tree->depths, 0, leaves * EW_LEAF * sizeof *tree->depths);
    memset(tree->deepest, 0, 2 * leaves * sizeof *tree->deepest);
}

/* No point of the node is above `point` by less. */
static float least_excess(const ew_pareto_tree *tree, size_t node, const float *point) {
    const float *corner = tree->corners + node * tree->axes;
    float sum = 0;
    for (size_t axis = 0; axis < tree->axes; axis++) {
        float excess = (corner[axis] > point[axis] ? corner[axis] : point[axis]) - point[axis];
        sum += excess * excess;
    }
    return sum;
}

uint32_t ew_tree_deepen(ew_pareto_tree *tree, uint32_t point) {
    const float *place = tree->points + point * tree->axes;
    size_t pending[MOST_LEVELS] = {1};
    int32_t depth = 0;
    for (size_t waiting = 1; waiting > 0;) {
        size_t node = pending[--waiting];
        if (tree->deepest[node] <= depth || least_excess(tree, node, place) > 0)
            continue;
        if (node < tree->leaves) {
            size_t deeper = tree->deepest[2 * node + 1] > tree->deepest[2 * node];
            pending[waiting++] = 2 * node + 1 - deeper;
            pending[waiting++] = 2 * node + deeper;
            continue;
        }
        size_t slot = (node - tree->leaves) * EW_LEAF;
        int32_t found = tree->routines->deepest(first_coordinate(tree, slot), tree->depths + slot,
                                                place, tree->axes);
        depth = found > depth ? found : depth;
    }
    tree->depths[tree->slots[point]] = ++depth;
    size_t node = tree->leaves + tree->slots[point] / EW_LEAF;
    for (; node > 0 && tree->deepest[node] < depth; node /= 2)
        tree->deepest[node] = depth;
    return (uint32_t)depth;
}

float ew_tree_nearest(ew_pareto_tree *tree, uint32_t point, uint32_t *slot) {
    const float *place = tree->points + point * tree->axes;
    /* The point's own leaf comes first, and then the siblings on its way to the root. */
    size_t own = tree->leaves + tree->slots[point] / EW_LEAF, pending[2 * MOST_LEVELS], waiting = 0;
    for (int level = __builtin_ctzll(tree->leaves) - 1; level >= 0; level--)
        pending[waiting++] = own >> level ^ 1;
    pending[waiting++] = own;
    float least = INFINITY;
    ew_tree_remove(tree, point);
    while (waiting > 0) {
        size_t node = pending[--waiting];
        if (least_excess(tree, node, place) >= least)
            continue;
        if (node < tree->leaves) {
            pending[waiting++] = 2 * node + 1;
            pending[waiting++] = 2 * node;
            continue;
        }
        size_t first = (node - tree->leaves) * EW_LEAF;
        int32_t key = tree->routines->nearest(first_coordinate(tree, first), place, tree->axes);
        float excess = EW_FLOAT_FROM_BITS((uint32_t)(key & -EW_LEAF));
        *slot = excess < least ? (uint32_t)(first + key % EW_LEAF) : *slot;
        least = excess < least ? excess : least;
    }
    *first_coordinate(tree, tree->slots[point]) = place[0];
    return least;
}

void ew_tree_remove(ew_pareto_tree *tree, uint32_t point) {
    *first_coordinate(tree, tree->slots[point]) = ABSENT;
}

bool ew_tree_holds(const ew_pareto_tree *tree, uint32_t slot) {
    return *first_coordinate(tree, slot) != ABSENT;
}
