/* Reduces each column to signs, a group for each strip. The kernel's own input is the jitters. */
#include "kernels/columns.h"
#include "kernels/random.h"
#include "kernels/signs.h"

EW_KERNEL void ew_kernel(const EW_GLOBAL float *table, const EW_GLOBAL ew_u32 *input,
                         EW_GLOBAL unsigned char *signs, EW_GLOBAL float *scratch,
                         ew_column_plan plan EW_SHARED_ARGUMENT) {
    const EW_GLOBAL float *jitters = (const EW_GLOBAL float *)(input + plan.extra);
    ew_pack_signs(ew_scale_own_column(table, input, plan, scratch), plan.columns, plan.rows,
                  jitters + ew_mix(plan.first + EW_OWN_COLUMN) % plan.rows,
                  signs + (size_t)EW_GROUP * (plan.rows / 4) * EW_SIGN_STRIP + EW_LANE);
}
