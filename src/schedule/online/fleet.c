#include "schedule/online/fleet.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"

void ew_fleet_start(ew_fleet *fleet, const ew_server_kind *kind, double sleep_after_s) {
    *fleet = (ew_fleet){*kind, sleep_after_s, .pairs.root = EW_NO_ITEM, .ends.root = EW_NO_ITEM};
}

void ew_fleet_free(ew_fleet *fleet) {
    free(fleet->pairs.nodes);
    free(fleet->ends.nodes);
    free(fleet->servers);
    free(fleet->places);
    free(fleet->numbers);
}

static void put(ew_fleet *fleet, uint32_t server, uint32_t place) {
    fleet->servers[place] = server;
    fleet->places[server] = place;
}

void ew_fleet_advance(ew_fleet *fleet, double now) {
    while (fleet->on > 0) {
        uint32_t server = ew_agenda_next(&fleet->ends, EW_NO_ITEM);
        if (ew_agenda_time(&fleet->ends, server) + fleet->sleep_after_s >= now)
            return;
        ew_agenda_remove(&fleet->ends, server);
        for (uint32_t pair = 0; pair < fleet->kind.pairs; pair++)
            ew_agenda_remove(&fleet->pairs, server * fleet->kind.pairs + pair);
        put(fleet, fleet->servers[--fleet->on], fleet->places[server]);
        put(fleet, server, fleet->on);
    }
}

uint32_t ew_fleet_turn(ew_fleet *fleet, uint32_t pairs) {
    enum { NEWEST_PART = 4, STAY = 16 };
    uint32_t count = (uint32_t)ew_divide_up(pairs, fleet->kind.pairs);
    if (count >= fleet->on)
        return fleet->newest = fleet->on;
    /* A server stays in view for some tasks, which can fill the holes that one of them opens. */
    fleet->newest = count / NEWEST_PART;
    fleet->cursor =
        (fleet->cursor + (uint32_t)ew_divide_up(count, STAY)) % (fleet->on - fleet->newest);
    return count;
}

double ew_fleet_free_at(const ew_fleet *fleet, uint32_t count) {
    if (count > fleet->on * fleet->kind.pairs)
        return INFINITY;
    uint32_t pair = EW_NO_ITEM;
    for (uint32_t i = 0; i < count; i++)
        pair = ew_agenda_next(&fleet->pairs, pair);
    return count ? ew_agenda_time(&fleet->pairs, pair) : 0;
}

double ew_fleet_spare_pairs(const ew_fleet *fleet) {
    return fleet->kind.count ? (double)(fleet->kind.count - fleet->on) * fleet->kind.pairs
                             : INFINITY;
}

static bool resize(uint32_t **array, size_t count) {
    uint32_t *grown = realloc(*array, count * sizeof *grown);
    if (grown)
        *array = grown;
    return grown != NULL;
}

bool ew_fleet_reserve(ew_fleet *fleet, uint32_t pairs) {
    size_t needed = fleet->on + ew_divide_up(pairs, fleet->kind.pairs);
    if (needed <= fleet->capacity)
        return true;
    size_t capacity = needed + needed / 2;
    if (capacity * fleet->kind.pairs >= EW_NO_ITEM ||
        !ew_agenda_resize(&fleet->pairs, capacity * fleet->kind.pairs) ||
        !ew_agenda_resize(&fleet->ends, capacity) || !resize(&fleet->servers, capacity) ||
        !resize(&fleet->places, capacity) || !resize(&fleet->numbers, capacity))
        return false;
    fleet->capacity = (uint32_t)capacity;
    return true;
}

uint32_t ew_fleet_wake(ew_fleet *fleet, double start) {
    if (fleet->on == fleet->count) {
        fleet->numbers[fleet->count++] = EW_NO_ITEM;
        put(fleet, fleet->on, fleet->on);
    }
    uint32_t server = fleet->servers[fleet->on++];
    ew_agenda_add(&fleet->ends, server, start);
    for (uint32_t pair = 0; pair < fleet->kind.pairs; pair++)
        ew_agenda_add(&fleet->pairs, server * fleet->kind.pairs + pair, start);
    return server;
}

void ew_fleet_book(ew_fleet *fleet, uint32_t pair, double start, double end) {
    uint32_t server = pair / fleet->kind.pairs;
    double server_end = ew_agenda_time(&fleet->ends, server);
    /* The server may sleep until this start, so nothing may be booked into the time before. */
    if (fleet->kind.wake_s > 0 && start > server_end + fleet->sleep_after_s)
        for (uint32_t other = 0; other < fleet->kind.pairs; other++)
            ew_agenda_move(&fleet->pairs, server * fleet->kind.pairs + other, start);
    ew_agenda_move(&fleet->pairs, pair, end);
    if (end > server_end)
        ew_agenda_move(&fleet->ends, server, end);
}
