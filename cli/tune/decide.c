#include <math.h>

#include "base/error.h"
#include "cli/tune/job.h"

/* Observed clocks closer than this are the same clock. */
static const double SAME_CLOCK = 0.03;
/* A coarse counter can repeat a figure exactly, which shows no precision. */
static const double LEAST_NOISE = 0.001;

/* The hardware may have kept to a part of a clock's range, or ignored the setting. Then the
 * candidates lie where it really ran. */
static void keep_to_observed(tune_job *job, ew_clock_kind kind, ew_sample *candidates) {
    ew_knob knob = CLOCK_KNOBS[kind];
    double least = INFINITY, most = 0;
    for (size_t i = 0; i < job->samples.count; i++) {
        least = fmin(least, job->rows[i].setting.knobs[knob]);
        most = fmax(most, job->rows[i].setting.knobs[knob]);
    }
    const knob_levels *levels = &job->levels[knob];
    job->ignored[knob] = least >= (1 - SAME_CLOCK) * most &&
                         (levels->values[0] != least || levels->values[levels->count - 1] != most);
    if (job->ignored[knob])
        fprintf(stderr, "evowatt: warning: the driver accepted each --%s, but stayed at %g\n",
                clock_option(kind), most);
    for (size_t i = 0; i < job->grid_count; i++) {
        double *value = &candidates[i].setting.knobs[knob];
        *value = job->ignored[knob] ? most : fmin(fmax(*value, least), most);
    }
}

/* Only a value at the end of a clock's range can have been moved there twice. */
static bool repeats_earlier(const tune_job *job, const ew_sample *candidates, size_t place) {
    size_t stride = 1;
    for (ew_knob knob = 0; knob < EW_KNOBS; knob++) {
        size_t count = job->levels[knob].count ? job->levels[knob].count : 1;
        if (place / stride % count &&
            candidates[place].setting.knobs[knob] == candidates[place - stride].setting.knobs[knob])
            return true;
        stride *= count;
    }
    return false;
}

ew_status choose_setting(tune_job *job, ew_error *error) {
    ew_sample *all = ew_arena_allocate(&job->memory, 2 * job->grid_count, sizeof *all);
    if (!all)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < job->grid_count; i++)
        all[i].setting = job->grid[i];
    for (ew_clock_kind kind = 0; kind < EW_CLOCK_KINDS; kind++)
        if (uses_clock(job, kind))
            keep_to_observed(job, kind, all);
    EW_TRY(ew_model_fit(&job->samples, EW_FORM_SHAPED, &job->model, error));
    ew_sample *kept = all + job->grid_count;
    ew_samples candidates = job->samples;
    candidates.rows = kept;
    candidates.count = 0;
    for (size_t i = 0; i < job->grid_count; i++)
        if (!repeats_earlier(job, all, i) &&
            ew_model_check(job->model, 0, &all[i].setting, NULL) == EW_OK)
            kept[candidates.count++] = all[i];
    EW_TRY(make_plans(job->model, candidates.count ? &candidates : &job->samples, job->goal,
                      &job->made, error));
    job->choice = job->made.tasks->predictions[job->made.tasks->choice.chosen].setting;
    for (ew_knob knob = 0; knob < EW_KNOBS; knob++)
        job->choice.knobs[knob] = job->ignored[knob] ? 0 : job->choice.knobs[knob];
    return EW_OK;
}

static ew_status add_trial(tune_job *job, bool of_choice, ew_error *error) {
    const ew_prediction *fastest = &job->made.tasks->predictions[job->made.tasks->choice.fastest];
    contender *own = of_choice ? &job->chosen : &job->usual;
    ew_sample sample;
    EW_TRY(run_trial(job, of_choice ? &job->choice : NULL, &sample, error));
    double time = sample.seconds / fastest->seconds, weight = job->goal.energy_weight;
    spread_add(&own->seconds, sample.seconds);
    spread_add(&own->joules, sample.seconds * sample.watts);
    spread_add(&own->cost, time * (1 - weight + weight * sample.watts / fastest->watts));
    show_trial(job, "[check]", of_choice ? "the choice" : "the default", &sample);
    return EW_OK;
}

static verdict judge(tune_job *job) {
    const task_plan *plan = job->made.tasks;
    const contender *usual = &job->usual, *chosen = &job->chosen;
    double fastest = plan->choice.chosen == plan->choice.fastest
                         ? chosen->seconds.mean
                         : plan->predictions[plan->choice.fastest].seconds;
    double limit =
        fmin(job->goal.deadline, fmin(fastest, usual->seconds.mean) * (1 + job->goal.max_slowdown));
    /* Against a default that breaks the limit, only time counts. */
    bool by_time = usual->seconds.mean > limit;
    const spread *before = by_time ? &usual->seconds : &usual->cost;
    const spread *after = by_time ? &chosen->seconds : &chosen->cost;
    job->gain = 1 - after->mean / before->mean;
    job->noise = fmax(difference_margin(before, after) / before->mean, LEAST_NOISE);
    if (!by_time && chosen->seconds.mean > limit)
        return VERDICT_TOO_SLOW;
    return job->gain > job->noise    ? VERDICT_RECOMMENDED
           : job->gain < -job->noise ? VERDICT_WORSE
                                     : VERDICT_WITHIN_NOISE;
}

/* Fresh runs, since the samples that made the choice flatter it. The order is ABBA. */
ew_status confirm_choice(tune_job *job, ew_error *error) {
    job->gain = job->noise = NAN;
    job->outcome = is_default(job, &job->choice) ? VERDICT_IS_DEFAULT : VERDICT_UNCONFIRMED;
    if (job->outcome == VERDICT_IS_DEFAULT || !job->confirm)
        return EW_OK;
    for (int run = 0; run < 2 * job->confirm; run++)
        EW_TRY(add_trial(job, (run + 1) / 2 % 2, error));
    job->outcome = judge(job);
    return EW_OK;
}
