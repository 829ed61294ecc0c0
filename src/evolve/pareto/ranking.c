#include "evolve/pareto/ranking.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "base/sort.h"

static const uint32_t NO_POINT = UINT32_MAX;

size_t ew_rank_scratch_size(size_t count) {
    return count * (2 * sizeof(ew_sort_item) + 3 * sizeof(uint32_t) + sizeof(float));
}

/* Points arrive by rising first objective, so a front's latest point has its least second one,
 * and those values rise from front to front. */
static uint32_t find_front(const ew_point *points, const uint32_t *latest, uint32_t front_count,
                           float second) {
    uint32_t low = 0;
    while (front_count > 0) {
        uint32_t half = front_count / 2;
        bool dominated = points[latest[low + half]].second <= second;
        low += dominated ? half + 1 : 0;
        front_count = dominated ? front_count - half - 1 : half;
    }
    return low;
}

static ew_point inverse_spans(const ew_point *points, uint32_t count) {
    ew_point low = points[0], high = points[0];
    for (uint32_t i = 1; i < count; i++) {
        low.first = points[i].first < low.first ? points[i].first : low.first;
        low.second = points[i].second < low.second ? points[i].second : low.second;
        high.first = points[i].first > high.first ? points[i].first : high.first;
        high.second = points[i].second > high.second ? points[i].second : high.second;
    }
    const float least_span = 1e-20F;
    return (ew_point){1 / (high.first - low.first + least_span),
                      1 / (high.second - low.second + least_span)};
}

void ew_rank(const ew_point *points, uint32_t count, uint32_t *order, uint32_t *fronts,
             void *scratch) {
    if (count == 0)
        return;
    ew_sort_item *items = scratch, *spare = items + count;
    uint32_t *latest = (uint32_t *)(spare + count), *previous = latest + count;
    uint32_t *front_of = fronts ? fronts : previous + count;
    float *room = (float *)(previous + 2 * (size_t)count);

    for (uint32_t i = 0; i < count; i++)
        items[i] = (ew_sort_item){
            (uint64_t)ew_sort_key(points[i].first) << 32 | ew_sort_key(points[i].second), i};
    ew_sort(items, spare, count);

    ew_point scale = inverse_spans(points, count);
    uint32_t front_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t point = items[i].index;
        uint32_t front = find_front(points, latest, front_count, points[point].second);
        uint32_t middle = front < front_count ? latest[front] : NO_POINT;
        if (middle != NO_POINT && previous[middle] != NO_POINT) {
            ew_point before = points[previous[middle]];
            room[middle] = (points[point].first - before.first) * scale.first +
                           (before.second - points[point].second) * scale.second;
        }
        front_count += front == front_count;
        front_of[point] = front;
        previous[point] = middle;
        room[point] = INFINITY;
        latest[front] = point;
    }

    for (uint32_t i = 0; i < count; i++)
        items[i].key =
            (uint64_t)front_of[items[i].index] << 32 | ~ew_sort_key(room[items[i].index]);
    ew_sort(items, spare, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = items[i].index;
}
