/* The functions that only users' objectives call. Each is within a few units in the last place. */
#ifndef EW_KERNELS_OPTIMIZE_MORE_MATHS_H
#define EW_KERNELS_OPTIMIZE_MORE_MATHS_H

#include "kernels/optimize/maths.h"

/* An angle too large to reduce has no sine, which fails the point instead of giving it a false
 * value. The factor is 1 or NaN. */
EW_INLINE double ew_angle_check(double x) {
    return fabs(x) <= 1e15 ? 1.0 : ew_from_bits64(ew_bits64(EW_INFINITY64) | ew_bits64(1.5));
}

EW_INLINE double ew_checked_sin64(double x) {
    return ew_sin64(x) * ew_angle_check(x);
}

EW_INLINE double ew_checked_cos64(double x) {
    return ew_cos64(x) * ew_angle_check(x);
}

EW_INLINE double ew_tan64(double x) {
    return ew_checked_sin64(x) / ew_cos64(x);
}

EW_INLINE double ew_expm1_64(double x) {
    return fabs(x) < 0.5 * EW_LN2 ? ew_fma64(x * x, ew_exp_series(x), x) : ew_exp64(x) - 1;
}

EW_INLINE double ew_exp2_64(double x) {
    return ew_pow64(2, x);
}

/* The second term makes up for the rounding of 1 + x. */
EW_INLINE double ew_log1p64(double x) {
    double sum = 1 + x;
    return ew_log64(sum) + (sum > 0 && sum < 1e17 ? (x - (sum - 1)) / sum : 0.0);
}

EW_INLINE double ew_log2_64(double x) {
    ew_binade parts = ew_split(x);
    return ew_log_or_special(x, ew_fma64(ew_log_of_rest(parts.rest), EW_LOG2_E, parts.twos));
}

EW_INLINE double ew_log10_64(double x) {
    ew_binade parts = ew_split(x);
    double small = ew_fma64(ew_log_of_rest(parts.rest), 0.4342944819032518,
                            parts.twos * -2.8037281277851704e-18);
    return ew_log_or_special(x, ew_fma64(parts.twos, 0.3010299956639812, small));
}

EW_INLINE double ew_cbrt64(double x) {
    double size = fabs(x), root = ew_pow64(size, 1.0 / 3);
    double refined = root + (size / (root * root) - root) / 3;
    return copysign(size > 0 && size < EW_INFINITY64 ? refined : root, x);
}

EW_INLINE double ew_hypot64(double x, double y) {
    double large = ew_greatest64(fabs(x), fabs(y));
    double scale = large > 1e150 ? ew_two_to(-600) : large < 1e-150 ? ew_two_to(600) : 1.0;
    double length = ew_sqrt64(ew_fma64(x * scale, x * scale, ew_square64(y * scale))) / scale;
    return fabs(x) == EW_INFINITY64 || fabs(y) == EW_INFINITY64 ? EW_INFINITY64 : length;
}

EW_INLINE double ew_atan64(double x) {
    double size = fabs(x), eighths = size > 2.414213562373095   ? 2.0
                                     : size > 0.414213562373095 ? 1.0
                                                                : 0.0;
    double rest = eighths == 2 ? -1 / size : eighths == 1 ? (size - 1) / (size + 1) : size;
    double z = rest * rest, small = ew_fma64(rest * z, ew_atan_series(z), rest);
    return copysign(ew_fma64(eighths, EW_PI / 4, ew_fma64(eighths, 3.061616997868383e-17, small)),
                    x);
}

EW_INLINE double ew_atan2_64(double y, double x) {
    double angle = fabs(x) == fabs(y) ? (y == 0 ? 0.0 : EW_PI / 4) : ew_atan64(fabs(y / x));
    return copysign(copysign(1.0, x) < 0 ? EW_PI - angle : angle, y);
}

EW_INLINE double ew_asin64(double x) {
    return ew_atan2_64(x, ew_sqrt64((1 - x) * (1 + x)));
}

EW_INLINE double ew_acos64(double x) {
    return ew_atan2_64(ew_sqrt64((1 - x) * (1 + x)), x);
}

/* Through exp(x / 2), which does not overflow before the result does. */
EW_INLINE double ew_half_exp(double x) {
    double root = ew_exp64(0.5 * x);
    return 0.5 * root * root;
}

EW_INLINE double ew_cosh64(double x) {
    double grown = ew_exp64(fabs(x));
    return fabs(x) > 700 ? ew_half_exp(fabs(x)) : 0.5 * (grown + 1 / grown);
}

EW_INLINE double ew_sinh64(double x) {
    double grown = ew_expm1_64(fabs(x));
    return copysign(fabs(x) > 700 ? ew_half_exp(fabs(x)) : 0.5 * (grown + grown / (grown + 1)), x);
}

EW_INLINE double ew_tanh64(double x) {
    double shrunk = ew_expm1_64(-2 * fabs(x));
    return copysign(shrunk / (shrunk + 2), x);
}

EW_INLINE double ew_fmin64(double x, double y) {
    return x != x ? y : ew_least64(x, y);
}

EW_INLINE double ew_fmax64(double x, double y) {
    return x != x ? y : ew_greatest64(x, y);
}

#endif
