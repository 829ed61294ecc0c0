/* A checked table with its fitness: what `select` and `score` both start from. */
#ifndef EW_SELECT_PROBLEM_H
#define EW_SELECT_PROBLEM_H

#include "base/arena.h"
#include "evowatt/select.h"
#include "select/values.h"

typedef struct ew_fitness_type ew_fitness_type;
typedef struct ew_target_type ew_target_type;
extern const ew_target_type ew_class_target, ew_number_target, ew_survival_target;

typedef struct ew_problem {
    const ew_table *table;
    ew_fitness_options fitness; /* with no default left open */
    const ew_fitness_type *fitness_type;
    const ew_target_type *target; /* NULL if the fitness ignores it */
    bool tries_neighbours; /* a split may leave the ridge fitness for that of nearest neighbours */
    uint64_t seed;
    uint64_t table_id; /* under which devices keep the table; 0 if they cannot scale it */
    /* An item is what a subset takes or leaves whole: a feature group, or else a feature. */
    ew_feature_groups feature_groups;
    uint32_t items;
    const double *costs; /* NULL, or one an item */
    /* What folds and samples keep in proportion: classes, numbered by first appearance so that
     * their codes cannot matter; or bands of a sorted numeric target; or a single stratum. */
    uint32_t *strata;
    uint32_t stratum_count;
    /* Rows that must stay together, numbered by first appearance. */
    uint32_t *units;
    uint32_t unit_count;
    bool time_ordered;   /* judged on all rows, for cutting the folds */
    bool shuffled_folds; /* they are not contiguous */
    size_t
        sparse_bytes; /* of ew_find_sparse_bytes; if not 0, dense copies keep in proportion to it */
    uint32_t positive; /* the stratum of the options' positive class, if they have one */
    bool has_gaps;
    bool fits_gaps;   /* those that go with the target get a value of their own */
    bool finds_pairs; /* those of the pair scan enter the searches */
} ew_problem;

/* Units start as the groups, or a row each. `original` is NULL, or the problem of the same
 * table under another target, whose checks then stand. Call ew_problem_free even after a failure.
 */
ew_status ew_problem_init(ew_problem *problem, const ew_table *table, const ew_problem *original,
                          const ew_fitness_options *fitness, uint64_t seed, ew_error *error);
void ew_problem_free(ew_problem *problem);

/* Checks them, and makes them the items. */
ew_status ew_problem_set_items(ew_problem *problem, ew_feature_groups groups, const double *costs,
                               ew_error *error);

typedef struct ew_feature_list {
    const uint32_t *features;
    size_t count;
} ew_feature_list;

/* The list may point at `item` itself. */
static inline ew_feature_list ew_item_features(const ew_problem *problem, const uint32_t *item) {
    const ew_feature_groups *groups = &problem->feature_groups;
    if (!groups->count)
        return (ew_feature_list){item, 1};
    return (ew_feature_list){groups->features + groups->starts[*item],
                             groups->starts[*item + 1] - groups->starts[*item]};
}

size_t ew_item_dimensions(const ew_problem *problem, uint32_t item);
size_t ew_count_dimensions(const ew_table *table, ew_feature_list list);

/* The items' features, ascending and without repeats. They are NULL without memory. */
ew_feature_list ew_features_of(const ew_problem *problem, const uint32_t *items, size_t count,
                               ew_arena *arena);

/* The numbers from 0 up to `count`; NULL without memory. */
uint32_t *ew_count_up(ew_arena *arena, size_t count);

/* Sorts, drops repeats, and returns how many are left. */
size_t ew_sort_distinct(uint32_t *numbers, size_t count);

/* Puts each row in one unit with partners[row]. Returns false without memory. */
bool ew_join_rows(ew_problem *problem, const uint32_t *partners);

/* Renumbers codes below `bound` by first appearance; returns their count, or 0 without memory. */
uint32_t ew_renumber(uint32_t *codes, size_t count, size_t bound);

static inline bool ew_is_code(double value, uint32_t bound) {
    return value >= 0 && value < bound && value == (uint32_t)value;
}

static inline bool ew_has_classes(const ew_problem *problem) {
    return problem->target == &ew_class_target;
}

/* Survival too is one number to a screen or a search. */
static inline bool ew_has_number(const ew_problem *problem) {
    return problem->target && !ew_has_classes(problem);
}

/* Linear models and probabilities grow with the classes. */
static inline bool ew_has_few_classes(const ew_problem *problem) {
    return problem->table->classes <= EW_MAX_REPORTED_CLASSES;
}

static inline uint32_t ew_feature_levels(const ew_table *table, size_t feature) {
    return table->levels ? table->levels[feature] : 0;
}

static inline uint32_t ew_feature_dimensions(const ew_table *table, size_t feature) {
    return ew_feature_levels(table, feature) ? ew_feature_levels(table, feature) : 1;
}

#endif
