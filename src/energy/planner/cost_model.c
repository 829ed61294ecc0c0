#include "energy/planner/cost_model.h"

#include <math.h>

#include "energy/model/least_squares.h"

/* How far an option is expected to lie from its worker's regression, and how many options' worth
 * that expectation has against what is seen. */
static const double USUAL_MISFIT = 0.04, MISFIT_WEIGHT = 4, LEAST_MISFIT = 0.01;
/* In standard errors. */
static const double OPTIMISTIC_MARGIN = 2, PESSIMISTIC_MARGIN = 0.7;
/* Until a worker was seen at rest, this much of its power is put down to its work. */
static const double GUESSED_DYNAMIC_SHARE = 0.7;
enum { MOST_SWEEPS = 12 };

static void find_idle(ew_worker_points *choices, const ew_window_history *history, size_t worker) {
    double guess = INFINITY;
    for (size_t i = 0; i < history->count; i++) {
        const ew_work_seen *own = &history->windows[i].workers[worker];
        bool rested = history->windows[i].configuration.options[worker] >= choices->working;
        guess = fmin(guess, own->watts * (rested ? 1 : 1 - GUESSED_DYNAMIC_SHARE * own->busy));
    }
    const ew_operating_point *rest = &choices->options[choices->count - 1];
    choices->idle_watts =
        choices->count > choices->working && rest->weight > 0 ? rest->likely.watts : guess;
}

/* Sets the weights and plain means of the options of work, or else of rest. */
static void average(ew_worker_points *choices, const ew_window_history *history, size_t worker,
                    bool work) {
    for (size_t i = work ? 0 : choices->working; i < (work ? choices->working : choices->count);
         i++)
        choices->options[i].weight = 0, choices->options[i].likely = (ew_throughput){0};
    for (const ew_window *seen = history->windows; seen < history->windows + history->count;
         seen++) {
        const ew_work_seen *own = &seen->workers[worker];
        ew_operating_point *option = &choices->options[seen->configuration.options[worker]];
        if (work != (seen->configuration.options[worker] < choices->working) ||
            (work && own->rate == 0))
            continue;
        double watts = own->watts;
        if (work && worker != EW_MASTER)
            watts = fmax(watts, choices->idle_watts + (watts - choices->idle_watts) / own->busy);
        double share = seen->weight / (option->weight += seen->weight);
        option->likely.rate += work ? share * (own->rate - option->likely.rate) : 0;
        option->likely.watts += share * (watts - option->likely.watts);
    }
}

static double misfit_variance(const ew_sampled_point *points, size_t count, bool time,
                              double noise) {
    double sum = MISFIT_WEIGHT * USUAL_MISFIT * USUAL_MISFIT;
    for (size_t i = 0; i < count; i++) {
        double missed = time ? points[i].missed.seconds : points[i].missed.watts;
        sum += fmin(missed * missed, 0.1) - noise * noise / points[i].weight;
    }
    /* The fit itself uses up a few points, whose noise then shows in no miss. */
    sum += fmin((double)count, MISFIT_WEIGHT) * noise * noise;
    return fmax(LEAST_MISFIT * LEAST_MISFIT, sum / (MISFIT_WEIGHT + (double)count));
}

/* Weighs a regression's value against an option's own mean. Gives the standard error too. */
static double combine(double regressed, double variance, double mean, double weight, double noise,
                      double *error) {
    double precision = weight / (noise * noise);
    *error = 1 / sqrt(precision + 1 / variance);
    return weight > 0 ? regressed * pow(mean / regressed, precision * *error * *error) : regressed;
}

static void spread(ew_operating_point *own, ew_figures error) {
    own->optimistic = (ew_throughput){own->likely.rate * exp(OPTIMISTIC_MARGIN * error.seconds),
                                      own->likely.watts * exp(-OPTIMISTIC_MARGIN * error.watts)};
    own->pessimistic = (ew_throughput){own->likely.rate * exp(-PESSIMISTIC_MARGIN * error.seconds),
                                       own->likely.watts * exp(PESSIMISTIC_MARGIN * error.watts)};
}

static void estimate_work(ew_worker_points *choices, double noise) {
    size_t count = 0;
    for (const ew_operating_point *own = choices->options;
         own < choices->options + choices->working; own++)
        if (own->weight > 0)
            choices->points[count++] =
                (ew_sampled_point){.setting = own->setting,
                                   .figures = {1 / own->likely.rate, own->likely.watts},
                                   .weight = own->weight};
    ew_surface surface;
    bool fitted = count > 2 && count >= choices->first_trial_count &&
                  ew_surface_fit(&surface, &choices->layout, choices->points, count);
    ew_figures variance = {1, 1}, error;
    if (fitted)
        variance = (ew_figures){misfit_variance(choices->points, count, true, noise),
                                misfit_variance(choices->points, count, false, noise)};
    for (ew_operating_point *own = choices->options; own < choices->options + choices->working;
         own++) {
        own->open = (fitted && !own->failed) || own->weight > 0;
        if (!own->open) {
            own->likely = own->optimistic = own->pessimistic =
                (ew_throughput){0, choices->idle_watts};
            continue;
        }
        ew_figures mean = {1 / own->likely.rate, own->likely.watts};
        ew_figures prior = fitted ? ew_surface_regressed(&surface, &own->setting) : mean;
        own->likely.rate = 1 / combine(prior.seconds, variance.seconds, mean.seconds, own->weight,
                                       noise, &error.seconds);
        own->likely.watts =
            combine(prior.watts, variance.watts, mean.watts, own->weight, noise, &error.watts);
        spread(own, error);
    }
}

/* A rest that was never tried is free in the optimistic estimate, and saves nothing in the likely
 * one. */
static void estimate_rest(ew_worker_points *choices, double noise) {
    double most_watts = choices->options[ew_worker_points_default(choices)].likely.watts;
    for (ew_operating_point *own = choices->options + choices->working;
         own < choices->options + choices->count; own++) {
        own->open = !own->failed;
        if (own->weight > 0)
            spread(own, (ew_figures){0, noise / sqrt(own->weight)});
        else
            own->optimistic = (ew_throughput){0},
            own->likely = own->pessimistic = (ew_throughput){0, most_watts};
    }
}

/* The serial work has a fixed part, one that follows the clock, and one that threads share. */
static void serial_terms(const ew_worker_points *master, const ew_operating_point *option,
                         double terms[3]) {
    const double *knobs = option->setting.knobs, *scales = master->layout.scales.knobs;
    terms[0] = 1;
    terms[1] = knobs[EW_KNOB_CPU_MHZ] > 0 ? scales[EW_KNOB_CPU_MHZ] / knobs[EW_KNOB_CPU_MHZ] : 1;
    terms[2] = terms[1] / fmax(1, knobs[EW_KNOB_THREADS]);
}

static void estimate_serial(ew_worker_points *master, const ew_window_history *history) {
    ew_least_squares problem = {.count = 3};
    double terms[3], coefficients[3];
    for (const ew_window *seen = history->windows; seen < history->windows + history->count;
         seen++) {
        serial_terms(master, &master->options[seen->configuration.options[EW_MASTER]], terms);
        ew_least_squares_add(&problem, terms, seen->serial,
                             seen->weight / (seen->whole.seconds * seen->whole.seconds));
    }
    ew_least_squares_solve(&problem, false, coefficients);
    for (ew_operating_point *own = master->options; own < master->options + master->count; own++) {
        serial_terms(master, own, terms);
        own->serial =
            coefficients[0] * terms[0] + coefficients[1] * terms[1] + coefficients[2] * terms[2];
    }
}

static const ew_configuration_correction *find_exception(const ew_cost_model *model,
                                                         const ew_configuration *configuration) {
    for (size_t i = 0; i < model->correction_count; i++)
        if (ew_configuration_equal(&model->corrections[i].configuration, configuration,
                                   model->workers))
            return &model->corrections[i];
    return NULL;
}

/* Nearly all of a miss that noise cannot explain, and none of one that it can. */
static double beyond_noise(double ratio, double variance) {
    double missed = log(ratio);
    return missed * missed > 3 * variance ? exp(missed - 3 * variance / missed) : 1;
}

static void find_exceptions(ew_cost_model *model, const ew_window_history *history, double noise) {
    model->correction_count = 0;
    for (size_t i = 0; i < history->count; i++) {
        const ew_configuration *configuration = &history->windows[i].configuration;
        if (find_exception(model, configuration))
            continue;
        ew_window mean;
        ew_window_history_mean(history, configuration, true, &mean);
        ew_figures modelled = ew_cost_model_predict(model, configuration, EW_LIKELY);
        double variance = noise * noise / mean.weight;
        ew_figures factors = {beyond_noise(mean.whole.seconds / modelled.seconds, variance),
                              beyond_noise(mean.whole.watts / modelled.watts, variance)};
        if (isfinite(modelled.seconds) && (factors.seconds != 1 || factors.watts != 1))
            model->corrections[model->correction_count++] =
                (ew_configuration_correction){*configuration, factors};
    }
}

void ew_cost_model_fit(ew_cost_model *model, const ew_window_history *history, double noise) {
    for (size_t worker = 0; worker < model->workers; worker++) {
        ew_worker_points *choices = &model->points[worker];
        average(choices, history, worker, false);
        find_idle(choices, history, worker);
        average(choices, history, worker, true);
        estimate_work(choices, noise);
        estimate_rest(choices, noise);
    }
    estimate_serial(&model->points[EW_MASTER], history);
    find_exceptions(model, history, noise);
}

ew_figures ew_cost_model_predict(const ew_cost_model *model, const ew_configuration *configuration,
                                 ew_estimate_bias bias) {
    double rate = 0, steady_watts = 0, busy_watts = 0;
    for (size_t worker = 0; worker < model->workers; worker++) {
        const ew_worker_points *choices = &model->points[worker];
        const ew_operating_point *option = &choices->options[configuration->options[worker]];
        ew_throughput yield = bias == EW_OPTIMISTIC    ? option->optimistic
                              : bias == EW_PESSIMISTIC ? option->pessimistic
                                                       : option->likely;
        double steady = worker == EW_MASTER || yield.rate == 0 ? yield.watts : choices->idle_watts;
        rate += yield.rate;
        steady_watts += steady;
        busy_watts += yield.watts - steady;
    }
    if (rate == 0)
        return (ew_figures){INFINITY, 1};
    double seconds =
        model->points[EW_MASTER].options[configuration->options[EW_MASTER]].serial + 1 / rate;
    const ew_configuration_correction *correction = find_exception(model, configuration);
    ew_figures factors = correction ? correction->factors : (ew_figures){1, 1};
    return (ew_figures){seconds * factors.seconds,
                        (steady_watts + busy_watts / rate / seconds) * factors.watts};
}

double ew_cost_model_improve(const ew_cost_model *model, const ew_plan_aim *aim,
                             ew_estimate_bias bias, ew_configuration *configuration) {
    double least = ew_aim_cost(aim, ew_cost_model_predict(model, configuration, bias));
    double before = NAN;
    for (int sweep = 0; sweep < MOST_SWEEPS && least != before; sweep++) {
        before = least;
        for (size_t worker = 0; worker < model->workers; worker++) {
            const ew_worker_points *choices = &model->points[worker];
            uint16_t best = configuration->options[worker];
            for (size_t i = choices->count; i-- > 0;) {
                if (!choices->options[i].open)
                    continue;
                configuration->options[worker] = (uint16_t)i;
                double cost = ew_aim_cost(aim, ew_cost_model_predict(model, configuration, bias));
                if (cost < least)
                    least = cost, best = (uint16_t)i;
            }
            configuration->options[worker] = best;
        }
    }
    return least;
}
