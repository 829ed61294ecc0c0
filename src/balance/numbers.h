/* Arithmetic with the same bits on every node, which libm's log and exp do not promise. */
#ifndef EW_BALANCE_NUMBERS_H
#define EW_BALANCE_NUMBERS_H

#include <string.h>

#include "kernels/maths.h"

static inline double lesser(double a, double b) {
    return b < a ? b : a;
}

static inline double greater(double a, double b) {
    return b > a ? b : a;
}

/* NaN gives `low`. */
static inline double within(double value, double low, double high) {
    return lesser(greater(low, value), high);
}

static inline double square(double value) {
    return value * value;
}

/* Within 2e-6 of the logarithm of a positive, normal number. */
static inline double rough_log(double value) {
    const uint64_t root_of_half = 0x3FE6A09E667F3BCDU;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    int twos = (int)((bits - root_of_half + ((uint64_t)1024 << 52)) >> 52) - 1024;
    bits -= (uint64_t)twos << 52;
    memcpy(&value, &bits, sizeof bits);
    double odd = (value - 1) / (value + 1), even = odd * odd;
    return twos * M_LN2 + odd * (2 + even * (2.0 / 3 + even * 0.4));
}

static inline double rough_exp(double value) {
    return ew_exp((float)value);
}

#endif
