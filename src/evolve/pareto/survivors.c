/* Thins a front one point at a time, always the one with the least room. Cutting all at once, by
 * the room that each had at first, leaves gaps. */
#include "base/memory.h"
#include "evolve/pareto/ranker.h"

static const uint32_t NONE = UINT32_MAX;

typedef struct front {
    ew_ranker *ranker;
    const double *values;
    const uint32_t *points; /* by rising first objective */
    size_t count;
} front;

/* From 0 to 1 across the front. Halves cannot overflow when subtracted. */
static double scaled(const front *thinned, size_t member, size_t axis) {
    const ew_ranker *ranker = thinned->ranker;
    double value = thinned->values[thinned->points[member] * ranker->objectives + axis];
    return (value / 2 - ranker->lowest[axis] / 2) * ranker->scales[axis];
}

static void measure_spans(const front *thinned) {
    ew_ranker *ranker = thinned->ranker;
    for (size_t axis = 0; axis < ranker->objectives; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < thinned->count; i++) {
            double value = thinned->values[thinned->points[i] * ranker->objectives + axis];
            low = value < low ? value : low;
            high = value > high ? value : high;
        }
        ranker->lowest[axis] = low;
        ranker->scales[axis] = 1 / (high / 2 - low / 2 + 1e-300);
    }
}

static void link_members(const front *thinned) {
    ew_ranker *ranker = thinned->ranker;
    size_t axes = ranker->objectives;
    if (axes == 2) {
        for (uint32_t i = 0; i < thinned->count; i++) {
            ranker->before[i] = i - 1;
            ranker->after[i] = i + 1 < thinned->count ? i + 1 : NONE;
        }
        return;
    }
    for (size_t i = 0; i < thinned->count; i++)
        for (size_t axis = 0; axis < axes; axis++)
            ranker->tree.points[i * axes + axis] = (float)scaled(thinned, i, axis);
    ew_tree_build(&ranker->tree, thinned->count, axes);
}

/* Room, then the member. With two objectives room is the area that the member alone dominates.
 * With more it is how far the member is ahead of its nearest rival (Li, Yang and Liu's shifted
 * distance), whose slot goes to `after`. Both favour points that have converged. */
static uint64_t key_of(const front *thinned, uint32_t member) {
    ew_ranker *ranker = thinned->ranker;
    uint32_t before = ranker->before[member], after = ranker->after[member];
    float room = INFINITY;
    if (ranker->objectives > 2)
        room = ew_tree_nearest(&ranker->tree, member, &ranker->after[member]);
    else if (before != NONE && after != NONE)
        room = (float)((scaled(thinned, after, 0) - scaled(thinned, member, 0)) *
                       (scaled(thinned, before, 1) - scaled(thinned, member, 1)));
    return (uint64_t)ew_sort_key(room) << 32 | member;
}

static void remove_member(ew_ranker *ranker, uint32_t member) {
    if (ranker->objectives > 2) {
        ew_tree_remove(&ranker->tree, member);
        return;
    }
    uint32_t before = ranker->before[member], after = ranker->after[member];
    if (before != NONE)
        ranker->after[before] = after;
    if (after != NONE)
        ranker->before[after] = before;
}

static void sink(uint64_t *heap, size_t size, size_t place, uint64_t key) {
    for (size_t child; (child = 2 * place + 1) < size; place = child) {
        child += child + 1 < size && heap[child + 1] < heap[child];
        if (key <= heap[child])
            break;
        heap[place] = heap[child];
    }
    heap[place] = key;
}

/* A removal only ever gives others more room, so a key is renewed when it comes to the top. */
static void thin(const front *thinned, size_t keep, uint32_t *survivors) {
    ew_ranker *ranker = thinned->ranker;
    uint64_t *heap = ranker->heap;
    size_t size = thinned->count;
    measure_spans(thinned);
    link_members(thinned);
    for (size_t i = size; i-- > 0;)
        sink(heap, size, i, key_of(thinned, (uint32_t)i));
    while (size > keep) {
        uint32_t member = (uint32_t)heap[0];
        bool current =
            ranker->objectives > 2 && ew_tree_holds(&ranker->tree, ranker->after[member]);
        uint64_t key = current ? heap[0] : key_of(thinned, member);
        if (key <= heap[0]) {
            remove_member(ranker, member);
            key = heap[--size];
        }
        sink(heap, size, 0, key);
    }
    while (size-- > 0) {
        survivors[size] = thinned->points[(uint32_t)heap[0]];
        sink(heap, size, 0, heap[size]);
    }
}

/* Leaves starts[f] at the end of front f in `grouped`. */
static void group_by_front(ew_ranker *ranker, size_t count, size_t fronts) {
    memset(ranker->starts, 0, (fronts + 1) * sizeof *ranker->starts);
    for (size_t i = 0; i < count; i++)
        ranker->starts[ranker->fronts[ranker->items[i].index] + 1]++;
    for (size_t i = 0; i < fronts; i++)
        ranker->starts[i + 1] += ranker->starts[i];
    for (size_t i = 0; i < count; i++) {
        uint32_t point = ranker->items[i].index;
        ranker->grouped[ranker->starts[ranker->fronts[point]]++] = point;
    }
}

void ew_choose_survivors(ew_ranker *ranker, const double *values, const double *violations,
                         size_t count, size_t keep, uint32_t *survivors) {
    ew_sort_item *items = ranker->items;
    for (size_t i = 0; i < count; i++)
        items[i].index = (uint32_t)i;
    ew_sort_by(items, ranker->spare, count, violations, 1);
    size_t feasible = count;
    for (; feasible > 0 && violations[items[feasible - 1].index] > 0; feasible--)
        if (feasible <= keep)
            survivors[feasible - 1] = items[feasible - 1].index;

    group_by_front(ranker, feasible, ew_find_fronts(ranker, values, feasible));
    for (size_t next = 0, kept = 0; kept < ew_min(keep, feasible); kept = ranker->starts[next++]) {
        front thinned = {ranker, values, ranker->grouped + kept, ranker->starts[next] - kept};
        if (thinned.count == 1)
            survivors[kept] = thinned.points[0];
        else
            thin(&thinned, ew_min(thinned.count, keep - kept), survivors + kept);
    }
}
