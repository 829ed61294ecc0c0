/* One formula, fitted. */
#ifndef EW_ENERGY_MODEL_REGRESSION_H
#define EW_ENERGY_MODEL_REGRESSION_H

#include "energy/model/terms.h"

typedef struct ew_observation {
    double variables[EW_VARIABLES];
    double value, weight; /* both above 0 */
    ew_side slower;       /* the fit's own note */
} ew_observation;

typedef struct ew_regression {
    ew_term_sum formula;
    double norm, steepness;
    double unit; /* of the value, which keeps high norms in range */
    double coefficients[EW_MOST_TERMS];
} ew_regression;

/* Fits `regression->formula` to at least one observation. */
void ew_regression_fit(ew_regression *regression, ew_observation *observations, size_t count);

/* Finite and above 0. `sums` is NULL, or gets each side's part of a sided formula's value. */
double ew_regression_value(const ew_regression *regression, const double variables[EW_VARIABLES],
                           double sums[EW_SIDES]);

#endif
