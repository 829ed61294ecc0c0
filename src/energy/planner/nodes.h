/* Which nodes of a cluster are worth their joules. */
#ifndef EW_ENERGY_PLANNER_NODES_H
#define EW_ENERGY_PLANNER_NODES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ew_planned_node {
    int id;
    double speed;
    double watts; /* above those at rest, which it draws in any case */
    bool rests;
} ew_planned_node;

/* Sets `rests` for the least cost at this weight of energy, unless that gains too little to tell
 * from noise. `resting_watts` are those of all nodes. It reorders them. */
void ew_plan_nodes(ew_planned_node *nodes, size_t count, double resting_watts, double weight);

#endif
