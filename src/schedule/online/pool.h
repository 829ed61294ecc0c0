/* The servers of one kind, and until when each pair is booked. Bookings only append. */
#ifndef EW_SCHEDULE_ONLINE_POOL_H
#define EW_SCHEDULE_ONLINE_POOL_H

#include "schedule/model/problem.h"
#include "schedule/online/time_tree.h"

/* Pair p of server s is number s * kind.pairs + p. */
typedef struct ew_server_pool {
    ew_server_kind kind;
    double sleep_after_s;
    ew_time_tree pairs; /* of the servers that are on, by when they fall free */
    ew_time_tree ends;  /* those servers, by when their last pair does */
    uint32_t *servers;  /* those that are on, then those asleep */
    uint32_t *places;   /* where each server stands in `servers` */
    uint32_t *numbers;  /* each server's number in the cluster, or EW_NO_ITEM */
    uint32_t on, count, capacity;
    uint32_t newest, cursor; /* of the search under way */
} ew_server_pool;

void ew_server_pool_start(ew_server_pool *pool, const ew_server_kind *kind, double sleep_after_s);
void ew_server_pool_free(ew_server_pool *pool);

/* Sends the servers to sleep that have idled long enough by `now`. */
void ew_server_pool_advance(ew_server_pool *pool, double now);

/* Starts a search of about that many pairs of the servers that are on, and says how many servers it
 * covers. If that is not all, they are the latest to wake and a window that slides over the rest.
 */
uint32_t ew_server_pool_turn(ew_server_pool *pool, uint32_t pairs);

static inline uint32_t ew_server_pool_in_turn(const ew_server_pool *pool, uint32_t index) {
    uint32_t older = pool->on - pool->newest, place = pool->cursor + index - pool->newest;
    if (index < pool->newest)
        return pool->servers[older + index];
    return pool->servers[place < older ? place : place - older];
}

/* When `count` pairs of the servers that are on will be free; infinite if there are fewer. */
double ew_server_pool_free_at(const ew_server_pool *pool, uint32_t count);
/* How many more pairs can be switched on; infinite without a limit. */
double ew_server_pool_spare_pairs(const ew_server_pool *pool);
/* Makes room to switch that many on. False without memory. */
bool ew_server_pool_reserve(ew_server_pool *pool, uint32_t pairs);
/* Has a server awake at `start`, and returns it. */
uint32_t ew_server_pool_wake(ew_server_pool *pool, double start);
void ew_server_pool_book(ew_server_pool *pool, uint32_t pair, double start, double end);

#endif
