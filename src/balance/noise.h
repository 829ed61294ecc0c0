/* What in the model's misses says nothing about the split. */
#ifndef EW_BALANCE_NOISE_H
#define EW_BALANCE_NOISE_H

#include "balance/model.h"

/* Moves what most workers' misses have in common into the scale. On new ranges that may be the
 * model's fault, so it counts only as far as the scale was seen to vary. */
void ew_noise_follow_scale(ew_model *model);

/* Measures each worker's noise where its range repeats. Medians and clipping keep a change of speed
 * from passing for noise. */
void ew_noise_learn(ew_model *model);

#endif
