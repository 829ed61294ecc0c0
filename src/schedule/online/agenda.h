/* Items in order of a time and then of their number: a treap whose shape is a fixed hash. */
#ifndef EW_SCHEDULE_ONLINE_AGENDA_H
#define EW_SCHEDULE_ONLINE_AGENDA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EW_NO_ITEM UINT32_MAX

typedef struct ew_agenda_node {
    double time; /* stays when the item leaves */
    uint32_t left, right;
    uint32_t lowest; /* the lowest item below and at this node */
} ew_agenda_node;

/* Start from {.root = EW_NO_ITEM}, and free `nodes`. */
typedef struct ew_agenda {
    ew_agenda_node *nodes; /* by item */
    uint32_t root;
} ew_agenda;

/* Makes room for the items below `count`. False without memory. */
bool ew_agenda_resize(ew_agenda *agenda, size_t count);

void ew_agenda_add(ew_agenda *agenda, uint32_t item, double time);
void ew_agenda_remove(ew_agenda *agenda, uint32_t item);
void ew_agenda_move(ew_agenda *agenda, uint32_t item, double time);

/* These give EW_NO_ITEM where there is none. */

/* The item after `item`; the first for EW_NO_ITEM. */
uint32_t ew_agenda_next(const ew_agenda *agenda, uint32_t item);
/* Among the items of at most this time, the last and the one with the lowest number. */
uint32_t ew_agenda_last_by(const ew_agenda *agenda, double time);
uint32_t ew_agenda_lowest_by(const ew_agenda *agenda, double time);

static inline double ew_agenda_time(const ew_agenda *agenda, uint32_t item) {
    return agenda->nodes[item].time;
}

#endif
