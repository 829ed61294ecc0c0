/* Ranks a split's candidates by what they give together, so that its searches start well and agree.
 * The ridge fitness takes the order from its tuning. The others take it from two backward
 * eliminations: by ridge regression, and by nearest neighbours. */
#ifndef EW_SELECT_SCREEN_SHORTLIST_H
#define EW_SELECT_SCREEN_SHORTLIST_H

#include "select/split.h"

ew_status ew_make_shortlists(const ew_scope *scope, ew_split *splits, size_t count,
                             ew_error *error);

#endif
