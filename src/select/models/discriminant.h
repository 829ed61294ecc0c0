/* The blend for classes. A class's log odds are the weighted sum of two parts: those of linear
 * discriminant analysis with a shrunken covariance and equal priors, and those of a vote of the
 * nearest prototypes. Calls that return a bool return false without memory. */
#ifndef EW_SELECT_MODELS_DISCRIMINANT_H
#define EW_SELECT_MODELS_DISCRIMINANT_H

#include "select/models/linear.h"
#include "select/models/prototypes.h"

typedef struct ew_discriminant {
    ew_ramps *ramps;        /* NULL without normal scores */
    ew_linear_model linear; /* already weighted; without coefficients for too many classes */
    float vote_weight;
    ew_prototypes prototypes;
    uint32_t *prototype_counts; /* by class */
} ew_discriminant;

bool ew_discriminant_fit(void *state, const ew_fit *fit, ew_arena *arena);

/* Makes the two parts, with a column for each class; the vote is unweighted. It overwrites the
 * design. */
bool ew_discriminant_parts(const ew_discriminant *model, const ew_kernels *kernels,
                           ew_columns design, uint32_t rows, ew_arena *arena, ew_columns *linear,
                           ew_columns *vote);

bool ew_discriminant_predict(const void *state, const ew_kernels *kernels, ew_columns design,
                             uint32_t rows, ew_row_predictions predicted);
void ew_discriminant_transfer(void *state, ew_model_shape shape, ew_record *record,
                              ew_arena *arena);

#endif
