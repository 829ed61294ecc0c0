/* One pass over every feature on a set of training rows: its scale, and how much of it the
 * target explains. */
#ifndef EW_SELECT_SCREEN_UNIVARIATE_H
#define EW_SELECT_SCREEN_UNIVARIATE_H

#include "select/prepare/scaler.h"

typedef struct ew_screen {
    ew_scaler scaler;
    /* Items by falling merit, with the kept ones first and constant ones last. Merit is the
     * ANOVA F of the values, or if clearly greater that of their distances from the mean. */
    uint32_t *ranking;
    uint32_t *filter; /* the first max_features by plain ANOVA F; NULL without validation */
    /* By item, from 0 to 1: the share of items this good that chance alone would give. */
    float *q_values;
    uint32_t useful; /* the kept items, and those that vary and are affordable */
} ew_screen;

/* Roughly, on one thread. */
#define EW_SECONDS_TO_SCREEN_A_VALUE 2e-9

/* About what a feature takes while the features are ranked. */
enum { EW_RANKING_BYTES = 48 };

/* Lists the `wanted` places of greatest merit, the earlier of equals first. False without memory.
 */
bool ew_rank_by_merit(const float *merits, size_t count, size_t wanted, uint32_t *ranking);

/* `training` is ascending. Call ew_screen_free even after a failure. */
ew_status ew_screen_features(ew_runtime *runtime, const ew_problem *problem, ew_row_list training,
                             const ew_select_options *options, ew_screen *screen, ew_error *error);
void ew_screen_free(ew_screen *screen);

#endif
