/* The built-in problems on the CPU. This is compiled once for each instruction set. */
#include "kernels/optimize/fronts.h"
#include "kernels/optimize/lsgo.h"
#include "optimize/objectives/objective.h"

static void solve_classic(const ew_objective_form *form, const double *points, size_t stride,
                          size_t count, double *outputs, double *work) {
    for (size_t i = 0; i < count; i++) {
        for (int stage = 0; stage < EW_CLASSIC_STAGES; stage++)
            ew_classic_stage(stage, EW_ALONE, form, points + i * stride, work);
        outputs[i] = work[0];
    }
}

static void solve_fronts(const ew_objective_form *form, const double *points, size_t stride,
                         size_t count, double *outputs, double *work) {
    for (size_t i = 0; i < count; i++) {
        for (int stage = 0; stage < EW_FRONTS_STAGES; stage++)
            ew_fronts_stage(stage, EW_ALONE, form, points + i * stride, work);
        for (int k = 0; k < form->objectives; k++)
            *outputs++ = work[k];
    }
}

static void solve_lsgo(const ew_objective_form *form, const double *points, size_t stride,
                       size_t count, double *outputs, double *work) {
    for (size_t i = 0; i < count; i++) {
        for (int stage = 0; stage < EW_LSGO_STAGES; stage++)
            ew_lsgo_stage(stage, EW_ALONE, form, points + i * stride, work);
        outputs[i] = work[0];
    }
}

const ew_objective_solvers EW_FOR_THIS_ISA(ew_objective_solvers) = {
    {[EW_CLASSIC] = solve_classic, [EW_FRONTS] = solve_fronts, [EW_LSGO] = solve_lsgo}};
