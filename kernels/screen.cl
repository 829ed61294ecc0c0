/* Finds the shares of each column's variance that the target explains. The kernel's own input is
 * the strata's sizes and the target. */
#include "kernels/columns.h"

EW_KERNEL void ew_kernel(const EW_GLOBAL float *table, const EW_GLOBAL ew_u32 *input,
                         EW_GLOBAL ew_shares *shares, EW_GLOBAL float *scratch,
                         ew_column_plan plan EW_SHARED_ARGUMENT) {
    ew_strata strata = {plan.own[0], plan.own[1], plan.own[2] != 0, input + plan.extra,
                        (const EW_GLOBAL float *)(input + plan.extra + plan.own[0])};
    ew_squares squares = {{0, 0}, {0, 0}};
    ew_add_squares(&strata, ew_scale_own_column(table, input, plan, scratch), plan.columns,
                   &squares);
    shares[EW_OWN_COLUMN] = ew_shares_of(squares, strata.rows, true);
}
