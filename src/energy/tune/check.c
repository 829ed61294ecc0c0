/* The verdict on a choice. */
#include <math.h>

#include "energy/planner/cost.h"
#include "energy/tune/tuner.h"

/* A coarse counter can repeat a figure exactly, which shows no precision. */
static const double LEAST_NOISE = 0.001;

/* Sets the gain, the noise and the verdict from the runs of the check. */
static void give_verdict(ew_tune_state *tuner) {
    const ew_choice *places = &tuner->result.places;
    const ew_tune_check *usual = &tuner->result.usual, *chosen = &tuner->result.chosen;
    double fastest = places->chosen == places->fastest
                         ? chosen->seconds.mean
                         : tuner->result.candidates[places->fastest].seconds;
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

static ew_status add_check(ew_tune_state *tuner, bool of_choice, ew_error *error) {
    ew_tune_result *result = &tuner->result;
    const ew_prediction *fastest = &result->candidates[result->places.fastest];
    ew_tune_check *check = of_choice ? &result->chosen : &result->usual;
    ew_sample sample;
    EW_TRY(ew_tune_run(tuner, of_choice ? &result->choice : NULL, &sample, error));
    ew_statistics_add(&check->seconds, sample.seconds);
    ew_statistics_add(&check->joules, sample.seconds * sample.watts);
    ew_statistics_add(&check->cost, ew_cost((ew_figures){sample.seconds, sample.watts},
                                            (ew_figures){fastest->seconds, fastest->watts},
                                            tuner->options.goal.energy_weight));
    return ew_tune_announce(
        tuner, &(ew_tune_trial){.sample = sample, .planned = 0, .of_choice = of_choice}, error);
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
ew_status ew_tune_check_choice(ew_tune_state *tuner, ew_error *error) {
    ew_tune_result *result = &tuner->result;
    result->usual = result->chosen = (ew_tune_check){0};
    result->verdict = tuner->default_fails   ? EW_TUNE_DEFAULT_FAILS
                      : chose_default(tuner) ? EW_TUNE_IS_DEFAULT
                                             : EW_TUNE_UNCONFIRMED;
    if (result->verdict != EW_TUNE_UNCONFIRMED || !tuner->options.confirm)
        return EW_OK;
    for (uint32_t run = 0; run < 2 * tuner->options.confirm; run++) {
        bool of_choice = (run + 1) / 2 % 2;
        ew_status status = add_check(tuner, of_choice, error);
        /* A default that has run before and now fails leaves nothing to compare with. */
        if (tuner->skipped && !of_choice) {
            EW_TUNE_WARN(tuner, "%s", tuner->cause.message);
            result->usual = result->chosen = (ew_tune_check){0};
            return EW_OK;
        }
        EW_TRY(status);
    }
    give_verdict(tuner);
    return EW_OK;
}

bool ew_tune_recommends(const ew_tune_result *tuning) {
    return tuning->verdict == EW_TUNE_RECOMMENDED || tuning->verdict == EW_TUNE_DEFAULT_FAILS;
}
