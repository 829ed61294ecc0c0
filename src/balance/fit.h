/* Finds the curve and the workers' lines that best explain all remembered timings. */
#ifndef EW_BALANCE_FIT_H
#define EW_BALANCE_FIT_H

#include "balance/model.h"

/* Room to work in; NULL without memory. */
ew_balance_fit *ew_balance_fit_new(size_t workers, size_t most_knots, ew_arena *arena);

/* Improves on the model's present fit, in a time that is bounded and linear in the workers. */
void ew_balance_fit_model(ew_balance_model *model);

#endif
