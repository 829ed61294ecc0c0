#include "kernels/portable.h"

EW_KERNEL void ew_kernel(const EW_GLOBAL float *b, const EW_GLOBAL ew_u32 *input,
                         EW_GLOBAL float *output, EW_GLOBAL ew_u32 *scratch) {
    const EW_GLOBAL float *x = (const EW_GLOBAL float *)(input + 4);
    ew_u32 n = input[2], entry = EW_GROUP * EW_LANES + EW_LANE, i = entry / n, j = entry % n;
    if (i >= input[1] - input[0])
        return;
    float sum = 0;
    for (ew_u32 k = 0; k < n; k++)
        sum += x[i * n + k] * b[k * n + j];
    output[entry] = sum;
}
