#include "schedule/online/agenda.h"

#include <stdlib.h>

#include "kernels/random.h"

static bool before(const ew_agenda_node *nodes, uint32_t first, uint32_t second) {
    return nodes[first].time < nodes[second].time ||
           (nodes[first].time == nodes[second].time && first < second);
}

static bool above(uint32_t first, uint32_t second) {
    return ew_mix(first) > ew_mix(second);
}

static uint32_t lower(const ew_agenda_node *nodes, uint32_t item, uint32_t tree) {
    return tree != EW_NO_ITEM && nodes[tree].lowest < item ? nodes[tree].lowest : item;
}

static uint32_t refresh(ew_agenda_node *nodes, uint32_t tree) {
    nodes[tree].lowest = lower(nodes, lower(nodes, tree, nodes[tree].left), nodes[tree].right);
    return tree;
}

/* NOLINTBEGIN(misc-no-recursion): the depth is logarithmic. */
static uint32_t join(ew_agenda_node *nodes, uint32_t early, uint32_t late) {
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
static void split(ew_agenda_node *nodes, uint32_t tree, uint32_t item, uint32_t *early,
                  uint32_t *late) {
    if (tree == EW_NO_ITEM) {
        *early = *late = EW_NO_ITEM;
    } else if (tree == item) {
        *early = nodes[item].left;
        *late = nodes[item].right;
    } else if (before(nodes, tree, item)) {
        split(nodes, nodes[tree].right, item, &nodes[tree].right, late);
        *early = refresh(nodes, tree);
    } else {
        split(nodes, nodes[tree].left, item, early, &nodes[tree].left);
        *late = refresh(nodes, tree);
    }
}
/* NOLINTEND(misc-no-recursion) */

bool ew_agenda_resize(ew_agenda *agenda, size_t count) {
    ew_agenda_node *nodes = realloc(agenda->nodes, (count + 1) * sizeof *nodes);
    if (nodes)
        agenda->nodes = nodes;
    return nodes != NULL;
}

void ew_agenda_add(ew_agenda *agenda, uint32_t item, double time) {
    uint32_t early, late;
    agenda->nodes[item] = (ew_agenda_node){time, EW_NO_ITEM, EW_NO_ITEM, item};
    split(agenda->nodes, agenda->root, item, &early, &late);
    agenda->root = join(agenda->nodes, join(agenda->nodes, early, item), late);
}

void ew_agenda_remove(ew_agenda *agenda, uint32_t item) {
    uint32_t early, late;
    split(agenda->nodes, agenda->root, item, &early, &late);
    agenda->root = join(agenda->nodes, early, late);
}

void ew_agenda_move(ew_agenda *agenda, uint32_t item, double time) {
    ew_agenda_remove(agenda, item);
    ew_agenda_add(agenda, item, time);
}

uint32_t ew_agenda_next(const ew_agenda *agenda, uint32_t item) {
    uint32_t found = EW_NO_ITEM;
    for (uint32_t tree = agenda->root; tree != EW_NO_ITEM;) {
        bool later = item == EW_NO_ITEM || before(agenda->nodes, item, tree);
        found = later ? tree : found;
        tree = later ? agenda->nodes[tree].left : agenda->nodes[tree].right;
    }
    return found;
}

uint32_t ew_agenda_last_by(const ew_agenda *agenda, double time) {
    uint32_t found = EW_NO_ITEM;
    for (uint32_t tree = agenda->root; tree != EW_NO_ITEM;) {
        bool in_time = agenda->nodes[tree].time <= time;
        found = in_time ? tree : found;
        tree = in_time ? agenda->nodes[tree].right : agenda->nodes[tree].left;
    }
    return found;
}

uint32_t ew_agenda_lowest_by(const ew_agenda *agenda, double time) {
    uint32_t found = EW_NO_ITEM;
    for (uint32_t tree = agenda->root; tree != EW_NO_ITEM;) {
        const ew_agenda_node *node = &agenda->nodes[tree];
        if (node->time <= time)
            found = lower(agenda->nodes, tree < found ? tree : found, node->left);
        tree = node->time <= time ? node->right : node->left;
    }
    return found;
}
