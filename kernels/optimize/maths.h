/* Double-precision functions that vendors' libraries round differently, built from exactly rounded
 * operations. They have no branch and no table, so a loop over them vectorises. */
#ifndef EW_KERNELS_OPTIMIZE_MATHS_H
#define EW_KERNELS_OPTIMIZE_MATHS_H

#include "kernels/optimize/series.h"

#define EW_PI 3.141592653589793
#define EW_E 2.718281828459045
#define EW_LN2 0.6931471805599453
#define EW_LN2_TAIL 2.3190468138462996e-17
#define EW_LOG2_E 1.4426950408889634
/* 1.5 * 2^52: adding it leaves the nearest whole number in the low bits. */
#define EW_ROUNDER 6755399441055744.0

/* For a whole power from -1022 to 1023. */
EW_INLINE double ew_two_to(double power) {
    return ew_from_bits64(ew_bits64(power + (EW_ROUNDER + 1023)) << 52);
}

/* exp(x + tail), where the tail is below the rounding of x. */
EW_INLINE double ew_exp_of_sum(double x, double tail) {
    x = ew_clamp64(x, -746, 710);
    double twos = rint(x * EW_LOG2_E), halved = rint(0.5 * twos);
    double rest = ew_fma64(twos, -EW_LN2, x) + ew_fma64(twos, -EW_LN2_TAIL, tail);
    return (1 + ew_fma64(rest * rest, ew_exp_series(rest), rest)) * ew_two_to(halved) *
           ew_two_to(twos - halved);
}

EW_INLINE double ew_exp64(double x) {
    return ew_exp_of_sum(x, 0);
}

/* A number as 2^twos * (1 + rest), with 1 + rest between sqrt(1/2) and sqrt(2). */
typedef struct ew_binade {
    double twos, rest;
} ew_binade;

/* Right for a positive, normal number; finite for any other. */
EW_INLINE ew_binade ew_split_normal(double x) {
    const ew_u64 root_half = 0x3fe6a09e667f3bcdU, one = (ew_u64)0x3ff << 52;
    ew_u64 bits = ew_bits64(x) + (one - root_half);
    ew_binade parts = {ew_from_bits64(bits >> 52 | ew_bits64(EW_ROUNDER)) - (EW_ROUNDER + 1023),
                       ew_from_bits64((bits & (((ew_u64)1 << 52) - 1)) + root_half) - 1};
    return parts;
}

EW_INLINE ew_binade ew_split(double x) {
    ew_binade parts = ew_split_normal(x * (x < 1e-300 ? 18014398509481984.0 : 1.0));
    parts.twos -= x < 1e-300 ? 54.0 : 0.0;
    return parts;
}

EW_INLINE double ew_log_of_rest(double rest) {
    double s = rest / (2 + rest), z = s * s;
    return ew_fma64(s, ew_fma64(z, ew_log_series(z), -rest), rest);
}

/* The logarithm of any base: `usual` unless x is zero, infinite, negative or NaN. */
EW_INLINE double ew_log_or_special(double x, double usual) {
    usual = x < EW_INFINITY64 ? usual : x;
    usual = x == 0 ? -EW_INFINITY64 : usual;
    return x < 0 ? EW_NAN64 : usual;
}

EW_INLINE double ew_log64(double x) {
    ew_binade parts = ew_split(x);
    double small = ew_fma64(parts.twos, EW_LN2_TAIL, ew_log_of_rest(parts.rest));
    return ew_log_or_special(x, ew_fma64(parts.twos, EW_LN2, small));
}

/* x^y for x >= 0. The logarithm is carried in two doubles, since y magnifies its error. */
EW_INLINE double ew_pow_of_positive(double x, double y) {
    ew_binade parts = ew_split(x);
    double below = 2 + parts.rest, s = parts.rest / below, z = s * s;
    double s_tail = (ew_fma64(-s, below, parts.rest) - s * (parts.rest - (below - 2))) / below;
    double whole = parts.twos * EW_LN2, high = whole + 2 * s;
    double low = ew_fma64(parts.twos, EW_LN2_TAIL, ew_fma64(parts.twos, EW_LN2, -whole)) +
                 ((whole - high) + 2 * s) + ew_fma64(s * z, ew_log_series(z), 2 * s_tail);
    double sum = high + low, product = y * ew_log_or_special(x, sum);
    double tail = ew_fma64(y, (high - sum) + low, ew_fma64(y, sum, -product));
    double power = ew_exp_of_sum(product, fabs(product) < 800 ? tail : 0.0);
    return x == 1 ? 1.0 : power;
}

EW_INLINE double ew_minus_one_to(double whole) {
    return rint(0.5 * whole) == 0.5 * whole ? 1.0 : -1.0;
}

EW_INLINE double ew_pow64(double x, double y) {
    double power = ew_pow_of_positive(fabs(x), y);
    double of_fraction = x < 0 ? (x > -EW_INFINITY64 ? EW_NAN64 : 1.0) : 1.0;
    double of_whole = ew_minus_one_to(y) < 0 ? copysign(1.0, x) : 1.0;
    power *= rint(y) == y ? of_whole : of_fraction;
    power = y == 2 ? x * x : power;
    power = y == 1 ? x : power;
    return y == 0 ? 1.0 : power;
}

/* sin(x - turns * pi), for the `turns` that bring it within pi / 2 of zero. Beyond |x| = 1e15 the
 * result is only some number from -1 to 1, though the same one everywhere. */
EW_INLINE double ew_sin_after(double x, double turns) {
    double rest = ew_fma64(turns, -EW_PI, x);
    rest = ew_fma64(turns, -1.2246467991473532e-16, rest);
    rest = ew_clamp64(ew_fma64(turns, 2.9947698097183397e-33, rest), -2, 2);
    double z = rest * rest;
    return ew_clamp64(ew_fma64(rest * z, ew_sin_series(z), rest), -1, 1);
}

EW_INLINE double ew_sin64(double x) {
    double turns = rint(x * (1 / EW_PI));
    return ew_minus_one_to(turns) * ew_sin_after(x, turns);
}

EW_INLINE double ew_cos64(double x) {
    double turns = rint(x * (1 / EW_PI) + 0.5);
    return fabs(x) < 1e-8 ? 1.0 : ew_minus_one_to(turns) * ew_sin_after(x, turns - 0.5);
}

/* sin(pi x), for |x| <= 1/2. */
EW_INLINE double ew_sinpi_near_zero(double x) {
    return x * ew_sinpi_series(x * x);
}

/* sin(pi x), for |x| < 2^51. */
EW_INLINE double ew_sinpi64(double x) {
    double rounded = x + EW_ROUNDER;
    double rest = ew_from_bits64(ew_bits64(x - (rounded - EW_ROUNDER)) ^ ew_bits64(rounded) << 63);
    return ew_sinpi_near_zero(rest);
}

EW_INLINE double ew_cospi64(double x) {
    return ew_sinpi_near_zero(0.5 - fabs(ew_fma64(rint(0.5 * x), -2, x)));
}

/* sin(pi x)^2, which is (1 - cos(2 pi x)) / 2 without the cancellation. */
EW_INLINE double ew_sinpi_squared(double x) {
    return ew_square64(ew_sinpi_near_zero(x - rint(x)));
}

#endif
