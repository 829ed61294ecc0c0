/* Time and power over the knobs, for one task or one worker. */
#ifndef EW_ENERGY_MODEL_SURFACE_H
#define EW_ENERGY_MODEL_SURFACE_H

#include "energy/model/regression.h"

/* Orders settings, as for qsort. */
int ew_setting_compare(const ew_setting *a, const ew_setting *b);

typedef struct ew_figures {
    double seconds, watts;
} ew_figures;

/* A setting that was sampled. */
typedef struct ew_sampled_point {
    ew_setting setting;
    ew_figures figures;
    double weight;
    ew_figures missed; /* set by the fit: the logarithms of the figures over the regressions' */
} ew_sampled_point;

typedef struct ew_surface {
    ew_knob_layout layout;
    ew_setting least, most; /* of the points */
    ew_regression time, power;
    double seconds_at_scales;
    const ew_sampled_point *points; /* borrowed */
    size_t count;
} ew_surface;

/* Sets `least`, `most` and `layout.varies` from at least one point, and fits nothing. */
void ew_surface_bound(ew_surface *surface, const ew_knob_layout *layout,
                      const ew_sampled_point *points, size_t count);

/* Does that, and fits. Returns false without memory. */
bool ew_surface_fit(ew_surface *surface, const ew_knob_layout *layout, ew_sampled_point *points,
                    size_t count);

/* By the regressions alone. */
ew_figures ew_surface_regressed(const ew_surface *surface, const ew_setting *setting);

/* The shaped form also bends towards the points nearby, and passes through each. Else a setting
 * beside a sampled one could win on the regressions' error alone. */
ew_figures ew_surface_at(const ew_surface *surface, const ew_setting *setting);

#endif
