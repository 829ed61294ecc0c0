/* One pass over every feature on a set of training rows: its scale, how much of it the target
 * explains, and whether it drifts from row to row. */
#ifndef EW_SELECT_SURVEY_H
#define EW_SELECT_SURVEY_H

#include "select/scaling.h"

typedef struct ew_survey {
    ew_scale *scales; /* one a feature */
    /* Features by falling ANOVA F, with the kept ones first and constant ones last. */
    uint32_t *ranking;
    /* By rank, from 0 to 1: the share of features this good that chance alone would give. */
    float *doubt;
    uint32_t useful; /* the kept features and those that vary */
    bool drifts;     /* rows resemble the rows before them, as in a recording */
} ew_survey;

/* `training` is ascending. Call ew_survey_free even after a failure. */
ew_status ew_survey_features(ew_runtime *runtime, const ew_problem *problem, ew_row_list training,
                             const uint32_t *keep, size_t keep_count, ew_survey *survey,
                             ew_error *error);
void ew_survey_free(ew_survey *survey);

#endif
