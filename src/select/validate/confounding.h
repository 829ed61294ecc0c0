/* Adjusting evens out a feature's mean and spread, but not its shape: a genotype gets other values
 * in each batch. If the batch goes with the target, a model could predict from that trace. */
#ifndef EW_SELECT_VALIDATE_CONFOUNDING_H
#define EW_SELECT_VALIDATE_CONFOUNDING_H

#include "select/scope.h"
#include "select/screen/robust_test.h"

/* Whether the scaler's confounders go with the target in these rows. False without memory. */
bool ew_is_confounded(const ew_problem *problem, const ew_scaler *scaler, ew_row_list rows,
                      bool *confounded);

/* Whether predictions go with the target among rows that are alike in the confounders. They are one
 * a row of the table, and NaN where there is none. False without memory. */
bool ew_beats_confounders(const ew_scope *scope, const double *predictions, bool *beats);

#endif
