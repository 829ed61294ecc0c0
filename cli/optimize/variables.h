/* Reads the lists that describe variables and points. Results go into the arena. */
#ifndef EW_CLI_OPTIMIZE_VARIABLES_H
#define EW_CLI_OPTIMIZE_VARIABLES_H

#include "base/arena.h"
#include "evowatt/optimize.h"

/* Between commas; 0 for NULL. */
size_t count_items(const char *list);

/* For a problem that has its number of variables. Either list may be NULL. An item of the bounds is
 * [NAME=]LO:HI[:log][:int] or [NAME=]A/B/C. */
ew_status read_variables(const char *bounds, const char *integers, ew_optimize_problem *problem,
                         ew_arena *arena, ew_error *error);

/* A list of `count` numbers. Where `described` has categories, it holds one of those instead. */
ew_status read_numbers(const char *option, const char *list, size_t count, const char *each,
                       const ew_variable *described, ew_arena *arena, const double **numbers,
                       ew_error *error);

#endif
