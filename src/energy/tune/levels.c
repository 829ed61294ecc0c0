/* Which of the machine's knobs are tuned, and at which levels. */
#include <math.h>
#include <string.h>

#include "base/limits.h"
#include "energy/tune/tuner.h"

ew_knob ew_clock_knob(ew_clock_kind kind) {
    static const ew_knob knobs[EW_CLOCK_KINDS] = {EW_KNOB_CPU_MHZ, EW_KNOB_CORE_MHZ,
                                                  EW_KNOB_MEM_MHZ, EW_KNOB_POWER_LIMIT_W};
    return knobs[kind];
}

enum { STEPS = 8 };
/* Of a clock's top. Slower ones take long to sample, and idle power eats what they save. */
static const double LOWEST_SHARE = 0.4;

static void add_level(ew_tune_levels *levels, double value) {
    size_t place = 0;
    while (place < levels->count && levels->values[place] < value)
        place++;
    if (place < levels->count && levels->values[place] == value)
        return;
    memmove(levels->values + place + 1, levels->values + place,
            (levels->count++ - place) * sizeof value);
    levels->values[place] = value;
}

static ew_status take_levels(ew_tune_state *tuner, const ew_knob_levels *given, ew_error *error) {
    if ((unsigned)given->knob >= EW_KNOBS || given->count > EW_MOST_LEVELS ||
        tuner->levels[given->knob].listed)
        return EW_FAIL(error, EW_BAD_INPUT, "list each knob at most once, with up to %d levels",
                       EW_MOST_LEVELS);
    bool uses[EW_KNOBS] = {false};
    uses[given->knob] = tuner->levels[given->knob].listed = true;
    for (size_t i = 0; i < given->count; i++) {
        ew_sample sample = {.seconds = 1, .watts = 1};
        sample.setting.knobs[given->knob] = given->values[i];
        EW_TRY(ew_sample_check(uses, &sample, error));
        add_level(&tuner->levels[given->knob], given->values[i]);
    }
    return EW_OK;
}

static unsigned metered_parts(const ew_meter *meter) {
    unsigned parts = 0;
    for (size_t i = 0; i < ew_meter_sensor_count(meter); i++)
        parts |= ew_meter_sensor(meter, i).counted ? ew_meter_sensor(meter, i).parts : 0;
    return parts;
}

/* Only trying shows whether a GPU supports a lock. */
static ew_status try_clock(ew_tune_state *tuner, const ew_clock_report *clock, bool *works,
                           ew_error *error) {
    double values[EW_CLOCK_KINDS] = {0};
    values[clock->kind] = clock->levels[clock->level_count - 1];
    ew_error cause;
    *works = ew_pins_set(tuner->options.pins, values, &cause) == EW_OK;
    if (!*works)
        EW_TUNE_WARN(tuner, "%s", cause.message);
    return ew_clocks_restore(tuner->options.pins->clocks, error);
}

static ew_status give_clock_levels(ew_tune_state *tuner, ew_clock_kind kind, ew_error *error) {
    ew_tune_levels *levels = &tuner->levels[ew_clock_knob(kind)], asked = *levels;
    bool listed = tuner->levels[ew_clock_knob(kind)].listed, works = false;
    ew_clock_report clock;
    levels->count = 0;
    if (!ew_clocks_find(tuner->options.pins->clocks, kind, &clock) ||
        (!listed && clock.level_count < 2)) {
        if (listed)
            EW_TUNE_WARN(tuner, "--%s cannot be set here", ew_clock_option(kind));
        return EW_OK;
    }
    if (!(metered_parts(tuner->options.meter) &
          (kind == EW_CLOCK_CPU ? EW_PART_CPU : EW_PART_GPU))) {
        EW_TUNE_WARN(tuner,
                     "the %s of %s is left alone, as no sensor sees it, and an "
                     "estimate cannot rank clocks",
                     ew_clock_name(kind), clock.device);
        return EW_OK;
    }
    double top = clock.levels[clock.level_count - 1];
    double bottom = fmax(clock.levels[0], LOWEST_SHARE * top);
    for (int step = 0; !asked.count && step < STEPS; step++)
        add_level(levels, ew_clock_nearest(&clock, bottom + (top - bottom) * step / (STEPS - 1)));
    for (size_t i = 0; i < asked.count; i++)
        add_level(levels, ew_clock_nearest(&clock, asked.values[i]));
    EW_TRY(try_clock(tuner, &clock, &works, error));
    levels->count = works ? levels->count : 0;
    return EW_OK;
}

static ew_status choose_clocks(ew_tune_state *tuner, bool any_listed, ew_error *error) {
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++) {
        /* A power limit works by lowering the core clock, so one of the two is enough. */
        bool by_default =
            kind != EW_CLOCK_POWER_LIMIT || !ew_tune_uses_clock(tuner, EW_CLOCK_GPU_CORE);
        if (any_listed ? tuner->levels[ew_clock_knob(kind)].listed : by_default)
            EW_TRY(give_clock_levels(tuner, kind, error));
    }
    return EW_OK;
}

ew_status ew_tune_choose_levels(ew_tune_state *tuner, ew_error *error) {
    bool any_listed = tuner->options.knob_count, any_clock = false;
    for (size_t i = 0; i < tuner->options.knob_count; i++)
        EW_TRY(take_levels(tuner, &tuner->options.knobs[i], error));
    bool any_clock_listed = false;
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++)
        any_clock_listed |= tuner->levels[ew_clock_knob(kind)].listed;
    if (tuner->options.pins)
        EW_TRY(choose_clocks(tuner, tuner->options.parameter_count ? any_clock_listed : any_listed,
                             error));
    for (ew_clock_kind kind = 0; !tuner->options.pins && kind < EW_CLOCK_KINDS; kind++)
        if (tuner->levels[ew_clock_knob(kind)].listed)
            return EW_FAIL(error, EW_BAD_INPUT, "tuning the %s needs the option pins",
                           ew_clock_name(kind));
    bool listed_other =
        tuner->levels[EW_KNOB_THREADS].listed || tuner->levels[EW_KNOB_GPU_SHARE].listed;
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++)
        any_clock |= ew_tune_uses_clock(tuner, kind);
    /* The others stand in for clocks that were refused. Beside a GPU's clocks they need a sensor on
     * the CPU, or work moved there would look free. */
    bool by_default = any_clock ? !any_listed && metered_parts(tuner->options.meter) & EW_PART_CPU
                                : !listed_other;
    by_default &= !tuner->options.parameter_count;
    ew_tune_levels *threads = &tuner->levels[EW_KNOB_THREADS],
                   *shares = &tuner->levels[EW_KNOB_GPU_SHARE];
    int allowed = ew_allowed_threads();
    if (!threads->count && (tuner->levels[EW_KNOB_THREADS].listed || (by_default && allowed > 1)))
        for (int step = 1; step <= STEPS; step++)
            add_level(threads, ceil((double)allowed * step / STEPS));
    if (!shares->count &&
        (tuner->levels[EW_KNOB_GPU_SHARE].listed || (by_default && tuner->options.splits)))
        for (int step = 0; step <= STEPS; step++)
            add_level(shares, (double)step / STEPS);
    return EW_OK;
}
