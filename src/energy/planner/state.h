/* The inside of an ew_planner. */
#ifndef EW_ENERGY_PLANNER_STATE_H
#define EW_ENERGY_PLANNER_STATE_H

#include "energy/planner/cost_model.h"
#include "energy/planner/watch.h"

struct ew_planner {
    ew_plan_aim aim;
    ew_plan_account *account;
    ew_arena memory;
    ew_window_history history;
    ew_cost_model model;
    ew_plan_watch watch;

    ew_configuration usual; /* all workers, at their highest settings */
    ew_configuration plan;  /* in force between trials */
    ew_figures predicted;   /* for it, when it was made */
    ew_configuration ordered;
    bool trying, calibrating; /* of that order */

    size_t windows;     /* of this run */
    size_t open_trials; /* since the last window of the plan */
    bool may_learn;     /* the cost model has changed since it last had no trial to offer */
    double last_trial_seconds;
    ew_figures drift; /* logarithms, summed since they last called for a fresh look */
    bool has_drifted, wants_look;
    double seconds, looked_at; /* since the start; and then, at the last fresh look */
};

#endif
