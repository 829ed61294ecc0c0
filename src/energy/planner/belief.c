#include "energy/planner/belief.h"

#include <math.h>

#include "energy/model/least_squares.h"
#include "energy/planner/cost.h"

/* How far an option is expected to lie from its worker's regression, and how many options' worth
 * that expectation has against what is seen. */
static const double USUAL_MISFIT = 0.04, MISFIT_WEIGHT = 4, LEAST_MISFIT = 0.01;
/* In standard errors. */
static const double HOPE = 2, FEAR = 0.7;
/* Until a worker was seen at rest, this much of its power is put down to its work. */
static const double GUESSED_DYNAMIC_SHARE = 0.7;
enum { MOST_SWEEPS = 12 };

static void find_idle(ew_menu *menu, const ew_history *history, size_t worker) {
    double guess = INFINITY;
    for (size_t i = 0; i < history->count; i++) {
        const ew_work_seen *own = &history->windows[i].workers[worker];
        bool rested = history->windows[i].lineup.options[worker] >= menu->working;
        guess = fmin(guess, own->watts * (rested ? 1 : 1 - GUESSED_DYNAMIC_SHARE * own->busy));
    }
    const ew_option *rest = &menu->options[menu->count - 1];
    menu->idle_watts = menu->count > menu->working && rest->weight > 0 ? rest->likely.watts : guess;
}

/* Sets the weights and plain means of the options of work, or else of rest. */
static void average(ew_menu *menu, const ew_history *history, size_t worker, bool work) {
    for (size_t i = work ? 0 : menu->working; i < (work ? menu->working : menu->count); i++)
        menu->options[i].weight = 0, menu->options[i].likely = (ew_yield){0};
    for (const ew_window *seen = history->windows; seen < history->windows + history->count;
         seen++) {
        const ew_work_seen *own = &seen->workers[worker];
        ew_option *option = &menu->options[seen->lineup.options[worker]];
        if (work != (seen->lineup.options[worker] < menu->working) || (work && own->rate == 0))
            continue;
        double watts = own->watts;
        if (work && worker != EW_MASTER)
            watts = fmax(watts, menu->idle_watts + (watts - menu->idle_watts) / own->busy);
        double share = seen->weight / (option->weight += seen->weight);
        option->likely.rate += work ? share * (own->rate - option->likely.rate) : 0;
        option->likely.watts += share * (watts - option->likely.watts);
    }
}

static double misfit_variance(const ew_point_seen *points, size_t count, bool time, double noise) {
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

static void spread(ew_option *own, ew_figures error) {
    own->hoped = (ew_yield){own->likely.rate * exp(HOPE * error.seconds),
                            own->likely.watts * exp(-HOPE * error.watts)};
    own->feared = (ew_yield){own->likely.rate * exp(-FEAR * error.seconds),
                             own->likely.watts * exp(FEAR * error.watts)};
}

static void believe_work(ew_menu *menu, double noise) {
    size_t count = 0;
    for (const ew_option *own = menu->options; own < menu->options + menu->working; own++)
        if (own->weight > 0)
            menu->points[count++] =
                (ew_point_seen){.setting = own->setting,
                                .figures = {1 / own->likely.rate, own->likely.watts},
                                .weight = own->weight};
    ew_surface surface;
    bool fitted = count > 2 && count >= menu->first_trial_count &&
                  ew_surface_fit(&surface, &menu->layout, menu->points, count);
    ew_figures variance = {1, 1}, error;
    if (fitted)
        variance = (ew_figures){misfit_variance(menu->points, count, true, noise),
                                misfit_variance(menu->points, count, false, noise)};
    for (ew_option *own = menu->options; own < menu->options + menu->working; own++) {
        own->open = (fitted && !own->failed) || own->weight > 0;
        if (!own->open) {
            own->likely = own->hoped = own->feared = (ew_yield){0, menu->idle_watts};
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

/* A rest that was never tried is hoped to be free, and expected to save nothing. */
static void believe_rest(ew_menu *menu, double noise) {
    double most_watts = menu->options[ew_menu_default(menu)].likely.watts;
    for (ew_option *own = menu->options + menu->working; own < menu->options + menu->count; own++) {
        own->open = !own->failed;
        if (own->weight > 0)
            spread(own, (ew_figures){0, noise / sqrt(own->weight)});
        else
            own->hoped = (ew_yield){0}, own->likely = own->feared = (ew_yield){0, most_watts};
    }
}

/* The serial work has a fixed part, one that follows the clock, and one that threads share. */
static void serial_terms(const ew_menu *master, const ew_option *option, double terms[3]) {
    const double *knobs = option->setting.knobs, *scales = master->layout.scales.knobs;
    terms[0] = 1;
    terms[1] = knobs[EW_KNOB_CPU_MHZ] > 0 ? scales[EW_KNOB_CPU_MHZ] / knobs[EW_KNOB_CPU_MHZ] : 1;
    terms[2] = terms[1] / fmax(1, knobs[EW_KNOB_THREADS]);
}

static void believe_serial(ew_menu *master, const ew_history *history) {
    ew_least_squares problem = {.count = 3};
    double terms[3], coefficients[3];
    for (const ew_window *seen = history->windows; seen < history->windows + history->count;
         seen++) {
        serial_terms(master, &master->options[seen->lineup.options[EW_MASTER]], terms);
        ew_least_squares_add(&problem, terms, seen->serial,
                             seen->weight / (seen->whole.seconds * seen->whole.seconds));
    }
    ew_least_squares_solve(&problem, false, coefficients);
    for (ew_option *own = master->options; own < master->options + master->count; own++) {
        serial_terms(master, own, terms);
        own->serial =
            coefficients[0] * terms[0] + coefficients[1] * terms[1] + coefficients[2] * terms[2];
    }
}

static const ew_exception *find_exception(const ew_belief *belief, const ew_lineup *lineup) {
    for (size_t i = 0; i < belief->exception_count; i++)
        if (ew_lineup_equal(&belief->exceptions[i].lineup, lineup, belief->workers))
            return &belief->exceptions[i];
    return NULL;
}

/* Nearly all of a miss that noise cannot explain, and none of one that it can. */
static double beyond_noise(double ratio, double variance) {
    double missed = log(ratio);
    return missed * missed > 3 * variance ? exp(missed - 3 * variance / missed) : 1;
}

static void find_exceptions(ew_belief *belief, const ew_history *history, double noise) {
    belief->exception_count = 0;
    for (size_t i = 0; i < history->count; i++) {
        const ew_lineup *lineup = &history->windows[i].lineup;
        if (find_exception(belief, lineup))
            continue;
        ew_window mean;
        ew_history_mean(history, lineup, true, &mean);
        ew_figures modelled = ew_belief_predict(belief, lineup, EW_LIKELY);
        double variance = noise * noise / mean.weight;
        ew_figures factors = {beyond_noise(mean.whole.seconds / modelled.seconds, variance),
                              beyond_noise(mean.whole.watts / modelled.watts, variance)};
        if (isfinite(modelled.seconds) && (factors.seconds != 1 || factors.watts != 1))
            belief->exceptions[belief->exception_count++] = (ew_exception){*lineup, factors};
    }
}

void ew_belief_fit(ew_belief *belief, const ew_history *history, double noise) {
    for (size_t worker = 0; worker < belief->workers; worker++) {
        ew_menu *menu = &belief->menus[worker];
        average(menu, history, worker, false);
        find_idle(menu, history, worker);
        average(menu, history, worker, true);
        believe_work(menu, noise);
        believe_rest(menu, noise);
    }
    believe_serial(&belief->menus[EW_MASTER], history);
    find_exceptions(belief, history, noise);
}

ew_figures ew_belief_predict(const ew_belief *belief, const ew_lineup *lineup, ew_outlook outlook) {
    double rate = 0, steady_watts = 0, busy_watts = 0;
    for (size_t worker = 0; worker < belief->workers; worker++) {
        const ew_menu *menu = &belief->menus[worker];
        const ew_option *option = &menu->options[lineup->options[worker]];
        ew_yield yield = outlook == EW_HOPED    ? option->hoped
                         : outlook == EW_FEARED ? option->feared
                                                : option->likely;
        double steady = worker == EW_MASTER || yield.rate == 0 ? yield.watts : menu->idle_watts;
        rate += yield.rate;
        steady_watts += steady;
        busy_watts += yield.watts - steady;
    }
    if (rate == 0)
        return (ew_figures){INFINITY, 1};
    double seconds = belief->menus[EW_MASTER].options[lineup->options[EW_MASTER]].serial + 1 / rate;
    const ew_exception *exception = find_exception(belief, lineup);
    ew_figures factors = exception ? exception->factors : (ew_figures){1, 1};
    return (ew_figures){seconds * factors.seconds,
                        (steady_watts + busy_watts / rate / seconds) * factors.watts};
}

double ew_belief_improve(const ew_belief *belief, ew_figures fastest, double energy_weight,
                         ew_outlook outlook, ew_lineup *lineup) {
    double least = ew_cost(ew_belief_predict(belief, lineup, outlook), fastest, energy_weight);
    double before = NAN;
    for (int sweep = 0; sweep < MOST_SWEEPS && least != before; sweep++) {
        before = least;
        for (size_t worker = 0; worker < belief->workers; worker++) {
            const ew_menu *menu = &belief->menus[worker];
            uint16_t best = lineup->options[worker];
            for (size_t i = menu->count; i-- > 0;) {
                if (!menu->options[i].open)
                    continue;
                lineup->options[worker] = (uint16_t)i;
                double cost =
                    ew_cost(ew_belief_predict(belief, lineup, outlook), fastest, energy_weight);
                if (cost < least)
                    least = cost, best = (uint16_t)i;
            }
            lineup->options[worker] = best;
        }
    }
    return least;
}
