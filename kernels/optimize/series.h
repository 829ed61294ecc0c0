/* Chebyshev fits, each with an error below the rounding of the function that it serves. */
#ifndef EW_KERNELS_OPTIMIZE_SERIES_H
#define EW_KERNELS_OPTIMIZE_SERIES_H

#include "kernels/optimize/doubles.h"

/* (sin(r) / r - 1) / z, where z = r^2 and |r| <= pi / 2. */
EW_INLINE double ew_sin_series(double z) {
    double sum = ew_fma64(z, 2.731344277439919e-15, -7.643962232442654e-13);
    sum = ew_fma64(z, sum, 1.6058977059718268e-10);
    sum = ew_fma64(z, sum, -2.5052107613095433e-08);
    sum = ew_fma64(z, sum, 2.7557319219132584e-06);
    sum = ew_fma64(z, sum, -0.0001984126984125486);
    sum = ew_fma64(z, sum, 0.008333333333333316);
    return ew_fma64(z, sum, -0.16666666666666666);
}

/* sin(pi r) / r, where z = r^2 and |r| <= 1 / 2. */
EW_INLINE double ew_sinpi_series(double z) {
    double sum = ew_fma64(z, 7.697826768224191e-07, -2.1903497074626018e-05);
    sum = ew_fma64(z, sum, 0.0004662998161898394);
    sum = ew_fma64(z, sum, -0.007370430505916944);
    sum = ew_fma64(z, sum, 0.0821458865731029);
    sum = ew_fma64(z, sum, -0.5992645293189447);
    sum = ew_fma64(z, sum, 2.5501640398773007);
    sum = ew_fma64(z, sum, -5.167712780049969);
    return ew_fma64(z, sum, 3.141592653589793);
}

/* (2 atanh(s) / s - 2) / z, where z = s^2 and |s| <= 3 - 2 sqrt(2). */
EW_INLINE double ew_log_series(double z) {
    double sum = ew_fma64(z, 0.1308675766695207, 0.13268760562036724);
    sum = ew_fma64(z, sum, 0.15386240172447838);
    sum = ew_fma64(z, sum, 0.18181795631498243);
    sum = ew_fma64(z, sum, 0.22222222391794727);
    sum = ew_fma64(z, sum, 0.28571428570803253);
    sum = ew_fma64(z, sum, 0.4000000000000088);
    return ew_fma64(z, sum, 0.6666666666666666);
}

/* (exp(r) - 1 - r) / r^2, where |r| <= log(2) / 2. */
EW_INLINE double ew_exp_series(double r) {
    double sum = ew_fma64(r, 2.510038319586702e-08, 2.7620085455018414e-07);
    sum = ew_fma64(r, sum, 2.7557268464831627e-06);
    sum = ew_fma64(r, sum, 2.4801521302241082e-05);
    sum = ew_fma64(r, sum, 0.00019841269863050506);
    sum = ew_fma64(r, sum, 0.001388888891720967);
    sum = ew_fma64(r, sum, 0.008333333333330063);
    sum = ew_fma64(r, sum, 0.041666666666624136);
    sum = ew_fma64(r, sum, 0.16666666666666669);
    return ew_fma64(r, sum, 0.5000000000000001);
}

/* (exp(0.049 r) - 1) / r, where |r| <= 2. */
EW_INLINE double ew_ripple_series(double r) {
    double sum = ew_fma64(r, 8.244053552851808e-16, 1.346039740904803e-13);
    sum = ew_fma64(r, sum, 1.92240095615591e-11);
    sum = ew_fma64(r, sum, 2.3539603185698008e-09);
    sum = ew_fma64(r, sum, 2.402000416670185e-07);
    sum = ew_fma64(r, sum, 1.9608166666738478e-05);
    sum = ew_fma64(r, sum, 0.0012005);
    return ew_fma64(r, sum, 0.04899999999999999);
}

/* (atan(r) / r - 1) / z, where z = r^2 and |r| <= sqrt(2) - 1. */
EW_INLINE double ew_atan_series(double z) {
    double sum = ew_fma64(z, -0.019174543572021332, 0.03922974453661223);
    sum = ew_fma64(z, sum, -0.05085383488842831);
    sum = ew_fma64(z, sum, 0.058581362519061465);
    sum = ew_fma64(z, sum, -0.06664509989818045);
    sum = ew_fma64(z, sum, 0.07692183087342026);
    sum = ew_fma64(z, sum, -0.0909090457366906);
    sum = ew_fma64(z, sum, 0.11111111015146714);
    sum = ew_fma64(z, sum, -0.1428571428466518);
    sum = ew_fma64(z, sum, 0.19999999999995513);
    return ew_fma64(z, sum, -0.3333333333333333);
}

#endif
