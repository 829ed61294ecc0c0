/* The linear model: logistic regression with balanced classes, ridge regression or Cox regression.
 * Other models build on its parts. Calls that return a bool return false without memory. */
#ifndef EW_SELECT_MODELS_LINEAR_H
#define EW_SELECT_MODELS_LINEAR_H

#include "select/models/model.h"
#include "select/models/response.h"

typedef struct ew_linear_model {
    uint32_t classes;
    float *coefficients; /* [column * outputs + output] */
    double centre, spread;
} ew_linear_model;

/* The best penalty grows with the dimensions, since each then carries less of the signal. */
static inline double ew_linear_penalty(const ew_fit *fit) {
    return fit->settings.penalty * (double)fit->designs.dimensions;
}

/* Minimises the summed loss plus `penalty` / 2 times the squared coefficients, bar the first. */
bool ew_linear_learn(ew_linear_model *model, const ew_kernels *kernels, ew_columns design,
                     const ew_training_set *training, double penalty, ew_arena *arena);

/* A column for each class, or one for a number, with a spare one behind. NULL without memory. */
ew_columns ew_linear_scores(const ew_linear_model *model, const ew_kernels *kernels,
                            ew_columns design, ew_arena *arena);

/* Turns such scores into predictions, and overwrites them. */
void ew_linear_conclude(const ew_linear_model *model, const ew_kernels *kernels, ew_columns scores,
                        uint32_t rows, ew_row_predictions predicted);

#endif
