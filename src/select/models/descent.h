/* Minimises a response's summed loss plus penalty / 2 times the squared coefficients, by conjugate
 * gradients. Time and memory are linear in the table. */
#ifndef EW_SELECT_MODELS_DESCENT_H
#define EW_SELECT_MODELS_DESCENT_H

#include "select/models/response.h"

typedef struct ew_descent_plan {
    double penalty;
    uint32_t free_columns; /* the first ones, which have no penalty */
    uint32_t steps;        /* at most */
    double tolerance;      /* it ends when steps gain less than this */
    const float
        *pull; /* NULL, or from ew_floats: the loss falls by its product with the coefficients */
    bool preconditioned; /* by the columns' products, if they are few; collinear ones need that */
} ew_descent_plan;

/* `coefficients` is from ew_floats, and holds the start. Returns false without memory. */
bool ew_descend(ew_columns columns, const ew_response *response, ew_descent_plan plan,
                float *coefficients);

#endif
