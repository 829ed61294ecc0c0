/* Shuffles a target so that only its link with the features is lost. */
#ifndef EW_SELECT_VALIDATE_PERMUTATION_H
#define EW_SELECT_VALIDATE_PERMUTATION_H

#include "select/problem.h"

/* - Units with one target trade it whole, and the others shuffle theirs within themselves.
 * - A recording is turned round in time instead, which keeps its runs and its drift.
 * - Targets stay within a category of the confounders, so their link with those stays too.
 * It writes `target` only at the listed rows, which are ascending. Returns false without memory. */
bool ew_permute_target(const ew_problem *problem, ew_row_list list, uint64_t seed, uint32_t number,
                       double *target);

#endif
