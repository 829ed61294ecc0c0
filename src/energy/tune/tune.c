/* The runs of a tuning experiment. */
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/limits.h"
#include "energy/planner/cost.h"
#include "energy/tune/tuner.h"

/* A sensor counts if the first run spans this many of its ticks. */
static const double LEAST_TICKS = 2;

static ew_status run_once(ew_tuner *tuner, const ew_setting *setting, ew_energy *energy,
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
static ew_status warm_up(ew_tuner *tuner, ew_error *error) {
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
        any_clock |= ew_tuner_uses_clock(tuner, kind);
        if (ew_tuner_uses_clock(tuner, kind) &&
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
static double joules_of(const ew_tuner *tuner, const ew_energy *energy) {
    double joules = 0;
    if (tuner->result.samples.estimated)
        joules =
            ew_estimate_energy(ew_allowed_threads(), energy->seconds, energy->cpu_seconds).joules;
    for (size_t i = 0; i < ew_meter_sensor_count(tuner->options.meter); i++)
        joules += tuner->members >> i & 1 ? energy->sensors[i].joules : 0;
    return joules;
}

/* A NULL setting is the default. The sample has the clocks that were observed. */
static ew_status run_trial(ew_tuner *tuner, const ew_setting *setting, ew_sample *sample,
                           ew_error *error) {
    ew_energy energy;
    EW_TRY(run_once(tuner, setting, &energy, error));
    *sample = (ew_sample){.setting = setting ? *setting : (ew_setting){{0}},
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

static ew_status announce(const ew_tuner *tuner, const ew_tuning_trial *trial, ew_error *error) {
    const ew_tune_options *options = &tuner->options;
    return options->on_trial ? options->on_trial(&tuner->result, trial, options->user, error)
                             : EW_OK;
}

static ew_status take_samples(ew_tuner *tuner, ew_error *error) {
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
        EW_TRY(announce(tuner, &(ew_tuning_trial){*sample, total, false}, error));
    }
    return EW_OK;
}

static ew_status add_check(ew_tuner *tuner, bool of_choice, ew_error *error) {
    ew_tuning *result = &tuner->result;
    const ew_task_plan *plan = result->plans->tasks;
    const ew_prediction *fastest = &plan->predictions[plan->choice.fastest];
    ew_tuning_check *check = of_choice ? &result->chosen : &result->usual;
    ew_sample sample;
    EW_TRY(run_trial(tuner, of_choice ? &result->choice : NULL, &sample, error));
    ew_statistics_add(&check->seconds, sample.seconds);
    ew_statistics_add(&check->joules, sample.seconds * sample.watts);
    ew_statistics_add(&check->cost, ew_cost((ew_figures){sample.seconds, sample.watts},
                                            (ew_figures){fastest->seconds, fastest->watts},
                                            tuner->options.goal.energy_weight));
    return announce(tuner, &(ew_tuning_trial){sample, 0, of_choice}, error);
}

static bool chose_default(const ew_tuner *tuner) {
    const ew_tune_options *options = &tuner->options;
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++)
        if (tuner->result.choice.knobs[ew_clock_knob(kind)] != 0)
            return false;
    return options->is_default &&
           options->is_default(&tuner->result, &tuner->result.choice, options->user);
}

/* Fresh runs, since the samples that made the choice are biased in its favour. The order is ABBA.
 */
static ew_status confirm_choice(ew_tuner *tuner, ew_error *error) {
    tuner->result.verdict = chose_default(tuner) ? EW_TUNING_IS_DEFAULT : EW_TUNING_UNCONFIRMED;
    if (tuner->result.verdict == EW_TUNING_IS_DEFAULT || !tuner->options.confirm)
        return EW_OK;
    for (uint32_t run = 0; run < 2 * tuner->options.confirm; run++)
        EW_TRY(add_check(tuner, (run + 1) / 2 % 2, error));
    ew_tuner_decide(tuner);
    return EW_OK;
}

ew_status ew_tune(const ew_tune_options *options, ew_tuning **tuning, ew_error *error) {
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
    ew_tuner *tuner = calloc(1, sizeof *tuner);
    if (!tuner)
        return EW_FAIL_MEMORY(error);
    *tuning = &tuner->result;
    tuner->options = *options;
    tuner->options.repeat = options->repeat ? options->repeat : 2;
    tuner->options.name =
        ew_arena_format(&tuner->memory, "%s", options->name ? options->name : "task");
    if (!tuner->options.name)
        return EW_FAIL_MEMORY(error);
    tuner->result = (ew_tuning){.samples = {.tasks = &tuner->options.name, .task_count = 1},
                                .ignored = tuner->ignored,
                                .gain = NAN,
                                .noise = NAN,
                                .verdict = EW_TUNING_UNCONFIRMED};
    EW_TRY(ew_tuner_make_grid(tuner, error));
    EW_TRY(warm_up(tuner, error));
    EW_TRY(take_samples(tuner, error));
    EW_TRY(ew_tuner_choose(tuner, error));
    EW_TRY(confirm_choice(tuner, error));
    tuner->result.seconds = ew_clock_seconds() - started;
    return EW_OK;
}

void ew_tuning_free(ew_tuning *tuning) {
    ew_tuner *tuner = (ew_tuner *)tuning;
    if (!tuner)
        return;
    ew_plans_free(tuning->plans);
    ew_model_free(tuner->model);
    ew_arena_free(&tuner->memory);
    free(tuner);
}
