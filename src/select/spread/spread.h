/* A study over several ranks. Rank 0's study holds every search's state, but no views: the hands
 * rank and build the splits that they meet, advance searches that are lent to them, and score
 * folds and permutations. Each makes the very calls that one process would. */
#ifndef EW_SELECT_SPREAD_SPREAD_H
#define EW_SELECT_SPREAD_SPREAD_H

#include "select/study.h"

/* Sets study->spread and a wider wave, if the runtime leads other ranks and no scorer is in use.
 * Close it even after a failure. */
ew_status ew_spread_open(ew_study *study, const ew_select_options *asked, ew_error *error);
void ew_spread_close(ew_study *study);

/* Attaches a wave's searches. An interruption may leave the wave empty. */
ew_status ew_spread_prepare(ew_study_spread *spread, size_t first, size_t *end, ew_error *error);

typedef struct ew_step_limits {
    uint32_t generations;
    double seconds;
    double done, seconds_left; /* of the whole study, for progress and for starting devices */
} ew_step_limits;

/* Advances searches that stand at one generation, by at least one. */
ew_status ew_spread_step(ew_study_spread *spread, ew_search *const *searches, size_t count,
                         ew_step_limits limits, ew_error *error);

/* Fills in the selection and the folds' outcomes. */
ew_status ew_spread_conclude(ew_study_spread *spread, size_t first, size_t end, ew_error *error);
ew_status ew_spread_permutations(ew_study_spread *spread, ew_error *error);

bool ew_spread_wants_stop(const ew_study_spread *spread);

#endif
