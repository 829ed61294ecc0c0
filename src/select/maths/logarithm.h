#ifndef EW_SELECT_LOGARITHM_H
#define EW_SELECT_LOGARITHM_H

#include <stdint.h>
#include <string.h>

/* The natural one, with the same bits on every machine, which libm does not promise. */
double ew_logarithm(double x);
double ew_exponential(double x);

/* Within 1e-6, for a positive normal number. A loop over it is vectorised. */
static inline float ew_rough_logarithm(float x) {
    int32_t bits;
    memcpy(&bits, &x, sizeof bits);
    /* x is 2^twos times a number between the roots of a half and of 2. */
    int32_t twos = (bits + 0x004afb0d) / (1 << 23) - 127;
    bits -= twos * (1 << 23);
    memcpy(&x, &bits, sizeof x);
    float odd = (x - 1) / (x + 1), even = odd * odd;
    return (float)twos * 0.69314718F +
           odd * (2 + even * (2.0F / 3 + even * (0.4F + even * (2.0F / 7))));
}

#endif
