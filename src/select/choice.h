/* Reads a finished search: its front in the table's features, and the one subset to recommend. */
#ifndef EW_SELECT_CHOICE_H
#define EW_SELECT_CHOICE_H

#include "base/arena.h"
#include "select/split.h"

typedef struct ew_choice {
    size_t count;
    const ew_front_point *front;
    const ew_front_point *selected;
} ew_choice;

/* The one rule, for folds and for all rows alike. Returns false without memory. */
bool ew_choose(const ew_split *split, const ew_front *front, ew_arena *arena, ew_choice *choice);

/* The largest point of at most `size` features, or the smallest if there is none. */
const ew_front_point *ew_choice_within(const ew_choice *choice, size_t size);

/* For qsort, of feature numbers. */
int ew_compare_features(const void *a, const void *b);

#endif
