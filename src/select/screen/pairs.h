/* The pair scan: tests the product of every two columns against the target, as one product of
 * integer matrices. It finds features that matter only together. */
#ifndef EW_SELECT_SCREEN_PAIRS_H
#define EW_SELECT_SCREEN_PAIRS_H

#include "select/models/matrix.h"
#include "select/targets/target.h"

/* How many columns a scan can afford. */
size_t ew_affordable_pair_columns(const ew_coded_target *target);

/* Bonferroni's bound for a scan. */
float ew_significant_pair_z(size_t columns, const ew_coded_target *target);

/* Gives each column the greatest size of z among its products, if that is above `least_z`. Returns
 * false without memory. */
bool ew_scan_pairs(const ew_kernels *kernels, ew_columns columns, const ew_coded_target *target,
                   float least_z, float *scores);

#endif
