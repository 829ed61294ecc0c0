#ifndef EW_SELECT_LOGARITHM_H
#define EW_SELECT_LOGARITHM_H

/* The natural one, with the same bits on every machine, which libm does not promise. */
double ew_logarithm(double x);

#endif
