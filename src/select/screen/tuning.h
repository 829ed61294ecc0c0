/* Tunes a split's ridge search. Greedy ridge runs on each inner fold at several penalties, and is
 * tried at each size on the rows that the fold left out. */
#ifndef EW_SELECT_SCREEN_TUNING_H
#define EW_SELECT_SCREEN_TUNING_H

#include "select/split.h"

/* Sets the split's tuning and its shortlist. `error` gets the inner folds' balanced error rate, or
 * for a number their squared error over the variance. Returns false without memory. */
bool ew_tune_search(const ew_scope *scope, ew_split *split, double *error);

#endif
