/* Identical rows. A copy on the other side of a fold would be a row that the search saw. */
#ifndef EW_SELECT_ROWS_REPEATS_H
#define EW_SELECT_ROWS_REPEATS_H

#include "select/problem.h"

typedef struct ew_repeats {
    size_t rows;          /* equal to an earlier row in every feature */
    size_t merged_groups; /* how many fewer there are, since they share such rows */
    bool separable;       /* they were left apart */
} ew_repeats;

/* Joins the units of identical rows. A table of a few coarse columns is left alone: there rows
 * repeat by chance, new data will repeat them too, and holding a pattern out would hide it. */
ew_status ew_join_repeats(ew_problem *problem, ew_repeats *repeats, ew_error *error);

#endif
