#include "select/search/choice.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/error.h"
#include "select/fitness/fitness.h"
#include "select/search/consensus.h"

static ew_fitness_value kmeans_means(ew_point point) {
    return (ew_fitness_value){point.first / (1.0 - point.first), 1.0 / point.second - 1};
}

static bool describe(const ew_problem *problem, const ew_split *split, const ew_subset *subset,
                     ew_point point, ew_arena *arena, ew_front_point *described) {
    uint32_t *items = ew_arena_allocate(arena, subset->size, sizeof *items);
    if (!items)
        return false;
    for (uint32_t i = 0; i < subset->size; i++)
        items[i] = split->shortlist[subset->features[i]];
    qsort(items, subset->size, sizeof *items, ew_compare_indices);
    ew_feature_list list = problem->feature_groups.count
                               ? ew_features_of(problem, items, subset->size, arena)
                               : (ew_feature_list){items, subset->size};
    double cost = problem->costs ? ew_subset_cost(&split->task.space, subset) : NAN;
    *described = (ew_front_point){.size = list.count,
                                  .features = list.features,
                                  .group_count = subset->size,
                                  .groups = items,
                                  .cost = cost,
                                  .loss = point.first,
                                  .within = NAN,
                                  .between = NAN};
    const ew_view *view = &split->whole;
    if (view->type->unsupervised) {
        described->loss = NAN;
        ew_kmeans_sums(kmeans_means(point), view->rows.count, view->fitness.clusters,
                       &described->within, &described->between);
    }
    return list.features != NULL;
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

static bool read_front(const ew_problem *problem, const ew_split *split, const ew_front *front,
                       ew_arena *arena, ew_select_choice *choice) {
    size_t count = front->count;
    bool clustering = !problem->target;
    ew_front_point *points = ew_arena_allocate(arena, count, sizeof *points);
    if (!points)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!describe(problem, split, ew_front_genome(front, i), front->points[i], arena,
                      &points[clustering ? count - 1 - i : i]))
            return false;
    /* The loss already charges for each feature, so its least is the choice. */
    *choice =
        (ew_select_choice){count, points, &points[count - 1 - (clustering ? widest_gap(front) : 0)],
                           ew_front_hypervolume(front)};
    return true;
}

ew_status ew_choose(const ew_scope *scope, const ew_split *split, const ew_search *searches,
                    ew_arena *arena, ew_select_choice *choice, ew_error *error) {
    const ew_search_plan *plan = &searches->plan;
    bool voted = scope->options->resamples || scope->options->scorer;
    ew_front front = {0};
    ew_status status = EW_OK;
    if (voted)
        status = ew_front_init(&front, plan->front_size, plan->genome_size, plan->reference)
                     ? ew_find_consensus(scope, split, searches, &front, error)
                     : EW_FAIL_MEMORY(error);
    if (status == EW_OK &&
        !read_front(scope->problem, split, voted ? &front : &searches->front, arena, choice))
        status = EW_FAIL_MEMORY(error);
    ew_front_free(&front);
    return status;
}

const ew_front_point *ew_choice_within(const ew_select_choice *choice, size_t size) {
    size_t place = choice->count - 1;
    while (place > 0 && choice->front[place].group_count > size)
        place--;
    return &choice->front[place];
}
