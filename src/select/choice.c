#include "select/choice.h"

#include <stdlib.h>

int ew_compare_features(const void *a, const void *b) {
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

static ew_fitness_value kmeans_means(ew_point point) {
    return (ew_fitness_value){point.first / (1.0 - point.first), 1.0 / point.second - 1};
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
        described->loss = NAN;
        ew_kmeans_sums(kmeans_means(point), split->view.rows.count, split->view.fitness.clusters,
                       &described->within, &described->between);
    }
    return true;
}

/* The mean distance between centroids, less two mean radii. */
static double cluster_gap(ew_point point) {
    ew_fitness_value means = kmeans_means(point);
    return means.separation - 2 * means.loss;
}

static size_t widest_gap(const ew_front *front) {
    size_t widest = 0;
    for (size_t i = 1; i < front->count; i++)
        if (cluster_gap(front->points[i]) >= cluster_gap(front->points[widest]))
            widest = i;
    return widest;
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
    *choice = (ew_choice){count, points, &points[count - 1 - (clustering ? widest_gap(front) : 0)]};
    return true;
}

const ew_front_point *ew_choice_within(const ew_choice *choice, size_t size) {
    size_t place = choice->count - 1;
    while (place > 0 && choice->front[place].size > size)
        place--;
    return &choice->front[place];
}
