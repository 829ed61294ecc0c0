/* Functions that vendors' libraries round differently, built from exactly rounded operations. */
#ifndef EW_KERNELS_MATHS_H
#define EW_KERNELS_MATHS_H

#include "kernels/portable.h"

EW_INLINE float ew_clamp(float value, float low, float high) {
    value = value < low ? low : value;
    return value > high ? high : value;
}

/* Within 3e-7 of e^x, relatively. The argument is clamped so that no denormal arises. */
EW_INLINE float ew_exp(float x) {
    const float rounder = 12582912.0F; /* 1.5 * 2^23: adding it drops the fraction */
    x = ew_clamp(x, -60.0F, 60.0F);
    float twos = EW_FMA(x, 1.44269504F, rounder) - rounder;
    float rest = EW_FMA(twos, 2.12194440e-4F, EW_FMA(twos, -0.693359375F, x));
    float series = EW_FMA(rest, 1.0F / 720, 1.0F / 120);
    series = EW_FMA(rest, series, 1.0F / 24);
    series = EW_FMA(rest, series, 1.0F / 6);
    series = EW_FMA(rest, series, 0.5F);
    series = EW_FMA(rest, series, 1.0F);
    series = EW_FMA(rest, series, 1.0F);
    return series * EW_FLOAT_FROM_BITS((ew_u32)((int)twos + 127) << 23);
}

EW_INLINE float ew_sigmoid(float x) {
    return 1.0F / (1.0F + ew_exp(-x));
}

#endif
