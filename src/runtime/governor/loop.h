/* Governs a loop that marks its iterations. The whole program is one worker of the planner, and a
 * window is a whole number of iterations. It has no clock or sensor of its own, so a replay runs
 * the very same code. */
#ifndef EW_RUNTIME_GOVERNOR_LOOP_H
#define EW_RUNTIME_GOVERNOR_LOOP_H

#include "energy/planner/planner.h"

/* The iterations between two turns. `joules` is NaN if the sensors gave no figure. */
typedef struct ew_loop_stretch {
    double iterations, seconds, joules;
} ew_loop_stretch;

typedef enum ew_loop_phase { EW_LOOP_WARMING, EW_LOOP_SETTLING, EW_LOOP_MEASURING } ew_loop_phase;

/* Start from zero, and set the first three lines. The worker's levels are borrowed. */
typedef struct ew_loop {
    ew_planned_worker worker;
    double energy_weight, max_slowdown;
    double shortest_window; /* seconds */

    ew_setting setting; /* to run at until the next turn */
    double wait;        /* that turn is due at the first mark after this many seconds */
    ew_plan_account account;
    size_t searches, earlier_trials;
    int blind_windows; /* in a row, without joules */

    ew_planner *planner;
    ew_loop_phase phase;
    bool calibrating;
    double seconds, search_began, unbooked;
    double usual_window; /* the first one of this search */
    double patience;
} ew_loop;

/* Begins a search anew, at the highest setting. False without memory, and then no turn is due. */
bool ew_loop_start(ew_loop *loop);
void ew_loop_turn(ew_loop *loop, ew_loop_stretch stretch);
void ew_loop_free(ew_loop *loop);

#endif
