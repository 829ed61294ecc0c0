/* Objectives of kernels/optimize/classic.h, which the catalogue and the LSGO suite both make. */
#ifndef EW_OPTIMIZE_OBJECTIVES_CLASSIC_H
#define EW_OPTIMIZE_OBJECTIVES_CLASSIC_H

#include "optimize/objectives/objective.h"

/* Without a box or a shift; the latter comes right after the form. NULL without memory. */
ew_objective *ew_classic_new(int function, uint32_t variables, double flops);

/* A fold over the variables, and one thread's work on what that leaves. */
void ew_describe_fold(ew_objective *objective, double flops, double final_flops);

#endif
