/* Seeded tables for tests. They are built from exact operations, so every machine makes the same.
 */
#ifndef EW_TESTS_MADE_TABLE_H
#define EW_TESTS_MADE_TABLE_H

#include "evowatt/evowatt.h"

typedef struct table_recipe {
    uint32_t seed, rows, features;
    uint32_t classes;     /* 0 for a numeric target */
    uint32_t informative; /* the first features follow the target */
    uint32_t group_rows;  /* 0 for no groups */
    bool coarse;          /* three values, so that distances tie */
    bool messy;           /* gaps, and every seventh feature is text */
    bool product;         /* the last feature follows the target times the one before it */
} table_recipe;

typedef struct made_table {
    ew_table table;
    float *values;
    double *target;
    uint32_t *levels, *groups;
} made_table;

made_table make_table(table_recipe recipe);
void free_table(made_table *made);

/* Changes if any figure or subset of the selection does. */
uint64_t selection_digest(const ew_selection *selection);

/* Aborts on failure. */
ew_selection *run_selection(const ew_table *table, const ew_select_options *options,
                            ew_runtime_options machine);

#endif
