/* The choice among listed settings, and their time-energy front. */
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "energy/planner/cost.h"

static double joules(const ew_prediction *prediction) {
    return prediction->seconds * prediction->watts;
}

static int compare_by_time(const void *left, const void *right) {
    const ew_prediction *a = *(ew_prediction *const *)left, *b = *(ew_prediction *const *)right;
    if (a->seconds != b->seconds)
        return a->seconds < b->seconds ? -1 : 1;
    if (a->watts != b->watts)
        return a->watts < b->watts ? -1 : 1;
    return (a > b) - (a < b);
}

static bool same_clocks(const ew_prediction *a, const ew_prediction *b) {
    for (int knob = 0; knob < EW_KNOBS; knob++)
        if (knob != EW_KNOB_THREADS && knob != EW_KNOB_GPU_SHARE &&
            a->setting.knobs[knob] != b->setting.knobs[knob])
            return false;
    return true;
}

static ew_status check(const ew_prediction *predictions, size_t count, ew_goal goal,
                       ew_error *error) {
    if (!(goal.energy_weight >= 0 && goal.energy_weight <= 1 && goal.max_slowdown >= 0 &&
          goal.deadline > 0))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the energy weight must be from 0 to 1, the slowdown at least 0 and the "
                       "deadline above 0");
    bool known = count > 0;
    for (size_t i = 0; i < count; i++)
        known &= predictions[i].seconds > 0 && predictions[i].watts > 0;
    return known ? EW_OK
                 : EW_FAIL(error, EW_BAD_INPUT, "a choice needs settings with a time and a power");
}

ew_status ew_plan_choose(ew_prediction *predictions, size_t count, ew_goal goal, bool estimated,
                         ew_choice *choice, ew_error *error) {
    EW_TRY(check(predictions, count, goal, error));
    ew_prediction **order = calloc(count, sizeof(ew_prediction *));
    if (!order)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        order[i] = &predictions[i];
    qsort(order, count, sizeof(ew_prediction *), compare_by_time);

    const ew_prediction *fastest = order[0], *chosen = fastest;
    double limit = fmin(goal.deadline, fastest->seconds * (1 + goal.max_slowdown));
    double least_joules = INFINITY;
    for (size_t i = 0; i < count; i++) {
        ew_prediction *own = order[i];
        own->cost = ew_cost((ew_figures){own->seconds, own->watts},
                            (ew_figures){fastest->seconds, fastest->watts}, goal.energy_weight);
        own->on_front = joules(own) < least_joules && (!estimated || same_clocks(own, fastest));
        if (own->on_front)
            least_joules = joules(own);
        if (own->on_front && own->seconds <= limit && own->cost < chosen->cost)
            chosen = own;
    }
    *choice = (ew_choice){(size_t)(chosen - predictions), (size_t)(fastest - predictions),
                          chosen->seconds <= goal.deadline};
    free(order);
    return EW_OK;
}
