/* Tells noise from change, and keeps each worker's timings true of its present speed. */

#include "balance/model.h"
#include "balance/numbers.h"

/* First comes the part of the model's misses that says nothing about the split. */

static const double LEAST_NOISE = 0.002;
/* How many samples the running means reach back. */
static const double LONGEST_NOISE_MEAN = 24, SCALE_WEIGHT = 0.1;
/* A worker's own noise counts as much as the typical one after this many samples. */
static const double OWN_NOISE_SAMPLES = 6;
/* Work is conserved, so a wrong curve seldom makes this many workers all equally late or early. */
enum { FEWEST_TO_AGREE = 4 };
static const double AGREEMENT = 3;
static const double DEVIATIONS_A_MEDIAN = 1.48; /* of a normal variable's size */

/* The middle two of the samples, or the middle one twice. */
static void find_middle(ew_balance_model *model, size_t count, double *low, double *high) {
    ew_sort(model->sorted, model->sorted + count, count);
    *low = model->samples[model->sorted[(count - 1) / 2].index];
    *high = model->samples[model->sorted[count / 2].index];
}

static void add_sample(ew_balance_model *model, size_t *count, double value) {
    model->samples[*count] = value;
    model->sorted[*count] = (ew_sort_item){ew_sort_key((float)value), (uint32_t)*count};
    ++*count;
}

/* Whether the sorted samples, but for the first one added, have one sign and much the same size. */
static bool all_agree(const ew_balance_model *model, size_t count) {
    size_t lowest = model->sorted[0].index == 0,
           highest = count - 1 - (model->sorted[count - 1].index == 0);
    double low = model->samples[model->sorted[lowest].index];
    double high = model->samples[model->sorted[highest].index];
    return fabs(high + low) > AGREEMENT * (high - low);
}

/* Moves what most workers' misses have in common into the scale. On new ranges that may be the
 * model's fault, so it counts only as far as the scale was seen to vary. */
static void follow_scale(ew_balance_model *model) {
    size_t known = 0, repeats = 0, count = 0;
    for (size_t worker = 0; worker < model->workers; worker++) {
        known += model->histories[worker].count && ew_balance_model_is_busy(model, worker);
        repeats += model->histories[worker].repeated;
    }
    bool steady = repeats > 0 && 2 * repeats >= known;
    add_sample(model, &count, 0);
    for (size_t worker = 0; worker < model->workers; worker++) {
        const ew_timing_history *history = &model->histories[worker];
        if (steady ? history->repeated : history->count && ew_balance_model_is_busy(model, worker))
            add_sample(model, &count, model->misses[worker]);
    }
    double low, high;
    find_middle(model, count, &low, &high);
    double shift = within(0, low, high);
    if (steady) {
        double beyond_noise = square(shift) - 3 * square(model->noise) / (double)repeats;
        model->scale_variance += SCALE_WEIGHT * (beyond_noise - model->scale_variance);
    } else if (known < FEWEST_TO_AGREE || !all_agree(model, count)) {
        double most = 3 * sqrt(greater(model->scale_variance, 0));
        shift = within(shift, -most, most);
    }
    model->log_scale = within(model->log_scale + shift, -50, 50);
    model->scale = rough_exp(model->log_scale);
    for (size_t worker = 0; worker < model->workers; worker++)
        model->misses[worker] -= shift;
}

/* How far a repeated time is from the one before, as the deviation of one time. */
static double step_of(const ew_balance_model *model, size_t worker) {
    const ew_timing_history *history = &model->histories[worker];
    return fabs(history->timings[0].log_seconds + model->misses[worker] - history->latest) *
           M_SQRT1_2;
}

/* Measures each worker's noise where its range repeats. Medians and clipping keep a change of speed
 * from passing for noise. */
static void learn_noise(ew_balance_model *model) {
    size_t count = 0, busy = 0;
    for (size_t worker = 0; worker < model->workers; worker++) {
        busy += ew_balance_model_is_busy(model, worker);
        if (model->histories[worker].repeated)
            add_sample(model, &count, step_of(model, worker));
    }
    model->since_repeat = 4 * count > busy ? 0 : model->since_repeat + 1;
    if (count > 0) {
        double low, high;
        find_middle(model, count, &low, &high);
        double most = model->noise_rounds < 2 ? 0.3 : 3 * model->noise + 0.01;
        double weight = lesser((double)count / 4, 1);
        model->noise_rounds = lesser(model->noise_rounds + weight, LONGEST_NOISE_MEAN);
        model->noise += weight / (model->noise_rounds + 0.25) *
                        (lesser(DEVIATIONS_A_MEDIAN * (low + high) / 2, most) - model->noise);
    }
    double typical = square(greater(model->noise, LEAST_NOISE));
    for (size_t worker = 0; worker < model->workers; worker++) {
        ew_timing_history *history = &model->histories[worker];
        if (history->repeated) {
            double sample =
                lesser(square(step_of(model, worker)), 9 * greater(history->noise, typical) + 1e-3);
            history->own_samples = lesser(history->own_samples + 1, LONGEST_NOISE_MEAN);
            history->own_noise += (sample - history->own_noise) / history->own_samples;
        }
        double own_share = history->own_samples / (history->own_samples + OWN_NOISE_SAMPLES);
        history->noise = greater(typical + own_share * (history->own_noise - typical), typical / 2);
    }
}

static const double SHORTEST_SECONDS = 1e-15, LONGEST_SECONDS = 1e10;
/* How many times a timing's mean reaches back. */
static const double LONGEST_MEAN = 32;
/* In deviations: one time that is a change of speed, and a short mean that is. */
static const double SURPRISE = 4, TREND_SURPRISE = 3.5;
static const double TREND_WEIGHT = 0.25;
/* On a new range the model may be this far off without any surprise. */
static const double NEW_RANGE_MISS = 0.3;
/* The fit starts by blaming a change of speed for this part of a miss on much the same range. */
static const double JUMP_SEED = 0.4;
static const double MOST_CAUTION = 3;
/* Variances of the unseen change between timings. A first iteration often warms caches up. */
static const double LEAST_DRIFT = 2e-5, FIRST_DRIFT = 1e-4, IDLE_DRIFT = 0.01;
/* A change may have been in the latency, the speed or the items, so restating is this unsure. */
static const double RESTATED_DOUBT = 0.3;
static const double VOLATILITY_WEIGHT = 0.1, LARGEST_VOLATILE_STEP = 0.1;

static double expected_log(const ew_balance_model *model, size_t worker) {
    const ew_timing_history *history = &model->histories[worker];
    return history->repeated ? history->timings[0].log_seconds
                             : rough_log(ew_balance_model_seconds(model, worker));
}

/* Sets each busy worker's miss, the logarithm of its time over what was expected. */
static void find_misses(ew_balance_model *model, const double *seconds) {
    double shortest = LONGEST_SECONDS;
    for (size_t worker = 0; worker < model->workers; worker++)
        if (ew_balance_model_is_busy(model, worker) && seconds[worker] > 0)
            shortest = lesser(shortest, seconds[worker]);
    for (size_t worker = 0; worker < model->workers; worker++) {
        ew_timing_history *history = &model->histories[worker];
        history->repeated = history->count && !history->idle &&
                            history->timings[0].first == model->knots[worker] &&
                            history->timings[0].last == model->knots[worker + 1];
        if (!ew_balance_model_is_busy(model, worker))
            continue;
        double time = seconds[worker] > 0 ? seconds[worker] : shortest / 2;
        model->misses[worker] = rough_log(within(time, SHORTEST_SECONDS, LONGEST_SECONDS)) -
                                model->log_scale - expected_log(model, worker);
    }
}

/* Takes the worker to have become slower by this logarithm. */
static void restate(ew_balance_model *model, size_t worker, double change, double count) {
    ew_timing_history *history = &model->histories[worker];
    for (int k = 0; k < history->count; k++)
        history->timings[k].log_seconds += change;
    history->timings[0].count = lesser(history->timings[0].count, count);
    history->timings[1].drift += square(RESTATED_DOUBT * change);
    history->trend = 0;
    double factor = rough_exp(change);
    model->lines[worker].latency *= factor;
    model->lines[worker].per_work *= factor;
}

static void add_timing(ew_balance_model *model, size_t worker, double log_seconds) {
    ew_timing_history *history = &model->histories[worker];
    history->timings[0].drift = (history->count == 1 ? FIRST_DRIFT : LEAST_DRIFT) +
                                (history->idle ? IDLE_DRIFT : 0) +
                                model->volatility * lesser(history->age, 4);
    memmove(history->timings + 1, history->timings, (EW_TIMINGS - 1) * sizeof *history->timings);
    history->timings[0] =
        (ew_timing){model->knots[worker], model->knots[worker + 1], log_seconds, 1, 0, 0};
    history->count += history->count < EW_TIMINGS;
    history->trend = history->age = 0;
}

/* Returns the change of speed that the times show by now, if any. */
static double repeat_timing(ew_balance_model *model, size_t worker, double miss) {
    ew_timing_history *history = &model->histories[worker];
    ew_timing *timing = &history->timings[0];
    timing->count = lesser(timing->count + 1, LONGEST_MEAN);
    timing->log_seconds += miss / timing->count;
    history->trend += TREND_WEIGHT * (miss - history->trend);
    double trend = history->trend, variance = history->noise * TREND_WEIGHT / (2 - TREND_WEIGHT);
    if (square(trend) < square(TREND_SURPRISE) * variance)
        return 0;
    restate(model, worker, trend, 3);
    return trend;
}

/* A surprise is acted on at once, as waiting costs more than a wrong move, until surprises have
 * proved to be spikes. From then on one must be seen twice. Returns whether to ignore this time. */
static bool waits_for_proof(ew_balance_model *model, ew_timing_history *history, double miss,
                            bool surprising) {
    bool proved = surprising && history->suspect * miss > 0;
    if (history->suspect != 0)
        model->caution = within(model->caution + (proved ? -1 : 1), 0, MOST_CAUTION);
    history->suspect = surprising && !proved && model->caution > 0 ? miss : 0;
    return history->suspect != 0;
}

/* The work that the present range shares with the one before, over that of the larger. */
static double part_kept(const ew_balance_model *model, size_t worker) {
    const ew_timing *before = &model->histories[worker].timings[0];
    const double *work = model->curve.work;
    double from = work[model->knots[worker]], to = work[model->knots[worker + 1]];
    double shared = lesser(to, work[before->last]) - greater(from, work[before->first]);
    return shared > 0 ? shared / greater(to - from, work[before->last] - work[before->first]) : 0;
}

/* Returns the change of speed that was found. */
static double observe_known(ew_balance_model *model, size_t worker, double miss,
                            double log_seconds) {
    ew_timing_history *history = &model->histories[worker];
    double accepted = history->accepted;
    history->accepted = 0;
    if (fabs(miss + accepted) < 0.4 * fabs(accepted)) {
        model->caution = lesser(model->caution + 1, MOST_CAUTION);
        restate(model, worker, -accepted, 1);
        miss += accepted;
    }
    double usual = SURPRISE * sqrt(history->noise * (1 + 1 / history->timings[0].count));
    bool surprising = history->repeated ? fabs(miss) > usual : miss > usual + NEW_RANGE_MISS;
    if (history->idle && miss < -usual - NEW_RANGE_MISS) {
        /* What kept it out is over, and the old times would only mislead. */
        history->count = 0;
        model->lines[worker].latency = 0;
    } else if (!history->idle && waits_for_proof(model, history, miss, surprising)) {
        return 0;
    }
    history->latest = log_seconds;
    if (!history->repeated) {
        double kept = part_kept(model, worker);
        bool warmed_up = history->count == 1 && miss < 0;
        history->timings[0].jump =
            JUMP_SEED * miss * (warmed_up ? greater(kept, 0.2) : square(kept));
        add_timing(model, worker, log_seconds);
        return 0;
    }
    if (!surprising)
        return repeat_timing(model, worker, miss);
    restate(model, worker, miss, 1);
    history->accepted = miss;
    return miss;
}

void ew_balance_model_observe(ew_balance_model *model, const double *seconds) {
    model->iterations++;
    find_misses(model, seconds);
    follow_scale(model);
    learn_noise(model);
    double changes = 0, repeats = 0;
    for (size_t worker = 0; worker < model->workers; worker++) {
        ew_timing_history *history = &model->histories[worker];
        if (!ew_balance_model_is_busy(model, worker)) {
            history->idle++;
            history->accepted = history->suspect = 0;
            continue;
        }
        double miss = model->misses[worker], log_seconds = expected_log(model, worker) + miss;
        if (history->count) {
            double change = observe_known(model, worker, miss, log_seconds);
            changes += lesser(square(change), square(LARGEST_VOLATILE_STEP));
            repeats += history->repeated;
        } else {
            add_timing(model, worker, log_seconds);
            history->latest = log_seconds;
        }
        if (history->count == 1 && !history->repeated) {
            model->lines[worker].latency = 0;
            model->lines[worker].per_work *=
                rough_exp(log_seconds - rough_log(ew_balance_model_seconds(model, worker)));
        }
        history->idle = 0;
        history->age++;
    }
    if (repeats > 0)
        model->volatility += VOLATILITY_WEIGHT * (changes / repeats - model->volatility);
}
