/* Small least-squares problems, fed a row at a time. */
#ifndef EW_ENERGY_MODEL_LEAST_SQUARES_H
#define EW_ENERGY_MODEL_LEAST_SQUARES_H

#include "evowatt/plan.h"

/* Start from {.count = ...}. */
typedef struct ew_least_squares {
    size_t count;
    double gram[EW_MOST_TERMS][EW_MOST_TERMS]; /* the lower half */
    double moments[EW_MOST_TERMS];
} ew_least_squares;

void ew_least_squares_add(ew_least_squares *problem, const double *row, double target,
                          double weight);

/* Where the rows leave a choice, a faint ridge shares it among the terms, so that the answer is
 * unique. With `signs` false, no coefficient is negative. */
void ew_least_squares_solve(const ew_least_squares *problem, bool signs, double *coefficients);

/* Whether no column is nearly a mix of the others. */
bool ew_least_squares_is_determined(const ew_least_squares *problem);

#endif
