/* Checks a new table against a saved model, and makes of it the values that the model reads. */
#ifndef EW_SELECT_APPLY_COHORT_H
#define EW_SELECT_APPLY_COHORT_H

#include "select/apply/saved.h"

typedef struct ew_cohort {
    float *values; /* of the selected features, transformed and perhaps rescaled */
    bool *seen;    /* by row: the selection was trained on it */
    bool *empty;   /* by row: it has nothing to predict from */
} ew_cohort;

/* The cohort lives in the arena. */
ew_status ew_check_cohort(const ew_saved_model *saved, const ew_table *table,
                          const ew_apply_options *options, ew_arena *arena, ew_cohort *cohort,
                          ew_error *error);

#endif
