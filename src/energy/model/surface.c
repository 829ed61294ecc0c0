#include "energy/model/surface.h"

#include <math.h>
#include <stdlib.h>

/* At this distance, in shares of the sampled range, half of a lone point's miss is left. */
static const double REACH = 0.3;

void ew_surface_bound(ew_surface *surface, const ew_knob_layout *layout,
                      const ew_sampled_point *points, size_t count) {
    *surface = (ew_surface){.layout = *layout,
                            .least = points->setting,
                            .most = points->setting,
                            .points = points,
                            .count = count};
    for (int knob = 0; knob < EW_KNOBS; knob++) {
        double *least = &surface->least.knobs[knob], *most = &surface->most.knobs[knob];
        for (size_t i = 1; i < count; i++) {
            *least = fmin(*least, points[i].setting.knobs[knob]);
            *most = fmax(*most, points[i].setting.knobs[knob]);
        }
        surface->layout.varies[knob] = *least < *most;
    }
}

/* Completes the variables, and returns the time. */
static double apply_time(const ew_surface *surface, double variables[EW_VARIABLES]) {
    double sums[EW_SIDES], seconds = ew_regression_value(&surface->time, variables, sums);
    variables[EW_SPEED] = surface->seconds_at_scales / seconds;
    variables[EW_CPU_BUSY] = sums[EW_SIDE_CPU] / seconds;
    variables[EW_GPU_BUSY] = sums[EW_SIDE_GPU] / seconds;
    return seconds;
}

static void fit_both(ew_surface *surface, ew_sampled_point *points, ew_observation *seen) {
    size_t count = surface->count;
    for (size_t i = 0; i < count; i++) {
        seen[i] = (ew_observation){.value = points[i].figures.seconds, .weight = points[i].weight};
        ew_variables_at(&surface->layout, &points[i].setting, seen[i].variables);
    }
    ew_regression_fit(&surface->time, seen, count);

    double variables[EW_VARIABLES];
    ew_variables_at(&surface->layout, &surface->layout.scales, variables);
    surface->seconds_at_scales = ew_regression_value(&surface->time, variables, NULL);

    for (size_t i = 0; i < count; i++) {
        points[i].missed.seconds = log(seen[i].value / apply_time(surface, seen[i].variables));
        seen[i].value = points[i].figures.watts;
    }
    ew_regression_fit(&surface->power, seen, count);
    for (size_t i = 0; i < count; i++)
        points[i].missed.watts =
            log(seen[i].value / ew_regression_value(&surface->power, seen[i].variables, NULL));
}

bool ew_surface_fit(ew_surface *surface, const ew_knob_layout *layout, ew_sampled_point *points,
                    size_t count) {
    ew_surface_bound(surface, layout, points, count);
    ew_formulas_for(&surface->layout, &surface->time.formula, &surface->power.formula);
    ew_observation *seen = calloc(count, sizeof *seen);
    if (!seen)
        return false;
    fit_both(surface, points, seen);
    free(seen);
    return true;
}

ew_figures ew_surface_regressed(const ew_surface *surface, const ew_setting *setting) {
    double variables[EW_VARIABLES];
    ew_variables_at(&surface->layout, setting, variables);
    double seconds = apply_time(surface, variables);
    return (ew_figures){seconds, ew_regression_value(&surface->power, variables, NULL)};
}

ew_figures ew_surface_at(const ew_surface *surface, const ew_setting *setting) {
    ew_figures figures = ew_surface_regressed(surface, setting), missed = {0};
    if (surface->layout.form != EW_FORM_SHAPED)
        return figures;
    double per_unit[EW_KNOBS], weights = 1;
    for (int knob = 0; knob < EW_KNOBS; knob++)
        per_unit[knob] = surface->layout.varies[knob]
                             ? 1 / REACH / (surface->most.knobs[knob] - surface->least.knobs[knob])
                             : 0;
    for (size_t i = 0; i < surface->count; i++) {
        const ew_sampled_point *point = &surface->points[i];
        double squared = 1e-18;
        for (int knob = 0; knob < EW_KNOBS; knob++) {
            double apart = (setting->knobs[knob] - point->setting.knobs[knob]) * per_unit[knob];
            squared += apart * apart;
        }
        double weight = 1 / (squared * sqrt(squared));
        weights += weight;
        missed.seconds += weight * point->missed.seconds;
        missed.watts += weight * point->missed.watts;
    }
    return (ew_figures){figures.seconds * exp(missed.seconds / weights),
                        figures.watts * exp(missed.watts / weights)};
}
