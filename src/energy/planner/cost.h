#ifndef EW_ENERGY_PLANNER_COST_H
#define EW_ENERGY_PLANNER_COST_H

#include "energy/model/surface.h"

/* Time and energy, each over the fastest plan's, mixed by the weight of energy. */
static inline double ew_cost(ew_figures plan, ew_figures fastest, double weight) {
    return plan.seconds / fastest.seconds * (1 - weight + weight * plan.watts / fastest.watts);
}

#endif
