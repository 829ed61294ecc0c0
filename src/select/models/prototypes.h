/* Means of several near rows, which stand in for the rows in a model that may be shared. */
#ifndef EW_SELECT_MODELS_PROTOTYPES_H
#define EW_SELECT_MODELS_PROTOTYPES_H

#include "select/models/nearest.h"
#include "select/models/training_set.h"

typedef struct ew_prototypes {
    ew_points points;
    uint32_t *classes; /* all 0 for a numeric target */
} ew_prototypes;

/* Each is the mean of three or more rows of one class, and there are at most `most` and one a
 * class. A smaller class gets its mean. One that would equal a row is rounded to half a deviation.
 * Returns false without memory. */
bool ew_make_prototypes(ew_prototypes *prototypes, const ew_kernels *kernels, ew_points rows,
                        const ew_training_set *training, uint32_t most, ew_arena *arena);

#endif
