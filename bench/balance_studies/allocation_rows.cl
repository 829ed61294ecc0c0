#include "kernels/portable.h"

EW_KERNEL void ew_kernel(const EW_GLOBAL float *all_profits, const EW_GLOBAL ew_u32 *input,
                         EW_GLOBAL float *output, EW_GLOBAL ew_u32 *scratch) {
    const EW_GLOBAL float *before = (const EW_GLOBAL float *)(input + 4);
    const EW_GLOBAL float *profits = all_profits + (ew_u64)input[3] * input[2];
    ew_u32 entry = EW_GROUP * EW_LANES + EW_LANE, j = input[0] + entry;
    if (j >= input[1])
        return;
    float best = 0;
    for (ew_u32 x = 0; x <= j; x++) {
        float earned = before[j - x] + profits[x];
        best = earned > best ? earned : best;
    }
    output[entry] = best;
}
