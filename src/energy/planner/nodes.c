#include "energy/planner/nodes.h"

#include <math.h>
#include <stdlib.h>

#include "energy/planner/cost.h"

static const double LEAST_GAIN = 0.02;

static int by_watts_for_speed(const void *a, const void *b) {
    const ew_planned_node *one = a, *other = b;
    double difference = one->watts * other->speed - other->watts * one->speed;
    return difference != 0 ? (difference > 0) - (difference < 0) : one->id - other->id;
}

static ew_figures with_node(ew_figures others, const ew_planned_node *node) {
    return (ew_figures){1 / (1 / others.seconds + node->speed), others.watts + node->watts};
}

/* The best set is a head of the nodes by their watts for a unit of speed. */
void ew_plan_nodes(ew_planned_node *nodes, size_t count, double resting_watts, double weight) {
    qsort(nodes, count, sizeof *nodes, by_watts_for_speed);
    ew_figures head = {INFINITY, resting_watts}, present = head, all = head;
    for (size_t i = 0; i < count; i++) {
        all = with_node(all, &nodes[i]);
        present = nodes[i].rests ? present : with_node(present, &nodes[i]);
    }
    double least = ew_cost(present, all, weight) * (1 - LEAST_GAIN);
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++) {
        head = with_node(head, &nodes[i]);
        if (ew_cost(head, all, weight) < least) {
            least = ew_cost(head, all, weight);
            chosen = i + 1;
        }
    }
    for (size_t i = 0; chosen && i < count; i++)
        nodes[i].rests = i >= chosen;
}
