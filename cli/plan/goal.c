#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "cli/plan/plans.h"

const option_spec goal_options[] = {
    {"energy-weight", "W", OPTION_FRACTION, offsetof(goal_request, energy_weight),
     "0 for the least time, 1 for the least energy (default 0.5; 1 with a limit)"},
    {"max-slowdown", "P%", OPTION_TEXT, offsetof(goal_request, max_slowdown),
     "allow at most P% more time than the fastest setting"},
    {"deadline", "SECONDS", OPTION_SECONDS, offsetof(goal_request, deadline),
     "allow at most this run time, such as 30, 5m or 2h"},
    {0}};

/* 1.1 might mean 1.1%, 10% or 110%, so from 1 up the sign is needed. */
static ew_status read_slowdown(const char *text, double *share, ew_error *error) {
    char *end;
    *share = strtod(text, &end);
    bool percent = strcmp(end, "%") == 0;
    if (end == text || !(*share >= 0) || isinf(*share) || (!percent && (*end || *share >= 1)))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "--max-slowdown needs a percentage such as 10%%, or a share below 1 such as "
                       "0.1, not '%s'",
                       text);
    *share /= percent ? 100 : 1;
    return EW_OK;
}

ew_status read_goal(const goal_request *request, ew_goal *goal, ew_error *error) {
    *goal = (ew_goal){.energy_weight = request->energy_weight,
                      .max_slowdown = INFINITY,
                      .deadline = request->deadline > 0 ? request->deadline : INFINITY};
    if (goal->energy_weight < 0)
        goal->energy_weight = request->max_slowdown || request->deadline > 0 ? 1 : 0.5;
    return request->max_slowdown ? read_slowdown(request->max_slowdown, &goal->max_slowdown, error)
                                 : EW_OK;
}
