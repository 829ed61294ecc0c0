#include "energy/tune/surrogate.h"

#include <math.h>
#include <string.h>

#include "energy/model/model.h"

/* The expected spreads of the logarithms: around the hardware's fit, and around a mere mean. */
static const ew_figures AROUND_FIT = {0.03, 0.03}, AROUND_MEAN = {0.4, 0.25};

static bool fit_surface(ew_tuning_model *own, ew_sampled_point *points, size_t count) {
    const ew_tune_state *tuner = own->tuner;
    ew_knob_layout layout = {.form = EW_FORM_SHAPED, .scales = tuner->result.highest};
    layout.scales.knobs[EW_KNOB_GPU_SHARE] = 1;
    memcpy(layout.uses, tuner->result.samples.uses, sizeof layout.uses);
    if (tuner->options.parameter_count)
        return true;
    if (!ew_surface_fit(&own->surface, &layout, points, count))
        return false;
    own->has_surface = ew_surface_check_support(&own->surface, "", NULL) == EW_OK;
    return true;
}

ew_status ew_tuning_model_fit(ew_tuning_model *surrogate, const ew_tune_state *tuner,
                              ew_error *error) {
    *surrogate = (ew_tuning_model){.tuner = tuner};
    ew_arena *memory = &surrogate->memory;
    size_t room = tuner->visit_count, count = 0;
    ew_sampled_point *points = ew_arena_allocate(memory, room, sizeof *points);
    ew_grid_observation *times = ew_arena_allocate(memory, 2 * room, sizeof *times);
    if (!points || !times)
        return EW_FAIL_MEMORY(error);
    ew_grid_observation *powers = times + room;
    for (const ew_tune_visit *own = tuner->visits; own < tuner->visits + room; own++) {
        if (own->failed)
            continue;
        ew_figures mean = {own->seconds / own->runs, own->joules / own->seconds};
        times[count] = (ew_grid_observation){own->point, log(mean.seconds), own->runs};
        powers[count] = (ew_grid_observation){own->point, log(mean.watts), own->runs};
        points[count++] =
            (ew_sampled_point){ew_tune_setting(tuner, own->point), mean, .weight = own->runs};
    }
    if (!fit_surface(surrogate, points, count))
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; surrogate->has_surface && i < count; i++) {
        times[i].value = points[i].missed.seconds;
        powers[i].value = points[i].missed.watts;
    }
    ew_figures spread = surrogate->has_surface ? AROUND_FIT : AROUND_MEAN;
    surrogate->time = (ew_grid_process){tuner, times, count, .usual_signal = spread.seconds};
    surrogate->power = (ew_grid_process){tuner, powers, count, .usual_signal = spread.watts};
    return ew_grid_process_fit(&surrogate->time, memory) &&
                   ew_grid_process_fit(&surrogate->power, memory)
               ? EW_OK
               : EW_FAIL_MEMORY(error);
}

ew_forecast ew_tuning_model_at(const ew_tuning_model *surrogate, uint64_t point) {
    ew_setting setting = ew_tune_setting(surrogate->tuner, point);
    ew_figures base = surrogate->has_surface ? ew_surface_regressed(&surrogate->surface, &setting)
                                             : (ew_figures){1, 1};
    ew_belief time = ew_grid_process_at(&surrogate->time, point);
    ew_belief power = ew_grid_process_at(&surrogate->power, point);
    return (ew_forecast){{base.seconds * exp(time.mean), base.watts * exp(power.mean)},
                         {time.deviation, power.deviation}};
}
