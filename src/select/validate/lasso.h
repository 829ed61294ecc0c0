/* The lasso as a selector: glmnet's grouped multinomial for classes, and the Gaussian for a number.
 * An item's coefficients enter together, so feature groups make it a group lasso. */
#ifndef EW_SELECT_VALIDATE_LASSO_H
#define EW_SELECT_VALIDATE_LASSO_H

#include "select/models/training_set.h"
#include "select/prepare/design.h"

/* The largest `size` items at the first penalty that lets in more, or else at the path's end. */
typedef struct ew_lasso_stop {
    uint32_t size;
    uint32_t count;   /* how many were found: from 1 to `size` */
    uint32_t *places; /* in the design, the largest first; has room for `size` */
} ew_lasso_stop;

/* The first `kept` items have no penalty. Returns false without memory. */
bool ew_lasso(const ew_kernels *kernels, const ew_item_design *design, uint32_t kept,
              const ew_training_set *training_set, ew_lasso_stop *stops, size_t stop_count);

#endif
