#include "balance/noise.h"

#include "balance/numbers.h"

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
static void find_middle(ew_model *model, size_t count, double *low, double *high) {
    ew_sort(model->sorted, model->sorted + count, count);
    *low = model->samples[model->sorted[(count - 1) / 2].index];
    *high = model->samples[model->sorted[count / 2].index];
}

static void add_sample(ew_model *model, size_t *count, double value) {
    model->samples[*count] = value;
    model->sorted[*count] = (ew_sort_item){ew_sort_key((float)value), (uint32_t)*count};
    ++*count;
}

/* Whether the sorted samples, but for the first one added, have one sign and much the same size. */
static bool all_agree(const ew_model *model, size_t count) {
    size_t lowest = model->sorted[0].index == 0,
           highest = count - 1 - (model->sorted[count - 1].index == 0);
    double low = model->samples[model->sorted[lowest].index];
    double high = model->samples[model->sorted[highest].index];
    return fabs(high + low) > AGREEMENT * (high - low);
}

void ew_noise_follow_scale(ew_model *model) {
    size_t known = 0, repeats = 0, count = 0;
    for (size_t worker = 0; worker < model->workers; worker++) {
        known += model->histories[worker].count && ew_model_is_busy(model, worker);
        repeats += model->histories[worker].repeated;
    }
    bool steady = repeats > 0 && 2 * repeats >= known;
    add_sample(model, &count, 0);
    for (size_t worker = 0; worker < model->workers; worker++) {
        const ew_history *history = &model->histories[worker];
        if (steady ? history->repeated : history->count && ew_model_is_busy(model, worker))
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
static double step_of(const ew_model *model, size_t worker) {
    const ew_history *history = &model->histories[worker];
    return fabs(history->timings[0].log_seconds + model->misses[worker] - history->latest) *
           M_SQRT1_2;
}

void ew_noise_learn(ew_model *model) {
    size_t count = 0, busy = 0;
    for (size_t worker = 0; worker < model->workers; worker++) {
        busy += ew_model_is_busy(model, worker);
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
        ew_history *history = &model->histories[worker];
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
