/* The servers of one kind, and until when each pair is booked. Bookings only append. */
#ifndef EW_SCHEDULE_ONLINE_FLEET_H
#define EW_SCHEDULE_ONLINE_FLEET_H

#include "schedule/online/agenda.h"
#include "schedule/problem.h"

/* Pair p of server s is number s * kind.pairs + p. */
typedef struct ew_fleet {
    ew_server_kind kind;
    double sleep_after_s;
    ew_agenda pairs;   /* of the servers that are on, by when they fall free */
    ew_agenda ends;    /* those servers, by when their last pair does */
    uint32_t *servers; /* those that are on, then those asleep */
    uint32_t *places;  /* where each server stands in `servers` */
    uint32_t *numbers; /* each server's number in the cluster, or EW_NO_ITEM */
    uint32_t on, count, capacity;
    uint32_t newest, cursor; /* of the search under way */
} ew_fleet;

void ew_fleet_start(ew_fleet *fleet, const ew_server_kind *kind, double sleep_after_s);
void ew_fleet_free(ew_fleet *fleet);

/* Sends the servers to sleep that have idled long enough by `now`. */
void ew_fleet_advance(ew_fleet *fleet, double now);

/* Starts a search of about that many pairs of the servers that are on, and says how many servers it
 * covers. If that is not all, they are the latest to wake and a window that slides over the rest.
 */
uint32_t ew_fleet_turn(ew_fleet *fleet, uint32_t pairs);

static inline uint32_t ew_fleet_in_turn(const ew_fleet *fleet, uint32_t index) {
    uint32_t older = fleet->on - fleet->newest, place = fleet->cursor + index - fleet->newest;
    if (index < fleet->newest)
        return fleet->servers[older + index];
    return fleet->servers[place < older ? place : place - older];
}

/* When `count` pairs of the servers that are on will be free; infinite if there are fewer. */
double ew_fleet_free_at(const ew_fleet *fleet, uint32_t count);
/* How many more pairs can be switched on; infinite without a limit. */
double ew_fleet_spare_pairs(const ew_fleet *fleet);
/* Makes room to switch that many on. False without memory. */
bool ew_fleet_reserve(ew_fleet *fleet, uint32_t pairs);
/* Has a server awake at `start`, and returns it. */
uint32_t ew_fleet_wake(ew_fleet *fleet, double start);
void ew_fleet_book(ew_fleet *fleet, uint32_t pair, double start, double end);

#endif
