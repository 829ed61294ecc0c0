/* Checks a selection's options and fills in their defaults, from the table alone. */
#ifndef EW_SELECT_SETTINGS_H
#define EW_SELECT_SETTINGS_H

#include "base/memory.h"
#include "select/problem.h"

/* Afterwards `keep` lists items, ascending, and lives in the arena. It settles the problem's
 * fitness too. */
ew_status ew_settle_options(ew_problem *problem, ew_select_options *options, ew_arena *arena,
                            ew_error *error);

/* The most that a subset may cost, and what the kept items leave of that. They may be infinite. */
double ew_cost_limit(const ew_select_options *options);
double ew_cost_allowance(const ew_select_options *options);

/* The sizes at which subsets are tried: every one at first, then in steps. Returns their count;
 * `sizes` may be NULL. */
size_t ew_list_sizes(const ew_select_options *options, size_t *sizes);

/* The places in a subset of that size that are not kept, counted as at least ten. */
static inline size_t ew_free_places(const ew_select_options *options, size_t size) {
    return ew_max(10, size - options->keep_count);
}

/* The most rows for work that grows with their square. */
enum { EW_NEIGHBOUR_ROWS = 1024 };
static inline uint32_t ew_neighbour_rows(const ew_select_options *options) {
    return (uint32_t)ew_min(EW_NEIGHBOUR_ROWS, options->sample);
}

/* How many searches make one selection. */
static inline size_t ew_search_count(const ew_select_options *options) {
    return options->resamples ? (size_t)options->resamples : 1;
}

static inline bool ew_wants_threshold(const ew_select_options *options) {
    return options->sensitivity > 0 || options->specificity > 0;
}

static inline bool ew_has_spectra(const ew_select_options *options) {
    return options->bands || options->transform == EW_TRANSFORM_SNV ||
           options->transform == EW_TRANSFORM_DERIVATIVE;
}

static inline bool ew_scorer_searches(const ew_select_options *options) {
    return options->scorer && options->scorer_role == EW_SCORER_SEARCHES;
}

#endif
