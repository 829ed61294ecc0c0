/* The ridge fitness, a group for each candidate: Cholesky's method on the subset's products, with
 * the target's rows below them. Threads share the rows of each column. */
#include "kernels/group.h"

EW_KERNEL void ew_kernel(const EW_GLOBAL float *resident, const EW_GLOBAL ew_u32 *input,
                         EW_GLOBAL ew_u32 *output, EW_GLOBAL ew_u32 *scratch) {
    ew_task task = ew_find_task(resident, input);
    ew_u32 count = task.candidate.dimension_count, outputs = task.candidate.outputs;
    ew_u32 height = count + outputs;
    EW_GLOBAL float *matrix = (EW_GLOBAL float *)(scratch + task.candidate.scratch);
    for (ew_u32 pivot = 0; pivot < count; pivot++) {
        ew_u32 own = task.dimensions[pivot];
        /* Each thread works the pivot out for itself, which saves a barrier. */
        float whole = ew_row_fact(&task, outputs + own, own), rest = whole;
        for (ew_u32 k = 0; k < pivot; k++)
            rest = EW_FMA(-matrix[k * height + pivot], matrix[k * height + pivot], rest);
        float factor = ew_pivot_factor(rest, whole, EW_LEAST_PIVOT_SHARE);
        for (ew_u32 row = pivot + 1 + EW_LANE; row < height; row += EW_LANES) {
            float sum =
                ew_row_fact(&task, row < count ? outputs + task.dimensions[row] : row - count, own);
            for (ew_u32 k = 0; k < pivot; k++)
                sum = EW_FMA(-matrix[k * height + pivot], matrix[k * height + row], sum);
            matrix[pivot * height + row] = sum * factor;
        }
        EW_BARRIER();
    }
    if (EW_LANE == 0)
        ((EW_GLOBAL ew_i64 *)output)[EW_GROUP] =
            ew_ridge_total(matrix, height, count, outputs, task.candidate.rows);
}
