/* The master-worker model: an evaluation takes the master's serial time, plus one over the sum of
 * the working workers' rates. Each draws its busy power for that second part, and else idles. */
#ifndef EW_ENERGY_PLANNER_BELIEF_H
#define EW_ENERGY_PLANNER_BELIEF_H

#include "energy/planner/history.h"

/* Factors on the model for a line-up that was seen to differ from it, as when workers compete. */
typedef struct ew_exception {
    ew_lineup lineup;
    ew_figures factors;
} ew_exception;

typedef struct ew_belief {
    size_t workers;
    ew_menu menus[EW_MOST_PLANNED];
    ew_exception exceptions[EW_MOST_WINDOWS];
    size_t exception_count;
} ew_belief;

/* `noise` is the relative spread of one window's figures. */
void ew_belief_fit(ew_belief *belief, const ew_history *history, double noise);

/* How all that is uncertain turns out. Trials go by hope, and plans by fear. */
typedef enum ew_outlook { EW_LIKELY, EW_HOPED, EW_FEARED } ew_outlook;

/* For one evaluation; infinitely slow if nobody works. */
ew_figures ew_belief_predict(const ew_belief *belief, const ew_lineup *lineup, ew_outlook outlook);

/* Changes one worker at a time while that lowers the cost. For a ratio of sums, that ends at the
 * best line-up. Returns the cost. */
double ew_belief_improve(const ew_belief *belief, ew_figures fastest, double energy_weight,
                         ew_outlook outlook, ew_lineup *lineup);

#endif
