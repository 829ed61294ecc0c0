/* The inside of an ew_planner. */
#ifndef EW_ENERGY_PLANNER_STATE_H
#define EW_ENERGY_PLANNER_STATE_H

#include "energy/planner/belief.h"
#include "energy/planner/watch.h"

struct ew_planner {
    double energy_weight;
    ew_plan_account *account;
    ew_arena memory;
    ew_history history;
    ew_belief belief;
    ew_figures fastest;
    ew_plan_watch watch;

    ew_lineup usual;      /* all workers, at their highest settings */
    ew_lineup plan;       /* in force between trials */
    ew_figures predicted; /* for it, when it was made */
    ew_lineup ordered;
    bool trying, calibrating; /* of that order */

    size_t windows;     /* of this run */
    size_t open_trials; /* since the last window of the plan */
    bool may_learn;     /* the belief has changed since it last had no trial to offer */
    double last_trial_seconds;
    ew_figures drift; /* logarithms, summed since they last called for a fresh look */
    bool has_drifted, wants_look;
    double seconds, looked_at; /* since the start; and then, at the last fresh look */
};

/* Fits the belief to the history, and finds the fastest line-up's figures. */
void ew_planner_refit(ew_planner *planner);
/* The line-up of least cost, and that cost. */
double ew_planner_best(const ew_planner *planner, ew_outlook outlook, ew_lineup *best);
/* As feared. */
double ew_planner_cost(const ew_planner *planner, const ew_lineup *lineup);
/* One of those that any model needs; false once this run has made them all. */
bool ew_planner_opening_trial(const ew_planner *planner, ew_lineup *trial);
/* False if no trial is worth its time. */
bool ew_planner_next_trial(const ew_planner *planner, ew_lineup *trial);

#endif
