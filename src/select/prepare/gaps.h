/* Gaps that go with the target, as where a protein is detected in cases only. Filled with the mean,
 * they would tell nothing. */
#ifndef EW_SELECT_PREPARE_GAPS_H
#define EW_SELECT_PREPARE_GAPS_H

#include "select/prepare/scaler.h"

/* Sets the fills of a scaler that is fitted to all features, and rescales those that get one. The
 * gaps of a number stand up to three deviations from its mean, and those of a category are one more
 * category. */
ew_status ew_fit_gaps(ew_runtime *runtime, const ew_problem *problem, ew_row_list training,
                      ew_scaler *scaler, ew_error *error);

#endif
