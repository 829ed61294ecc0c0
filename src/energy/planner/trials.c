/* Which line-up is best, and which is worth a trial. */
#include <math.h>

#include "energy/planner/cost.h"
#include "energy/planner/state.h"

/* A trial must offer the hope of this much gain. */
static const double LEAST_GAIN = 0.005;
/* Workers that compete, for cores or for memory, may be faster apart. That is worth a trial unless
 * the model says that it would take this many times as long. */
static const double MOST_HIDDEN_LOSS = 4;

static double search(const ew_planner *planner, ew_figures fastest, double weight,
                     ew_outlook outlook, ew_lineup *best) {
    const ew_belief *belief = &planner->belief;
    ew_lineup from_usual = planner->usual;
    double least = INFINITY;
    *best = planner->plan;
    for (size_t i = 0; i < planner->history.count; i++) {
        const ew_lineup *seen = &planner->history.windows[i].lineup;
        double cost = ew_cost(ew_belief_predict(belief, seen, outlook), fastest, weight);
        if (cost < least)
            least = cost, *best = *seen;
    }
    least = ew_belief_improve(belief, fastest, weight, outlook, best);
    double other = ew_belief_improve(belief, fastest, weight, outlook, &from_usual);
    if (other <= least)
        *best = from_usual;
    return fmin(least, other);
}

void ew_planner_refit(ew_planner *planner) {
    ew_lineup fastest;
    ew_belief_fit(&planner->belief, &planner->history, planner->watch.noise);
    search(planner, (ew_figures){1, 1}, 0, EW_LIKELY, &fastest);
    planner->fastest = ew_belief_predict(&planner->belief, &fastest, EW_LIKELY);
    planner->may_learn = true;
}

double ew_planner_best(const ew_planner *planner, ew_outlook outlook, ew_lineup *best) {
    return search(planner, planner->fastest, planner->energy_weight, outlook, best);
}

double ew_planner_cost(const ew_planner *planner, const ew_lineup *lineup) {
    return ew_cost(ew_belief_predict(&planner->belief, lineup, EW_FEARED), planner->fastest,
                   planner->energy_weight);
}

/* In this run: another's work may take to a setting quite differently. */
static bool was_tried(const ew_planner *planner, size_t worker, size_t option) {
    for (size_t i = 0; i < planner->history.count; i++)
        if (!planner->history.windows[i].recalled &&
            planner->history.windows[i].lineup.options[worker] == option)
            return true;
    return planner->belief.menus[worker].options[option].failed;
}

/* Each worker has its own count and sensor, so all try a setting in the same window. */
static bool first_trial(const ew_planner *planner, ew_lineup *trial) {
    bool any = false;
    *trial = planner->usual;
    for (size_t worker = 0; worker < planner->belief.workers; worker++) {
        const ew_menu *menu = &planner->belief.menus[worker];
        size_t next = 0;
        while (next < menu->first_trial_count &&
               was_tried(planner, worker, menu->first_trials[next]))
            next++;
        if (next < menu->first_trial_count)
            trial->options[worker] = menu->first_trials[next], any = true;
    }
    return any;
}

/* Rests the master, or else all the others. */
static bool trial_apart(const ew_planner *planner, bool master, ew_lineup *trial) {
    bool is_new = false;
    *trial = planner->usual;
    for (size_t worker = 0; worker < planner->belief.workers; worker++) {
        const ew_menu *menu = &planner->belief.menus[worker];
        if (master != (worker == EW_MASTER) || menu->count == menu->working)
            continue;
        trial->options[worker] = (uint16_t)(menu->count - 1);
        is_new |= !was_tried(planner, worker, menu->count - 1);
    }
    return is_new && ew_belief_predict(&planner->belief, trial, EW_LIKELY).seconds <
                         MOST_HIDDEN_LOSS * planner->fastest.seconds;
}

bool ew_planner_opening_trial(const ew_planner *planner, ew_lineup *trial) {
    return trial_apart(planner, true, trial) || trial_apart(planner, false, trial) ||
           first_trial(planner, trial);
}

bool ew_planner_next_trial(const ew_planner *planner, ew_lineup *trial) {
    if (ew_planner_opening_trial(planner, trial))
        return true;
    ew_lineup best;
    double likely = ew_planner_best(planner, EW_LIKELY, &best);
    return ew_planner_best(planner, EW_HOPED, trial) < (1 - LEAST_GAIN) * likely &&
           !ew_lineup_equal(trial, &planner->plan, planner->belief.workers);
}
