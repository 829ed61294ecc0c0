/* What the runs so far say of every setting: Gaussian processes of the logarithms of time and
 * power. Where all knobs are the machine's, they model only what the fit of the hardware misses. */
#ifndef EW_ENERGY_TUNE_SURROGATE_H
#define EW_ENERGY_TUNE_SURROGATE_H

#include "energy/model/surface.h"
#include "energy/tune/gaussian_process.h"

typedef struct ew_tuning_model {
    const ew_tune_state *tuner;
    bool has_surface;
    ew_surface surface;
    ew_grid_process time, power;
    ew_arena memory;
} ew_tuning_model;

typedef struct ew_forecast {
    ew_figures figures;
    ew_figures doubt; /* deviations of their logarithms */
} ew_forecast;

/* It needs a setting that ran and did not fail. Free `memory` even after a failure. */
ew_status ew_tuning_model_fit(ew_tuning_model *surrogate, const ew_tune_state *tuner,
                              ew_error *error);
ew_forecast ew_tuning_model_at(const ew_tuning_model *surrogate, uint64_t point);

#endif
