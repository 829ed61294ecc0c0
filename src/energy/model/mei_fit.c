/* Mei's parameters, fitted to a task's points. */
#include <stdlib.h>
#include <string.h>

#include "energy/model/model.h"

/* The coefficient of the term that has this knob, or of the constant for EW_KNOBS. */
static double coefficient_of(const ew_regression *regression, ew_knob knob) {
    for (size_t i = 0; i < regression->formula.count; i++)
        if (knob == EW_KNOBS || regression->formula.terms[i].powers[knob])
            return regression->unit * regression->coefficients[i];
    return 0;
}

bool ew_task_fit_mei(ew_task_model *task, const ew_knob_layout *layout) {
    ew_sampled_point *points = calloc(task->count, sizeof *points);
    ew_surface fit;
    bool done = points && ew_surface_fit(&fit, layout,
                                         memcpy(points, task->points, task->count * sizeof *points),
                                         task->count);
    free(points);
    if (!done)
        return false;
    double core_seconds = coefficient_of(&fit.time, EW_KNOB_CORE_MHZ);
    double seconds = core_seconds + coefficient_of(&fit.time, EW_KNOB_MEM_MHZ);
    task->mei = (ew_mei_task){.p0_w = coefficient_of(&fit.power, EW_KNOBS),
                              .gamma_w = coefficient_of(&fit.power, EW_KNOB_MEM_MHZ),
                              .c_w = coefficient_of(&fit.power, EW_KNOB_CORE_MHZ),
                              .d_s = seconds,
                              .delta = seconds > 0 ? core_seconds / seconds : 1,
                              .t0_s = coefficient_of(&fit.time, EW_KNOBS)};
    return true;
}
