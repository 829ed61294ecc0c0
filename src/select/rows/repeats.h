/* Identical rows. A copy on the other side of a fold would be a row that the search saw. */
#ifndef EW_SELECT_ROWS_REPEATS_H
#define EW_SELECT_ROWS_REPEATS_H

#include "runtime/job.h"
#include "select/problem.h"

typedef struct ew_repeats {
    size_t rows;           /* equal to an earlier row in every feature */
    size_t merged_groups;  /* how many fewer there are, since they share such rows */
    bool separable;        /* they were left apart */
    const uint32_t *first; /* for each row, the earliest that equals it */
} ew_repeats;

/* Both return false without memory. The first needs no target. */
bool ew_find_repeats(ew_runtime *runtime, const ew_table *table, ew_arena *arena,
                     ew_repeats *repeats);

/* Joins the units of identical rows, and counts the merged groups. A table of a few coarse columns
 * is left alone: there rows repeat by chance, new data will repeat them too, and holding a pattern
 * out would hide it. */
bool ew_join_repeats(ew_problem *problem, ew_repeats *repeats);

#endif
