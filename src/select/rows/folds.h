/* Cutting, sampling and ordering lists of rows. Each call returns false without memory. */
#ifndef EW_SELECT_ROWS_FOLDS_H
#define EW_SELECT_ROWS_FOLDS_H

#include "kernels/random.h"
#include "select/problem.h"

/* Random streams that belong to no island; they stand in the place of a generation's number. */
typedef enum ew_purpose {
    EW_FOR_REFERENCES = -1,
    EW_FOR_SEARCH_ROWS = -2,
    EW_FOR_TEST_ROWS = -3,
    EW_FOR_ROW_ORDER = -4,
    EW_FOR_REPEATS = -5,
    EW_FOR_PERMUTATIONS = -6
} ew_purpose;

/* Cuts each stratum of a list into contiguous parts, and keeps units whole.
 * part_of[i] is the part of list.rows[i]. No part is empty if there are as many units. */
bool ew_cut_rows(const ew_problem *problem, ew_row_list list, uint32_t parts, uint32_t *part_of);

/* Cuts all rows into folds. Each repeat after the first starts its cuts elsewhere in each stratum,
 * and goes round: folds stay contiguous, which shuffled ones would not. */
bool ew_cut_folds(const ew_problem *problem, uint32_t folds, uint32_t repeat, uint32_t *fold_of);

/* Two thirds of an ascending list's units, stratified. Three resamples in a row leave each unit out
 * once. They do not depend on the seed, so that the panel hardly does. The caller frees the rows.
 */
bool ew_resample_rows(const ew_problem *problem, ew_row_list list, uint32_t number,
                      ew_row_list *resample);

/* A seeded sample of about `limit` rows, in the list's order; all rows if there are no more.
 * Strata keep their proportions, but rare ones are spared. */
bool ew_sample_rows(const ew_problem *problem, ew_row_list list, uint32_t limit, uint64_t seed,
                    ew_purpose purpose, ew_row_list *sample);

void ew_shuffle_by(ew_random *random, uint32_t *items, uint32_t count);

/* Ties in distance go to the earlier row, so a table sorted by class must be shuffled. */
void ew_shuffle(uint32_t *items, uint32_t count, uint64_t seed);

#endif
