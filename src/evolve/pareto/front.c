#include "evolve/pareto/front.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

bool ew_front_init(ew_front *front, uint32_t capacity, size_t genome_size, ew_point reference) {
    *front = (ew_front){.capacity = capacity, .genome_size = genome_size, .reference = reference};
    front->points = ew_allocate((size_t)capacity + 1, sizeof *front->points);
    front->genomes = ew_allocate((size_t)capacity + 1, genome_size);
    return front->points && front->genomes;
}

void ew_front_free(ew_front *front) {
    free(front->points);
    free(front->genomes);
    *front = (ew_front){0};
}

static void move_tail(ew_front *front, uint32_t from, uint32_t to) {
    size_t moved = front->count - from;
    if (from == to)
        return;
    memmove(front->points + to, front->points + from, moved * sizeof *front->points);
    memmove(ew_front_genome(front, to), ew_front_genome(front, from), moved * front->genome_size);
    front->count = to + (uint32_t)moved;
}

static double own_area(const ew_front *front, uint32_t index) {
    const ew_point *point = &front->points[index];
    ew_point corner = front->reference;
    if (index > 0)
        corner.first = fminf(corner.first, point[-1].first);
    if (index + 1 < front->count)
        corner.second = fminf(corner.second, point[1].second);
    return fmax(0, (double)corner.first - point->first) *
           fmax(0, (double)corner.second - point->second);
}

void ew_front_offer(ew_front *front, ew_point point, const void *genome) {
    uint32_t place = 0;
    for (uint32_t i = 0; i < front->count; i++)
        place += front->points[i].second <= point.second;
    if (place > 0 && front->points[place - 1].first <= point.first)
        return;
    if (place > 0 && front->points[place - 1].second == point.second)
        place--;
    uint32_t survivor = place;
    while (survivor < front->count && front->points[survivor].first >= point.first)
        survivor++;
    move_tail(front, survivor, place + 1);
    front->points[place] = point;
    memcpy(ew_front_genome(front, place), genome, front->genome_size);

    if (front->count > front->capacity) {
        uint32_t least = 0;
        for (uint32_t i = 1; i < front->count; i++)
            if (own_area(front, i) < own_area(front, least))
                least = i;
        move_tail(front, least + 1, least);
    }
}

double ew_front_hypervolume(const ew_front *front) {
    ew_point reference = front->reference;
    double area = 0, covered_from = reference.first;
    for (uint32_t i = 0; i < front->count; i++) {
        ew_point point = front->points[i];
        if (point.first >= covered_from || point.second >= reference.second)
            continue;
        area += (covered_from - point.first) * ((double)reference.second - point.second);
        covered_from = point.first;
    }
    return area;
}
