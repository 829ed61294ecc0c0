#ifndef EW_ENERGY_PLANNER_COST_H
#define EW_ENERGY_PLANNER_COST_H

#include "energy/model/surface.h"

/* Time and energy, each over the fastest plan's, mixed by the weight of energy. */
static inline double ew_cost(ew_figures plan, ew_figures fastest, double weight) {
    return plan.seconds / fastest.seconds * (1 - weight + weight * plan.watts / fastest.watts);
}

/* What a search for a plan minimises. */
typedef struct ew_plan_aim {
    ew_figures fastest;
    double energy_weight, max_slowdown;
} ew_plan_aim;

/* Past the limit the cost climbs faster than any saving, and so leads a search back to it. */
static inline double ew_aim_cost(const ew_plan_aim *aim, ew_figures plan) {
    const double steepness = 20;
    double cost = ew_cost(plan, aim->fastest, aim->energy_weight);
    double excess = plan.seconds / aim->fastest.seconds - 1 - aim->max_slowdown;
    return excess > 0 ? cost + steepness * excess : cost;
}

#endif
