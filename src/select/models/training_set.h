/* What a model learns from, besides the features: training rows with their targets and weights. */
#ifndef EW_SELECT_MODELS_TRAINING_SET_H
#define EW_SELECT_MODELS_TRAINING_SET_H

#include "select/problem.h"

enum { EW_TUNING_FOLDS = 5 };

typedef struct ew_training_set {
    ew_row_list rows; /* shuffled, since a tie in distance goes to the earlier row */
    uint32_t classes; /* the strata; 0 for a numeric target */
    double *targets;  /* one a listed row: a stratum, or the number */
    uint32_t *folds;  /* one a listed row, below EW_TUNING_FOLDS, for tuning a model */
    /* A plain vote of five could never choose a class of two rows. So a class below half the mean
     * size is weighted up to that, and small classes all round lower the count of neighbours. */
    double *class_weights;
    uint32_t neighbours;
} ew_training_set;

/* What a model makes of some rows. */
typedef struct ew_row_predictions {
    double *values;       /* one a row: a stratum, or a number */
    float *probabilities; /* [row * classes + stratum]; NULL if they are not wanted */
} ew_row_predictions;

/* `training` is ascending. Returns false without memory. */
bool ew_training_set_init(ew_training_set *training_set, const ew_problem *problem,
                          ew_row_list training, uint64_t seed, ew_arena *arena);

/* Fills in the table's class code of each stratum. */
void ew_list_class_codes(const ew_problem *problem, uint32_t *codes);

#endif
