/* The choice of a setting, and the verdict on it. */
#include <math.h>

#include "energy/tune/tuner.h"

/* Observed clocks closer than this are the same clock. */
static const double SAME_CLOCK = 0.03;
/* A coarse counter can repeat a figure exactly, which shows no precision. */
static const double LEAST_NOISE = 0.001;

/* The hardware may have kept to a part of a clock's range, or ignored the setting. Then the
 * candidates lie where it really ran. */
static void keep_to_observed(ew_tuner *tuner, ew_clock_kind kind, ew_sample *candidates) {
    ew_knob knob = ew_clock_knob(kind);
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < tuner->result.samples.count; i++) {
        least = fmin(least, tuner->result.samples.rows[i].setting.knobs[knob]);
        most = fmax(most, tuner->result.samples.rows[i].setting.knobs[knob]);
    }
    const ew_tuner_levels *levels = &tuner->levels[knob];
    tuner->ignored[knob] =
        least >= (1 - SAME_CLOCK) * most &&
        (levels->values[0] != least || levels->values[levels->count - 1] != most);
    if (tuner->ignored[knob])
        EW_TUNER_WARN(tuner, "the driver accepted each --%s, but stayed at %g",
                      ew_clock_option(kind), most);
    for (size_t i = 0; i < tuner->grid_count; i++) {
        double *value = &candidates[i].setting.knobs[knob];
        *value = tuner->ignored[knob] ? most : fmin(fmax(*value, least), most);
    }
}

/* Only a value at the end of a clock's range can have been moved there twice. */
static bool repeats_earlier(const ew_tuner *tuner, const ew_sample *candidates, size_t place) {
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

ew_status ew_tuner_choose(ew_tuner *tuner, ew_error *error) {
    ew_sample *all = ew_arena_allocate(&tuner->memory, 2 * tuner->grid_count, sizeof *all);
    if (!all)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < tuner->grid_count; i++)
        all[i].setting = tuner->grid[i];
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++)
        if (ew_tuner_uses_clock(tuner, kind))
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

void ew_tuner_decide(ew_tuner *tuner) {
    const ew_task_plan *plan = tuner->result.plans->tasks;
    const ew_tuning_check *usual = &tuner->result.usual, *chosen = &tuner->result.chosen;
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
        tuner->result.verdict = EW_TUNING_TOO_SLOW;
    else
        tuner->result.verdict = tuner->result.gain > tuner->result.noise ? EW_TUNING_RECOMMENDED
                                : tuner->result.gain < -tuner->result.noise
                                    ? EW_TUNING_WORSE
                                    : EW_TUNING_WITHIN_NOISE;
}
