/* Runs the lasso and PLS on the training rows of folds. */
#ifndef EW_SELECT_VALIDATE_BASELINES_H
#define EW_SELECT_VALIDATE_BASELINES_H

#include "select/validate/lasso.h"
#include "select/validate/validation.h"

/* A fold while it is being validated. */
typedef struct ew_open_fold {
    const ew_split *split;
    ew_fold_outcome *outcome;
    ew_training_set training_set;
    ew_model_settings settings[EW_MODEL_KINDS];
    uint32_t lasso_items; /* the head of the screen's ranking that the lasso draws on */
    ew_lasso_stop *stops; /* NULL, or one for each size and then the selection's; they list items */
    ew_feature_list all;  /* the features of the baselines that select none */
} ew_open_fold;

/* Sets each fold's stops, which live in `memory`, and its outcome's lasso. */
ew_status ew_find_lassos(ew_validation *validation, ew_open_fold *folds, size_t count,
                         ew_arena *memory, ew_error *error);

/* pls.c: makes each fold's predictions of EW_PLS. */
ew_status ew_run_pls(ew_validation *validation, const ew_open_fold *folds, size_t count,
                     ew_error *error);

#endif
