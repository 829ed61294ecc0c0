#include "energy/planner/watch.h"

#include <math.h>

static const double USUAL_NOISE = 0.03, LEAST_NOISE = 0.01, NOISE_PRIOR = 4, NOISE_MEMORY = 40;
/* A change is this many standard errors, and at least this logarithm. */
static const double SURE = 3, LEAST_DRIFT = 0.04;
/* However noisy the machine, a prediction that is off by more than this is made again. */
static const double MOST_DRIFT_IN_TIME = 0.07;
/* Of the running mean, before each new window. */
static const double RECENT_WEIGHT = 3;

void ew_watch_start(ew_plan_watch *watch) {
    *watch = (ew_plan_watch){.noise = USUAL_NOISE, .noise_weight = NOISE_PRIOR};
}

/* From one window to the next, so that a slow drift does not pass for noise. */
static void learn_noise(ew_plan_watch *watch, const ew_window *window) {
    double in_time = log(window->whole.seconds / watch->last.whole.seconds);
    double in_power = log(window->whole.watts / watch->last.whole.watts);
    double variance = watch->noise * watch->noise;
    double seen = fmin(fmax(in_time * in_time, in_power * in_power) / 2, SURE * SURE * variance);
    watch->noise_weight = fmin(watch->noise_weight + 1, NOISE_MEMORY);
    watch->noise = fmax(LEAST_NOISE, sqrt(variance + (seen - variance) / watch->noise_weight));
}

static double limit(const ew_plan_watch *watch, double weight, double other_weight) {
    return fmax(LEAST_DRIFT, SURE * watch->noise * sqrt(1 / weight + 1 / other_weight));
}

static ew_window_class classify(ew_plan_watch *watch, const ew_window *mean,
                                const ew_window *window, size_t workers) {
    ew_window *recent = &watch->recent;
    if (ew_window_distance(mean, window, workers) > limit(watch, mean->weight, 1)) {
        if (!watch->suspicious)
            return EW_SUSPECT;
        *recent = *window;
        /* If the two differ, the first one straddled the change. */
        if (ew_window_distance(&watch->last, window, workers) < limit(watch, 1, 1))
            ew_window_blend(recent, &watch->last, workers);
        return EW_CHANGED;
    }
    recent->weight = RECENT_WEIGHT;
    ew_window_blend(recent, window, workers);
    return ew_window_distance(mean, recent, workers) >
                       limit(watch, mean->weight, 2 * RECENT_WEIGHT + 1) ||
                   fabs(log(recent->whole.seconds / mean->whole.seconds)) > MOST_DRIFT_IN_TIME
               ? EW_CHANGED
               : EW_STEADY;
}

ew_window_class ew_watch_classify(ew_plan_watch *watch, const ew_window *mean,
                                  const ew_window *window, size_t workers) {
    bool goes_on =
        watch->last.weight > 0 &&
        ew_configuration_equal(&watch->last.configuration, &window->configuration, workers);
    if (!goes_on)
        watch->recent = *mean;
    ew_window_class verdict = classify(watch, mean, window, workers);
    if (goes_on)
        learn_noise(watch, window);
    watch->suspicious = verdict == EW_SUSPECT;
    watch->last = *window;
    return verdict;
}
