/* Gaps that go with the target, as where a protein is detected in cases only. Filled with the mean,
 * they would tell nothing. */
#ifndef EW_SELECT_PREPARE_GAPS_H
#define EW_SELECT_PREPARE_GAPS_H

#include "select/prepare/scaler.h"

/* Sets the scaler's fills for the features from `begin` up to `end`, and rescales those that get
 * one. The gaps of a number stand up to three deviations from its mean, and those of a category are
 * one more category. Returns false without memory. */
bool ew_fit_gaps(const ew_problem *problem, ew_row_list training, size_t begin, size_t end,
                 ew_scaler *scaler);

#endif
