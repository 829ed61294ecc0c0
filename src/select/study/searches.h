/* Runs a wave's searches together, in the search loop of evolve/evolution.h. */
#ifndef EW_SELECT_STUDY_SEARCHES_H
#define EW_SELECT_STUDY_SEARCHES_H

#include "select/study/study.h"

/* Advances the searches of the splits from `first` up to `end` until each stops. */
ew_status ew_study_search(ew_study *study, size_t first, size_t end, ew_error *error);

/* Whether permutations should be jobs, whose searches have only the CPU. A user's scorer, a plan
 * and fixed shares need flows, and so do searches that take most of the time. */
bool ew_study_permutes_in_jobs(const ew_study *study, double search_seconds, double other_seconds);

/* Adds the split's views. `parts` has room for one a search of the study. */
void ew_study_add_views(const ew_study *study, size_t index, ew_evaluator *evaluator,
                        ew_bytes *parts);

#endif
