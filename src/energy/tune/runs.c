/* One run of the program, and its joules. */
#include <math.h>

#include "base/limits.h"
#include "energy/tune/tuner.h"

/* A sensor counts if the first run spans this many of its ticks. */
static const double LEAST_TICKS = 2;

static ew_status run_once(ew_tune_state *tuner, const ew_setting *setting, ew_energy *energy,
                          ew_error *error) {
    ew_pins *pins = tuner->options.pins;
    tuner->skipped = false;
    double values[EW_CLOCK_KINDS] = {0};
    for (ew_clock_kind kind = 0; setting && kind < EW_CLOCK_KINDS; kind++)
        values[kind] = setting->knobs[ew_clock_knob(kind)];
    if (pins && pins->clocks) {
        EW_TRY(ew_clocks_restore(pins->clocks, error));
        EW_TRY(ew_pins_set(pins, values, error));
    }
    tuner->result.runs++;
    ew_error cause = {0};
    ew_status status =
        tuner->options.run(&tuner->result, setting, energy, tuner->options.user, &cause);
    if (status != EW_OK && error)
        *error = cause;
    tuner->skipped = status == EW_SYSTEM_ERROR && tuner->options.skips_failures;
    tuner->cause = cause;
    EW_TRY(status);
    if (pins)
        ew_pins_watch(pins);
    return EW_OK;
}

ew_status ew_tune_warm_up(ew_tune_state *tuner, const ew_setting *setting, ew_error *error) {
    ew_energy energy;
    EW_TRY(run_once(tuner, setting, &energy, error));
    for (size_t i = 0; i < ew_meter_sensor_count(tuner->options.meter); i++) {
        ew_sensor_report sensor = ew_meter_sensor(tuner->options.meter, i);
        if (energy.members >> i & 1 && energy.seconds >= LEAST_TICKS * sensor.tick_seconds) {
            tuner->members |= (uint64_t)1 << i;
            tuner->result.covers |= sensor.parts;
        }
    }
    bool any_clock = false;
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++) {
        any_clock |= ew_tune_uses_clock(tuner, kind);
        if (ew_tune_uses_clock(tuner, kind) &&
            !(tuner->result.covers & (kind == EW_CLOCK_CPU ? EW_PART_CPU : EW_PART_GPU)))
            return EW_FAIL(
                error, EW_BAD_INPUT,
                "the %s's sensor gave no figure for a run of %.3f s, and an estimate "
                "cannot rank clocks; give the command more work, or leave out --set-clocks",
                kind == EW_CLOCK_CPU ? "CPU" : "GPU", energy.seconds);
    }
    if (tuner->result.samples.count && tuner->members != tuner->resumed_members)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the earlier runs had other sensors; resume on their machine, or start anew "
                       "with --overwrite");
    tuner->result.samples.estimated = !any_clock && !(tuner->result.covers & EW_PART_CPU);
    return EW_OK;
}

/* A sum with an estimate in it is an estimate. */
static double joules_of(const ew_tune_state *tuner, const ew_energy *energy) {
    double joules = 0;
    if (tuner->result.samples.estimated)
        joules =
            ew_estimate_energy(ew_allowed_threads(), energy->seconds, energy->cpu_seconds).joules;
    for (size_t i = 0; i < ew_meter_sensor_count(tuner->options.meter); i++)
        joules += tuner->members >> i & 1 ? energy->sensors[i].joules : 0;
    return joules;
}

ew_status ew_tune_run(ew_tune_state *tuner, const ew_setting *setting, ew_sample *sample,
                      ew_error *error) {
    ew_energy energy;
    EW_TRY(run_once(tuner, setting, &energy, error));
    *sample = (ew_sample){.setting = setting ? *setting : (ew_setting){.knobs = {0}},
                          .seconds = energy.seconds,
                          .watts = joules_of(tuner, &energy) / energy.seconds};
    for (ew_clock_kind kind = 0; tuner->options.pins && kind < EW_CLOCK_KINDS; kind++)
        sample->setting.knobs[ew_clock_knob(kind)] = ew_pins_observed(tuner->options.pins, kind);
    if (isnan(sample->watts))
        return EW_FAIL(
            error, EW_SYSTEM_ERROR,
            "a sensor gave no figure for a run of %.3f s; give the command more work, and "
            "try it under 'evowatt measure'",
            energy.seconds);
    return EW_OK;
}

ew_status ew_tune_announce(const ew_tune_state *tuner, const ew_tune_trial *trial,
                           ew_error *error) {
    const ew_tune_options *options = &tuner->options;
    return options->on_trial ? options->on_trial(&tuner->result, trial, options->user, error)
                             : EW_OK;
}

ew_status ew_tune_skip(ew_tune_state *tuner, uint64_t point, ew_error *error) {
    EW_TUNE_WARN(tuner, "%s", tuner->cause.message);
    EW_TRY(ew_tune_add_failure(tuner, point, tuner->cause.message, error));
    return tuner->result.samples.count ? ew_tune_save(tuner, error) : EW_OK;
}
