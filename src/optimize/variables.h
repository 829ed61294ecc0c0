/* The variables as the user has them, and as a search sees them. A category is an integer without
 * an order. A variable on a log scale is a real number from 1 to 2, even if it is an integer. */
#ifndef EW_OPTIMIZE_VARIABLES_H
#define EW_OPTIMIZE_VARIABLES_H

#include "evolve/pareto/ranker.h"

enum { EW_MOST_MEMBERS = EW_MOST_RANKED / 4 }; /* of all islands together */

typedef struct ew_variables {
    ew_space box;                 /* the user's */
    const ew_variable *described; /* or NULL */
    bool has_logs;
    const double *starts, *encoded_starts;
    size_t start_count;
} ew_variables;

/* Checks the variables and the starts, copies them to the store, and sets the search's space. */
ew_status ew_variables_settle(ew_variables *variables, const ew_optimize_problem *problem,
                              const ew_optimize_options *options, ew_store *store, ew_space *space,
                              ew_error *error);
/* Turns a point of the search into the user's, in place. Bounds and starts come back exactly. */
void ew_variables_decode(const ew_variables *variables, double *point);
/* A hash of the scales and the categories; 0 without any. */
uint64_t ew_variables_identity(const ew_variables *variables);

/* These give NULL for NULL. */
void *ew_store_copy(ew_store *store, const void *from, size_t count, size_t size);
const char *ew_store_text(ew_store *store, const char *text);
const ew_variable *ew_store_described(ew_store *store, const ew_variable *described, size_t count);

#endif
