#include "schedule/online/pool.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

void ew_server_pool_start(ew_server_pool *pool, const ew_server_kind *kind, double sleep_after_s) {
    *pool =
        (ew_server_pool){*kind, sleep_after_s, .pairs.root = EW_NO_ITEM, .ends.root = EW_NO_ITEM};
}

void ew_server_pool_free(ew_server_pool *pool) {
    free(pool->pairs.nodes);
    free(pool->ends.nodes);
    free(pool->servers);
    free(pool->places);
    free(pool->numbers);
}

static void put(ew_server_pool *pool, uint32_t server, uint32_t place) {
    pool->servers[place] = server;
    pool->places[server] = place;
}

void ew_server_pool_advance(ew_server_pool *pool, double now) {
    while (pool->on > 0) {
        uint32_t server = ew_time_tree_next(&pool->ends, EW_NO_ITEM);
        if (ew_time_tree_time(&pool->ends, server) + pool->sleep_after_s >= now)
            return;
        ew_time_tree_remove(&pool->ends, server);
        for (uint32_t pair = 0; pair < pool->kind.pairs; pair++)
            ew_time_tree_remove(&pool->pairs, server * pool->kind.pairs + pair);
        put(pool, pool->servers[--pool->on], pool->places[server]);
        put(pool, server, pool->on);
    }
}

uint32_t ew_server_pool_turn(ew_server_pool *pool, uint32_t pairs) {
    enum { NEWEST_PART = 4, STAY = 16 };
    uint32_t count = (uint32_t)ew_divide_up(pairs, pool->kind.pairs);
    if (count >= pool->on)
        return pool->newest = pool->on;
    /* A server stays in view for some tasks, which can fill the holes that one of them opens. */
    pool->newest = count / NEWEST_PART;
    pool->cursor = (pool->cursor + (uint32_t)ew_divide_up(count, STAY)) % (pool->on - pool->newest);
    return count;
}

double ew_server_pool_free_at(const ew_server_pool *pool, uint32_t count) {
    if (count > pool->on * pool->kind.pairs)
        return INFINITY;
    uint32_t pair = EW_NO_ITEM;
    for (uint32_t i = 0; i < count; i++)
        pair = ew_time_tree_next(&pool->pairs, pair);
    return count ? ew_time_tree_time(&pool->pairs, pair) : 0;
}

double ew_server_pool_spare_pairs(const ew_server_pool *pool) {
    return pool->kind.count ? (double)(pool->kind.count - pool->on) * pool->kind.pairs : INFINITY;
}

static bool resize(uint32_t **array, size_t count) {
    uint32_t *grown = realloc(*array, count * sizeof *grown);
    if (grown)
        *array = grown;
    return grown != NULL;
}

bool ew_server_pool_reserve(ew_server_pool *pool, uint32_t pairs) {
    size_t needed = pool->on + ew_divide_up(pairs, pool->kind.pairs);
    if (needed <= pool->capacity)
        return true;
    size_t capacity = needed + needed / 2;
    if (capacity * pool->kind.pairs >= EW_NO_ITEM ||
        !ew_time_tree_resize(&pool->pairs, capacity * pool->kind.pairs) ||
        !ew_time_tree_resize(&pool->ends, capacity) || !resize(&pool->servers, capacity) ||
        !resize(&pool->places, capacity) || !resize(&pool->numbers, capacity))
        return false;
    pool->capacity = (uint32_t)capacity;
    return true;
}

uint32_t ew_server_pool_wake(ew_server_pool *pool, double start) {
    if (pool->on == pool->count) {
        pool->numbers[pool->count++] = EW_NO_ITEM;
        put(pool, pool->on, pool->on);
    }
    uint32_t server = pool->servers[pool->on++];
    ew_time_tree_add(&pool->ends, server, start);
    for (uint32_t pair = 0; pair < pool->kind.pairs; pair++)
        ew_time_tree_add(&pool->pairs, server * pool->kind.pairs + pair, start);
    return server;
}

void ew_server_pool_book(ew_server_pool *pool, uint32_t pair, double start, double end) {
    uint32_t server = pair / pool->kind.pairs;
    double server_end = ew_time_tree_time(&pool->ends, server);
    /* The server may sleep until this start, so nothing may be booked into the time before. */
    if (pool->kind.wake_s > 0 && start > server_end + pool->sleep_after_s)
        for (uint32_t other = 0; other < pool->kind.pairs; other++)
            ew_time_tree_move(&pool->pairs, server * pool->kind.pairs + other, start);
    ew_time_tree_move(&pool->pairs, pair, end);
    if (end > server_end)
        ew_time_tree_move(&pool->ends, server, end);
}
