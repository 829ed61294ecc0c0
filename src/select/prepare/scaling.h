/* Puts a column on a common scale and fills its gaps, from the statistics of given rows alone. */
#ifndef EW_SELECT_PREPARE_SCALING_H
#define EW_SELECT_PREPARE_SCALING_H

#include "select/problem.h"

/* A number is held within [low, high] and z-scored; a gap becomes the mean. A category becomes
 * `factor` in its own dimension, which gives the spread of a z-score; a gap becomes the commonest
 * category, `centre`. A column without spread has the factor 0. */
typedef struct ew_scale {
    float low, high, centre, factor;
} ew_scale;

/* Floats of scratch that fitting needs. */
static inline size_t ew_scale_scratch_floats(size_t rows) {
    return 3 * rows;
}

/* In these two, a list without `rows` means the first `count` values, which may then be written
 * in place. `tame` fences wild values in, so that they do not flatten the others. */
ew_scale ew_fit_scale(const float *column, uint32_t levels, ew_row_list list, bool tame,
                      float *scratch);

/* Writes one dimension of the listed rows. A number has only dimension 0. */
void ew_apply_scale(const ew_scale *scale, const float *column, uint32_t levels, uint32_t dimension,
                    ew_row_list list, float *scaled);

/* The textbook error rate is defined on plain z-scores. */
static inline bool ew_tames(const ew_problem *problem) {
    return problem->fitness.kind != EW_FITNESS_ERROR;
}

/* Writes the listed rows' class numbers, or their z-scored targets. False without memory. */
bool ew_scale_target(const ew_problem *problem, ew_row_list list, float *scaled);

#endif
