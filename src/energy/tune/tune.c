/* The runs of a tuning experiment, the choice of a setting, and the verdict on it. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/limits.h"
#include "energy/planner/cost.h"
#include "energy/tune/tuner.h"

/* Observed clocks closer than this are the same clock. */
static const double SAME_CLOCK = 0.03;
/* A coarse counter can repeat a figure exactly, which shows no precision. */
static const double LEAST_NOISE = 0.001;

/* The hardware may have kept to a part of a clock's range, or ignored the setting. Then the
 * candidates lie where it really ran. */
static void keep_to_observed(ew_tune_state *tuner, ew_clock_kind kind, ew_sample *candidates) {
    ew_knob knob = ew_clock_knob(kind);
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < tuner->result.samples.count; i++) {
        least = fmin(least, tuner->result.samples.rows[i].setting.knobs[knob]);
        most = fmax(most, tuner->result.samples.rows[i].setting.knobs[knob]);
    }
    const ew_tune_levels *levels = &tuner->levels[knob];
    tuner->ignored[knob] =
        least >= (1 - SAME_CLOCK) * most &&
        (levels->values[0] != least || levels->values[levels->count - 1] != most);
    if (tuner->ignored[knob])
        EW_TUNE_WARN(tuner, "the driver accepted each --%s, but stayed at %g",
                     ew_clock_option(kind), most);
    for (size_t i = 0; i < tuner->grid_count; i++) {
        double *value = &candidates[i].setting.knobs[knob];
        *value = tuner->ignored[knob] ? most : fmin(fmax(*value, least), most);
    }
}

/* Only a value at the end of a clock's range can have been moved there twice. */
static bool repeats_earlier(const ew_tune_state *tuner, const ew_sample *candidates, size_t place) {
    size_t stride = 1;
    for (ew_knob knob = 0; knob < EW_KNOBS; knob++) {
        size_t count = tuner->levels[knob].count ? tuner->levels[knob].count : 1;
        if (place / stride % count &&
            candidates[place].setting.knobs[knob] == candidates[place - stride].setting.knobs[knob])
            return true;
        stride *= count;
    }
    return false;
}

/* Fits the samples, and sets the plans and the choice. */
static ew_status choose_setting(ew_tune_state *tuner, ew_error *error) {
    ew_sample *all = ew_arena_allocate(&tuner->memory, 2 * tuner->grid_count, sizeof *all);
    if (!all)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < tuner->grid_count; i++)
        all[i].setting = tuner->grid[i];
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++)
        if (ew_tune_uses_clock(tuner, kind))
            keep_to_observed(tuner, kind, all);
    EW_TRY(ew_model_fit(&tuner->result.samples, EW_FORM_SHAPED, &tuner->model, error));
    ew_sample *kept = all + tuner->grid_count;
    ew_samples candidates = tuner->result.samples;
    candidates.rows = kept;
    candidates.count = 0;
    for (size_t i = 0; i < tuner->grid_count; i++)
        if (!repeats_earlier(tuner, all, i) &&
            ew_model_check(tuner->model, 0, &all[i].setting, NULL) == EW_OK)
            kept[candidates.count++] = all[i];
    EW_TRY(ew_plans_make(tuner->model, candidates.count ? &candidates : &tuner->result.samples,
                         tuner->options.goal, &tuner->result.plans, error));
    tuner->result.choice =
        tuner->result.plans->tasks->predictions[tuner->result.plans->tasks->choice.chosen].setting;
    for (ew_knob knob = 0; knob < EW_KNOBS; knob++)
        tuner->result.choice.knobs[knob] =
            tuner->ignored[knob] ? 0 : tuner->result.choice.knobs[knob];
    return EW_OK;
}

/* Sets the gain, the noise and the verdict from the runs of the check. */
static void give_verdict(ew_tune_state *tuner) {
    const ew_task_plan *plan = tuner->result.plans->tasks;
    const ew_tune_check *usual = &tuner->result.usual, *chosen = &tuner->result.chosen;
    double fastest = plan->choice.chosen == plan->choice.fastest
                         ? chosen->seconds.mean
                         : plan->predictions[plan->choice.fastest].seconds;
    double limit = fmin(tuner->options.goal.deadline, fmin(fastest, usual->seconds.mean) *
                                                          (1 + tuner->options.goal.max_slowdown));
    /* Against a default that breaks the limit, only time counts. */
    bool by_time = usual->seconds.mean > limit;
    const ew_statistics *before = by_time ? &usual->seconds : &usual->cost;
    const ew_statistics *after = by_time ? &chosen->seconds : &chosen->cost;
    tuner->result.gain = 1 - after->mean / before->mean;
    tuner->result.noise =
        fmax(ew_statistics_difference_margin(before, after) / before->mean, LEAST_NOISE);
    if (!by_time && chosen->seconds.mean > limit)
        tuner->result.verdict = EW_TUNE_TOO_SLOW;
    else
        tuner->result.verdict = tuner->result.gain > tuner->result.noise    ? EW_TUNE_RECOMMENDED
                                : tuner->result.gain < -tuner->result.noise ? EW_TUNE_WORSE
                                                                            : EW_TUNE_WITHIN_NOISE;
}

/* A sensor counts if the first run spans this many of its ticks. */
static const double LEAST_TICKS = 2;

static ew_status run_once(ew_tune_state *tuner, const ew_setting *setting, ew_energy *energy,
                          ew_error *error) {
    ew_pins *pins = tuner->options.pins;
    double values[EW_CLOCK_KINDS] = {0};
    for (ew_clock_kind kind = 0; setting && kind < EW_CLOCK_KINDS; kind++)
        values[kind] = setting->knobs[ew_clock_knob(kind)];
    if (pins && pins->clocks) {
        EW_TRY(ew_clocks_restore(pins->clocks, error));
        EW_TRY(ew_pins_set(pins, values, error));
    }
    tuner->result.runs++;
    EW_TRY(tuner->options.run(&tuner->result, setting, energy, tuner->options.user, error));
    if (pins)
        ew_pins_watch(pins);
    return EW_OK;
}

/* A first run, which is no sample. It shows which sensors can follow the program. */
static ew_status warm_up(ew_tune_state *tuner, ew_error *error) {
    ew_energy energy;
    EW_TRY(run_once(tuner, NULL, &energy, error));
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

/* A NULL setting is the default. The sample has the clocks that were observed. */
static ew_status run_trial(ew_tune_state *tuner, const ew_setting *setting, ew_sample *sample,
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

static ew_status announce(const ew_tune_state *tuner, const ew_tune_trial *trial, ew_error *error) {
    const ew_tune_options *options = &tuner->options;
    return options->on_trial ? options->on_trial(&tuner->result, trial, options->user, error)
                             : EW_OK;
}

static ew_status take_samples(ew_tune_state *tuner, ew_error *error) {
    size_t *picked = ew_arena_allocate(&tuner->memory, tuner->grid_count, sizeof *picked);
    if (!picked)
        return EW_FAIL_MEMORY(error);
    size_t count = tuner->options.sweep
                       ? tuner->grid_count
                       : ew_settings_to_sample(tuner->grid, tuner->grid_count, picked);
    size_t total = count * tuner->options.repeat;
    ew_sample *rows = ew_arena_allocate(&tuner->memory, total, sizeof *rows);
    if (!(tuner->result.samples.rows = rows))
        return EW_FAIL_MEMORY(error);
    for (size_t run = 0; run < total; run++) {
        /* There and back, so that a machine which warms up favours no setting. */
        size_t place = run / count % 2 ? count - 1 - run % count : run % count;
        ew_sample *sample = &rows[run];
        EW_TRY(run_trial(tuner, &tuner->grid[tuner->options.sweep ? place : picked[place]], sample,
                         error));
        tuner->result.samples.count++;
        EW_TRY(announce(tuner,
                        &(ew_tune_trial){.sample = *sample, .planned = total, .of_choice = false},
                        error));
    }
    return EW_OK;
}

static ew_status add_check(ew_tune_state *tuner, bool of_choice, ew_error *error) {
    ew_tune_result *result = &tuner->result;
    const ew_task_plan *plan = result->plans->tasks;
    const ew_prediction *fastest = &plan->predictions[plan->choice.fastest];
    ew_tune_check *check = of_choice ? &result->chosen : &result->usual;
    ew_sample sample;
    EW_TRY(run_trial(tuner, of_choice ? &result->choice : NULL, &sample, error));
    ew_statistics_add(&check->seconds, sample.seconds);
    ew_statistics_add(&check->joules, sample.seconds * sample.watts);
    ew_statistics_add(&check->cost, ew_cost((ew_figures){sample.seconds, sample.watts},
                                            (ew_figures){fastest->seconds, fastest->watts},
                                            tuner->options.goal.energy_weight));
    return announce(tuner, &(ew_tune_trial){.sample = sample, .planned = 0, .of_choice = of_choice},
                    error);
}

static bool chose_default(const ew_tune_state *tuner) {
    const ew_tune_options *options = &tuner->options;
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++)
        if (tuner->result.choice.knobs[ew_clock_knob(kind)] != 0)
            return false;
    return options->is_default &&
           options->is_default(&tuner->result, &tuner->result.choice, options->user);
}

/* Fresh runs, since the samples that made the choice are biased in its favour. The order is ABBA.
 */
static ew_status confirm_choice(ew_tune_state *tuner, ew_error *error) {
    tuner->result.verdict = chose_default(tuner) ? EW_TUNE_IS_DEFAULT : EW_TUNE_UNCONFIRMED;
    if (tuner->result.verdict == EW_TUNE_IS_DEFAULT || !tuner->options.confirm)
        return EW_OK;
    for (uint32_t run = 0; run < 2 * tuner->options.confirm; run++)
        EW_TRY(add_check(tuner, (run + 1) / 2 % 2, error));
    give_verdict(tuner);
    return EW_OK;
}

ew_status ew_tune(const ew_tune_options *options, ew_tune_result **tuning, ew_error *error) {
    double started = ew_clock_seconds();
    *tuning = NULL;
    if (!options->run || !options->meter)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "tuning needs a meter, and a function that runs the program");
    if (options->repeat > EW_MOST_REPEATS || options->confirm > EW_MOST_REPEATS ||
        options->confirm == 1)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "--repeat takes up to %d, and --confirm 0 or from 2 to as many: one run shows no noise",
            EW_MOST_REPEATS);
    ew_tune_state *tuner = calloc(1, sizeof *tuner);
    if (!tuner)
        return EW_FAIL_MEMORY(error);
    *tuning = &tuner->result;
    tuner->options = *options;
    tuner->options.repeat = options->repeat ? options->repeat : 2;
    tuner->options.name =
        ew_arena_format(&tuner->memory, "%s", options->name ? options->name : "task");
    if (!tuner->options.name)
        return EW_FAIL_MEMORY(error);
    tuner->result = (ew_tune_result){.samples = {.tasks = &tuner->options.name, .task_count = 1},
                                     .ignored = tuner->ignored,
                                     .gain = NAN,
                                     .noise = NAN,
                                     .verdict = EW_TUNE_UNCONFIRMED};
    EW_TRY(ew_tune_make_grid(tuner, error));
    EW_TRY(warm_up(tuner, error));
    EW_TRY(take_samples(tuner, error));
    EW_TRY(choose_setting(tuner, error));
    EW_TRY(confirm_choice(tuner, error));
    tuner->result.seconds = ew_clock_seconds() - started;
    return EW_OK;
}

void ew_tune_result_free(ew_tune_result *tuning) {
    ew_tune_state *tuner = (ew_tune_state *)tuning;
    if (!tuner)
        return;
    ew_plans_free(tuning->plans);
    ew_model_free(tuner->model);
    ew_arena_free(&tuner->memory);
    free(tuner);
}
