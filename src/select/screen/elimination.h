/* Ranks items by backward elimination: each round drops the weakest, given all that are left. */
#ifndef EW_SELECT_SCREEN_ELIMINATION_H
#define EW_SELECT_SCREEN_ELIMINATION_H

#include "select/prepare/design.h"
#include "select/split.h"

typedef enum ew_elimination_way { EW_BY_RIDGE, EW_BY_NEIGHBOURS, EW_WAYS } ew_elimination_way;

/* The kept items come first. Writes a rank for each, from 1. Returns false without memory. */
bool ew_eliminate(const ew_scope *scope, const ew_split *split, ew_elimination_way way,
                  ew_feature_list items, uint32_t *ranks);

/* The same by ridge, for a caller that has the items' design on these ascending rows. It may use
 * the design up. */
bool ew_eliminate_from(const ew_scope *scope, const ew_split *split, ew_feature_list items,
                       ew_row_list rows, ew_item_design *design, uint32_t *ranks);

#endif
