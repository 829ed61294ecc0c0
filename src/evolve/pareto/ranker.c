#include "evolve/pareto/ranker.h"
#include "base/memory.h"

void ew_ranker_take(ew_ranker *ranker, ew_store *store, size_t capacity, size_t objectives,
                    ew_isa isa) {
    ranker->objectives = objectives;
    EW_TAKE(store, ranker->items, capacity);
    EW_TAKE(store, ranker->spare, capacity);
    EW_TAKE(store, ranker->fronts, capacity);
    EW_TAKE(store, ranker->lowest, ew_max(capacity, objectives));
    EW_TAKE(store, ranker->scales, objectives);
    EW_TAKE(store, ranker->starts, capacity + 1);
    EW_TAKE(store, ranker->grouped, capacity);
    EW_TAKE(store, ranker->before, capacity);
    EW_TAKE(store, ranker->after, capacity);
    EW_TAKE(store, ranker->heap, capacity);
    if (objectives > 2)
        ew_tree_take(&ranker->tree, store, capacity, objectives, isa);
}

/* Points arrive by rising first objective, so only each front's least second one matters, and
 * those rise from front to front. */
static uint32_t sweep_pairs(ew_ranker *ranker, const double *values, size_t count) {
    ew_sort_item *items = ranker->items;
    ew_sort_by(items, ranker->spare, count, values, 2);
    for (size_t begin = 0, end; begin < count; begin = end) {
        for (end = begin + 1; end < count && items[end].key == items[begin].key;)
            end++;
        if (end - begin > 1)
            ew_sort_by(items + begin, ranker->spare, end - begin, values + 1, 2);
    }
    uint32_t fronts = 0;
    for (size_t i = 0; i < count; i++) {
        double second = values[2 * (size_t)items[i].index + 1];
        uint32_t front = 0;
        for (uint32_t left = fronts; left > 0;) {
            uint32_t half = left / 2;
            bool dominated = ranker->lowest[front + half] <= second;
            front += dominated ? half + 1 : 0;
            left = dominated ? left - half - 1 : half;
        }
        ranker->lowest[front] = second;
        ranker->fronts[items[i].index] = front;
        fronts += front == fronts;
    }
    return fronts;
}

/* The sorts leave the points in an order in which none follows one that it dominates. On the way
 * each value becomes its place in its objective, which a float holds without loss. */
static uint32_t sweep_tree(ew_ranker *ranker, const double *values, size_t count) {
    ew_sort_item *items = ranker->items;
    ew_pareto_tree *tree = &ranker->tree;
    size_t axes = ranker->objectives - 1;
    uint32_t *in_tree = ranker->fronts, fronts = 0;
    for (size_t i = 0; i < count; i++)
        in_tree[items[i].index] = (uint32_t)i;
    for (size_t axis = axes; axis > 0; axis--) {
        ew_sort_by(items, ranker->spare, count, values + axis, ranker->objectives);
        for (size_t i = 0, place = 0; i < count; i++) {
            place += i > 0 && items[i].key != items[i - 1].key;
            tree->points[in_tree[items[i].index] * axes + axis - 1] = (float)place;
        }
    }
    ew_sort_by(items, ranker->spare, count, values, ranker->objectives);
    ew_tree_build(tree, count, axes);
    for (size_t i = 0; i < count; i++) {
        uint32_t depth = ew_tree_deepen(tree, in_tree[items[i].index]);
        ranker->fronts[items[i].index] = depth - 1;
        fronts += depth > fronts;
    }
    return fronts;
}

uint32_t ew_find_fronts(ew_ranker *ranker, const double *values, size_t count) {
    return ranker->objectives == 2 ? sweep_pairs(ranker, values, count)
                                   : sweep_tree(ranker, values, count);
}
