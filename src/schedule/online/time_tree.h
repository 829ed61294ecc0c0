/* Items in order of a time and then of their number: a treap whose shape is a fixed hash. */
#ifndef EW_SCHEDULE_ONLINE_TIME_TREE_H
#define EW_SCHEDULE_ONLINE_TIME_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EW_NO_ITEM UINT32_MAX

typedef struct ew_time_tree_node {
    double time; /* stays when the item leaves */
    uint32_t left, right;
    uint32_t lowest; /* the lowest item below and at this node */
} ew_time_tree_node;

/* Start from {.root = EW_NO_ITEM}, and free `nodes`. */
typedef struct ew_time_tree {
    ew_time_tree_node *nodes; /* by item */
    uint32_t root;
} ew_time_tree;

/* Makes room for the items below `count`. False without memory. */
bool ew_time_tree_resize(ew_time_tree *tree, size_t count);

void ew_time_tree_add(ew_time_tree *tree, uint32_t item, double time);
void ew_time_tree_remove(ew_time_tree *tree, uint32_t item);
void ew_time_tree_move(ew_time_tree *tree, uint32_t item, double time);

/* These give EW_NO_ITEM where there is none. */

/* The item after `item`; the first for EW_NO_ITEM. */
uint32_t ew_time_tree_next(const ew_time_tree *tree, uint32_t item);
/* Among the items of at most this time, the last and the one with the lowest number. */
uint32_t ew_time_tree_last_by(const ew_time_tree *tree, double time);
uint32_t ew_time_tree_lowest_by(const ew_time_tree *tree, double time);

static inline double ew_time_tree_time(const ew_time_tree *tree, uint32_t item) {
    return tree->nodes[item].time;
}

#endif
