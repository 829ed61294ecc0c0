#ifndef EW_SELECT_SEARCH_PRICES_H
#define EW_SELECT_SEARCH_PRICES_H

#include "select/split.h"

/* Gives the split's task the costs and the prices of its shortlist. False without memory. */
bool ew_set_prices(const ew_scope *scope, ew_split *split);

#endif
