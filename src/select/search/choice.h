/* Reads a split's finished searches: their front in the table's features, and the one subset to
 * recommend. */
#ifndef EW_SELECT_SEARCH_CHOICE_H
#define EW_SELECT_SEARCH_CHOICE_H

#include "select/split.h"

typedef struct ew_select_choice {
    size_t count;
    const ew_front_point *front;
    const ew_front_point *selected;
    double hypervolume;
} ew_select_choice;

/* The one rule, for folds and for all rows alike. The searches are attached and collected. */
ew_status ew_choose(const ew_scope *scope, const ew_split *split, const ew_search *searches,
                    ew_arena *arena, ew_select_choice *choice, ew_error *error);

/* The point of least loss with at most `size` items, or the first if there is none. */
const ew_front_point *ew_choice_within(const ew_select_choice *choice, size_t size);

#endif
