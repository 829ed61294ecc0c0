/* Checks a selection's options and fills in their defaults, from the table alone. */
#ifndef EW_SELECT_SETTINGS_H
#define EW_SELECT_SETTINGS_H

#include "select/problem.h"

/* Afterwards `keep` lists items, ascending, and lives in the arena. */
ew_status ew_settle_options(const ew_problem *problem, ew_select_options *options, ew_arena *arena,
                            ew_error *error);

/* The most that a subset may cost, and what the kept items leave of that. They may be infinite. */
double ew_cost_limit(const ew_select_options *options);
double ew_cost_allowance(const ew_select_options *options);

/* How many searches make one selection. */
static inline size_t ew_search_count(const ew_select_options *options) {
    return options->resamples ? (size_t)options->resamples : 1;
}

static inline bool ew_scorer_searches(const ew_select_options *options) {
    return options->scorer && options->scorer_role == EW_SCORER_SEARCHES;
}

#endif
