/* Shuffles a target so that only its link with the features is lost. */
#ifndef EW_SELECT_VALIDATE_PERMUTATION_H
#define EW_SELECT_VALIDATE_PERMUTATION_H

#include "select/problem.h"

/* - Units with one target are permuted whole, and in the others the targets are permuted within.
 * - In a time series the targets are shifted circularly, which preserves their autocorrelation.
 * - Targets stay within a category of the confounders, so their link with those stays too.
 * - With `by_blocks`, the rows of one class in a group with several stay together too.
 * It writes `target` only at the listed rows, which are ascending. Returns false without memory. */
bool ew_permute_target(const ew_problem *problem, ew_row_list list, uint64_t seed, uint32_t number,
                       bool by_blocks, double *target);

#endif
