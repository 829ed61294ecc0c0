/* The items of a problem: its feature groups, or its features. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "select/problem.h"

static const double GREATEST_COST = 1e30; /* sums of costs are ranked as floats */

size_t ew_sort_distinct(uint32_t *numbers, size_t count) {
    size_t distinct = 0;
    qsort(numbers, count, sizeof *numbers, ew_compare_indices);
    for (size_t i = 0; i < count; i++)
        if (distinct == 0 || numbers[i] != numbers[distinct - 1])
            numbers[distinct++] = numbers[i];
    return distinct;
}

static ew_status check_costs(const ew_problem *problem, ew_error *error) {
    if (!problem->target)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "kmeans has its own two objectives, so it takes no --costs");
    bool any = false;
    for (uint32_t item = 0; item < problem->items; item++) {
        if (!(problem->costs[item] >= 0 && problem->costs[item] <= GREATEST_COST))
            return EW_FAIL(error, EW_BAD_INPUT, "a cost must be from 0 to %g, not %g",
                           GREATEST_COST, problem->costs[item]);
        any |= problem->costs[item] > 1 / GREATEST_COST;
    }
    return any ? EW_OK : EW_FAIL(error, EW_BAD_INPUT, "every cost is 0; leave --costs out");
}

ew_status ew_problem_set_items(ew_problem *problem, ew_feature_groups groups, const double *costs,
                               ew_error *error) {
    if (groups.count > INT32_MAX)
        return EW_FAIL(error, EW_BAD_INPUT, "there may be at most %d feature groups", INT32_MAX);
    for (size_t group = 0; group < groups.count; group++) {
        bool valid = groups.starts[group] < groups.starts[group + 1];
        for (size_t at = groups.starts[group]; at < groups.starts[group + 1]; at++)
            valid &= groups.features[at] < problem->table->features;
        if (!valid)
            return EW_FAIL(error, EW_BAD_INPUT,
                           "feature group %zu must list one or more of the table's features",
                           group);
    }
    problem->feature_groups = groups;
    problem->items = (uint32_t)(groups.count ? groups.count : problem->table->features);
    problem->costs = costs;
    return costs ? check_costs(problem, error) : EW_OK;
}

size_t ew_count_dimensions(const ew_table *table, ew_feature_list list) {
    size_t dimensions = 0;
    for (size_t i = 0; i < list.count; i++)
        dimensions += ew_feature_dimensions(table, list.features[i]);
    return dimensions;
}

size_t ew_item_dimensions(const ew_problem *problem, uint32_t item) {
    return ew_count_dimensions(problem->table, ew_item_features(problem, &item));
}

ew_feature_list ew_features_of(const ew_problem *problem, const uint32_t *items, size_t count,
                               ew_arena *arena) {
    size_t listed = 0;
    for (size_t i = 0; i < count; i++)
        listed += ew_item_features(problem, &items[i]).count;
    uint32_t *features = ew_arena_allocate(arena, listed, sizeof *features), *next = features;
    if (!features)
        return (ew_feature_list){0};
    for (size_t i = 0; i < count; i++) {
        ew_feature_list members = ew_item_features(problem, &items[i]);
        next = mempcpy(next, members.features, members.count * sizeof *next);
    }
    return (ew_feature_list){features, ew_sort_distinct(features, listed)};
}
