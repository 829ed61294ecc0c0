#include "select/choice.h"

#include <stdlib.h>

int ew_compare_features(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static bool describe(const ew_split *split, const ew_subset *subset, ew_point point,
                     ew_arena *arena, ew_front_point *described) {
    uint32_t *features = ew_arena_allocate(arena, subset->size, sizeof *features);
    if (!features)
        return false;
    for (uint32_t i = 0; i < subset->size; i++)
        features[i] = split->survey.ranking[subset->features[i]];
    qsort(features, subset->size, sizeof *features, ew_compare_features);
    *described = (ew_front_point){subset->size, features, point.first, NAN, NAN};
    if (split->view.fitness.kind == EW_FITNESS_KMEANS) {
        ew_fitness_value means = {point.first / (1.0 - point.first), 1.0 / point.second - 1};
        described->loss = NAN;
        ew_kmeans_sums(means, split->view.rows.count, split->view.fitness.clusters,
                       &described->within, &described->between);
    }
    return true;
}

/* The point farthest above the line between the front's ends. */
static const ew_front_point *find_knee(const ew_front_point *front, size_t count) {
    double across = front[count - 1].within - front->within;
    double up = front[count - 1].between - front->between, best = 0;
    const ew_front_point *knee = front;
    for (const ew_front_point *point = front; point < front + count; point++) {
        double height =
            (point->between - front->between) * across - (point->within - front->within) * up;
        if (height > best) {
            best = height;
            knee = point;
        }
    }
    return knee;
}

bool ew_choose(const ew_split *split, const ew_front *front, ew_arena *arena, ew_choice *choice) {
    size_t count = front->count;
    bool clustering = split->view.fitness.kind == EW_FITNESS_KMEANS;
    ew_front_point *points = ew_arena_allocate(arena, count, sizeof *points);
    if (!points)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!describe(split, ew_front_genome(front, i), front->points[i], arena,
                      &points[clustering ? count - 1 - i : i]))
            return false;
    /* The loss already charges for each feature, so its least is the choice. */
    *choice =
        (ew_choice){count, points, clustering ? find_knee(points, count) : &points[count - 1]};
    return true;
}

const ew_front_point *ew_choice_within(const ew_choice *choice, size_t size) {
    size_t place = choice->count - 1;
    while (place > 0 && choice->front[place].size > size)
        place--;
    return &choice->front[place];
}
