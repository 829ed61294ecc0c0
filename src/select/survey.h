/* One pass over every feature on a set of training rows: its scale, and how much of it the
 * target explains. */
#ifndef EW_SELECT_SURVEY_H
#define EW_SELECT_SURVEY_H

#include "select/scaling.h"

typedef struct ew_survey {
    ew_scale *scales; /* one a feature */
    /* Features by falling promise, with the kept ones first and constant ones last. Promise is the
     * ANOVA F of the values, or if clearly greater that of their distances from the mean. */
    uint32_t *ranking;
    uint32_t
        *filter; /* the first max_features by plain ANOVA F, likewise; NULL without validation */
    /* By rank, from 0 to 1: the share of features this good that chance alone would give. */
    float *doubt;
    uint32_t useful; /* the kept features and those that vary */
} ew_survey;

/* `training` is ascending. Call ew_survey_free even after a failure. */
ew_status ew_survey_features(ew_runtime *runtime, const ew_problem *problem, ew_row_list training,
                             const ew_select_options *options, ew_survey *survey, ew_error *error);
void ew_survey_free(ew_survey *survey);

#endif
