/* What a model learns from, besides the features: training rows with their targets. */
#ifndef EW_SELECT_MODELS_TRAINING_SET_H
#define EW_SELECT_MODELS_TRAINING_SET_H

#include "select/problem.h"

typedef struct ew_loss ew_loss;

typedef struct ew_training_set {
    const ew_loss *loss; /* that suits the target */
    ew_row_list rows;    /* shuffled, since a tie in distance goes to the earlier row */
    uint32_t classes;    /* the strata; 0 for a numeric target */
    uint32_t present_classes;
    double *targets; /* one a listed row: a stratum, the number, or the outcome */
    uint32_t *class_sizes;
    double *class_weights; /* under which each class weighs the same, and a row 1 on average */
    uint32_t neighbours;   /* that k-NN is asked for */
} ew_training_set;

/* What a model makes of some rows. */
typedef struct ew_row_predictions {
    double *values;       /* one a row: a stratum, or a number */
    float *probabilities; /* [row * classes + stratum]; NULL if they are not wanted */
} ew_row_predictions;

/* `rows` is ascending. Returns false without memory. */
bool ew_training_set_init(ew_training_set *set, const ew_problem *problem, ew_row_list rows,
                          ew_arena *arena);

/* Fills in the table's class code of each stratum. */
void ew_list_class_codes(const ew_problem *problem, uint32_t *codes);

#endif
