/* An objective for the kernel in search.cl. */
#include "kernels/optimize/fronts.h"

EW_INLINE void ew_objective_stage(int stage, ew_team team, const EW_GLOBAL ew_objective_form *form,
                                  const EW_STATE double *x, EW_WORK double *work) {
    ew_fronts_stage(stage, team, form, x, work);
}
