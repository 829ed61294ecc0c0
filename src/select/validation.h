/* Gathers each fold's predictions for its held-out rows, and turns them into the report. */
#ifndef EW_SELECT_VALIDATION_H
#define EW_SELECT_VALIDATION_H

#include "select/choice.h"

typedef struct ew_fold_outcome ew_fold_outcome;

typedef struct ew_validation {
    const ew_problem *problem;
    uint32_t folds;
    uint32_t *fold_of;
    size_t *sizes; /* at which the curve is measured */
    size_t size_count;
    ew_fold_outcome *outcomes;
    double *vote_weights;
    ew_arena *results; /* holds what the report points to */
    ew_arena work;
} ew_validation;

/* Cuts the folds. Returns false without memory. */
bool ew_validation_init(ew_validation *validation, const ew_problem *problem,
                        const ew_select_options *options, ew_arena *results);
void ew_validation_free(ew_validation *validation);

/* Shuffles the split's references. */
ew_status ew_validation_add(ew_runtime *runtime, ew_validation *validation, uint32_t fold,
                            ew_split *split, const ew_choice *choice, ew_error *error);

/* After every fold was added. NULL without memory. */
const ew_held_out *ew_validation_report(ew_validation *validation);

#endif
