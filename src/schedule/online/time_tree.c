#include "schedule/online/time_tree.h"

#include <stdlib.h>

#include "kernels/random.h"

static bool before(const ew_time_tree_node *nodes, uint32_t first, uint32_t second) {
    return nodes[first].time < nodes[second].time ||
           (nodes[first].time == nodes[second].time && first < second);
}

static bool above(uint32_t first, uint32_t second) {
    return ew_mix(first) > ew_mix(second);
}

static uint32_t lower(const ew_time_tree_node *nodes, uint32_t item, uint32_t node) {
    return node != EW_NO_ITEM && nodes[node].lowest < item ? nodes[node].lowest : item;
}

static uint32_t refresh(ew_time_tree_node *nodes, uint32_t node) {
    nodes[node].lowest = lower(nodes, lower(nodes, node, nodes[node].left), nodes[node].right);
    return node;
}

/* NOLINTBEGIN(misc-no-recursion): the depth is logarithmic. */
static uint32_t join(ew_time_tree_node *nodes, uint32_t early, uint32_t late) {
    if (early == EW_NO_ITEM || late == EW_NO_ITEM)
        return early == EW_NO_ITEM ? late : early;
    if (above(early, late)) {
        nodes[early].right = join(nodes, nodes[early].right, late);
        return refresh(nodes, early);
    }
    nodes[late].left = join(nodes, early, nodes[late].left);
    return refresh(nodes, late);
}

/* Parts a tree into what comes before `item` and what comes after it. */
static void split(ew_time_tree_node *nodes, uint32_t node, uint32_t item, uint32_t *early,
                  uint32_t *late) {
    if (node == EW_NO_ITEM) {
        *early = *late = EW_NO_ITEM;
    } else if (node == item) {
        *early = nodes[item].left;
        *late = nodes[item].right;
    } else if (before(nodes, node, item)) {
        split(nodes, nodes[node].right, item, &nodes[node].right, late);
        *early = refresh(nodes, node);
    } else {
        split(nodes, nodes[node].left, item, early, &nodes[node].left);
        *late = refresh(nodes, node);
    }
}
/* NOLINTEND(misc-no-recursion) */

bool ew_time_tree_resize(ew_time_tree *tree, size_t count) {
    ew_time_tree_node *nodes = realloc(tree->nodes, (count + 1) * sizeof *nodes);
    if (nodes)
        tree->nodes = nodes;
    return nodes != NULL;
}

void ew_time_tree_add(ew_time_tree *tree, uint32_t item, double time) {
    uint32_t early, late;
    tree->nodes[item] = (ew_time_tree_node){time, EW_NO_ITEM, EW_NO_ITEM, item};
    split(tree->nodes, tree->root, item, &early, &late);
    tree->root = join(tree->nodes, join(tree->nodes, early, item), late);
}

void ew_time_tree_remove(ew_time_tree *tree, uint32_t item) {
    uint32_t early, late;
    split(tree->nodes, tree->root, item, &early, &late);
    tree->root = join(tree->nodes, early, late);
}

void ew_time_tree_move(ew_time_tree *tree, uint32_t item, double time) {
    ew_time_tree_remove(tree, item);
    ew_time_tree_add(tree, item, time);
}

uint32_t ew_time_tree_next(const ew_time_tree *tree, uint32_t item) {
    uint32_t found = EW_NO_ITEM;
    for (uint32_t node = tree->root; node != EW_NO_ITEM;) {
        bool later = item == EW_NO_ITEM || before(tree->nodes, item, node);
        found = later ? node : found;
        node = later ? tree->nodes[node].left : tree->nodes[node].right;
    }
    return found;
}

uint32_t ew_time_tree_last_by(const ew_time_tree *tree, double time) {
    uint32_t found = EW_NO_ITEM;
    for (uint32_t node = tree->root; node != EW_NO_ITEM;) {
        bool in_time = tree->nodes[node].time <= time;
        found = in_time ? node : found;
        node = in_time ? tree->nodes[node].right : tree->nodes[node].left;
    }
    return found;
}

uint32_t ew_time_tree_lowest_by(const ew_time_tree *tree, double time) {
    uint32_t found = EW_NO_ITEM;
    for (uint32_t node = tree->root; node != EW_NO_ITEM;) {
        const ew_time_tree_node *own = &tree->nodes[node];
        if (own->time <= time)
            found = lower(tree->nodes, node < found ? node : found, own->left);
        node = own->time <= time ? own->right : own->left;
    }
    return found;
}
