/* What `plan` and `tune` share: the options of the goal. */
#ifndef EW_CLI_PLAN_PLANS_H
#define EW_CLI_PLAN_PLANS_H

#include "cli/options.h"
#include "evowatt/plan.h"

/* Start from NO_GOAL_REQUEST. */
typedef struct goal_request {
    double energy_weight, deadline;
    const char *max_slowdown;
} goal_request;

#define NO_GOAL_REQUEST ((goal_request){.energy_weight = -1})

/* --energy-weight, --max-slowdown and --deadline. Takes a goal_request. */
extern const option_spec goal_options[];

/* Without a weight, a limit asks for the least energy within it, and no limit for a weight of 0.5.
 */
ew_status read_goal(const goal_request *request, ew_goal *goal, ew_error *error);

#endif
