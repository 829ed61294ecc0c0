/* Decides whether a split's features matter in ways that a linear loss cannot see. */
#ifndef EW_SELECT_SCREEN_INTERACTIONS_H
#define EW_SELECT_SCREEN_INTERACTIONS_H

#include "select/split.h"

/* The split's ridge search is tuned, and `linear` is its error. If nearest neighbours on a few
 * items do clearly better, the split gets their fitness, and a shortlist of such items. Returns
 * false without memory. */
bool ew_try_neighbours(const ew_scope *scope, ew_split *split, double linear);

#endif
