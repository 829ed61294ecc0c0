/* Repeats a study's validation as a brief study: for a permutation, or on shuffled folds. */
#ifndef EW_SELECT_STUDY_REVALIDATION_H
#define EW_SELECT_STUDY_REVALIDATION_H

#include "select/study/study.h"

/* The work of a permutation, in units of the study's own. */
double ew_permutation_share(const ew_study *study);

ew_status ew_study_validate_again(ew_study *study, ew_select_options options, const ew_table *table,
                                  bool shuffles_folds, ew_scores *scores, ew_error *error);

/* Sets the null score of that permutation, unless the study is interrupted. */
ew_status ew_study_permute(ew_study *study, const ew_select_options *asked, uint32_t number,
                           ew_error *error);
/* Runs those that are not in yet, side by side where that is faster. */
ew_status ew_study_permute_all(ew_study *study, const ew_select_options *asked, ew_error *error);
/* Counts the permutations that are in, saves and reports. Returns false after an interruption. */
bool ew_study_count_permuted(ew_study *study);

#endif
