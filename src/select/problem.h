/* A checked table with its fitness: what `select` and `score` both start from. */
#ifndef EW_SELECT_PROBLEM_H
#define EW_SELECT_PROBLEM_H

#include "evowatt/select.h"

typedef struct ew_problem {
    const ew_table *table;
    ew_fitness_options fitness; /* with no default left open */
    uint64_t seed;
    /* What folds and samples keep in proportion: classes, numbered by first appearance so that
     * their codes cannot matter; or bands of a sorted numeric target; or a single stratum. */
    uint32_t *strata;
    uint32_t stratum_count;
    /* Rows that must stay together, numbered by first appearance. */
    uint32_t *units;
    uint32_t unit_count;
    bool time_ordered; /* judged on all rows, for cutting the folds */
} ew_problem;

/* Rows of the table. Whoever makes a list frees `rows`. */
typedef struct ew_row_list {
    uint32_t *rows;
    uint32_t count;
} ew_row_list;

/* Units start as the groups, or a row each. Call ew_problem_free even after a failure. */
ew_status ew_problem_init(ew_problem *problem, const ew_table *table,
                          const ew_fitness_options *fitness, uint64_t seed, ew_error *error);
void ew_problem_free(ew_problem *problem);

/* Puts each row in one unit with partners[row]. Returns false without memory. */
bool ew_join_rows(ew_problem *problem, const uint32_t *partners);

/* Renumbers codes below `bound` by first appearance; returns their count, or 0 without memory. */
uint32_t ew_renumber(uint32_t *codes, size_t count, size_t bound);

static inline bool ew_has_classes(const ew_problem *problem) {
    return problem->fitness.kind == EW_FITNESS_MARGIN || problem->fitness.kind == EW_FITNESS_ERROR;
}

static inline const float *ew_column(const ew_table *table, size_t feature) {
    return table->values + feature * table->rows;
}

static inline uint32_t ew_levels(const ew_table *table, size_t feature) {
    return table->levels ? table->levels[feature] : 0;
}

static inline uint32_t ew_feature_dimensions(const ew_table *table, size_t feature) {
    return ew_levels(table, feature) ? ew_levels(table, feature) : 1;
}

#endif
