/* Our policy for a task of several pairs: for a few starts and durations, it takes servers in order
 * of what each of their pairs costs. */
#include <math.h>

#include "base/memory.h"
#include "schedule/online/margin.h"
#include "schedule/ranks.h"

enum { ENDS_TRIED = 3 };

typedef struct trial {
    const ew_outlook *outlook;
    ew_ranks servers;
    double start, end;
} trial;

static uint32_t free_pairs(const trial *own, uint32_t server) {
    const ew_fleet *fleet = own->outlook->fleet;
    uint32_t count = 0;
    for (uint32_t pair = 0; pair < fleet->kind.pairs; pair++)
        count += ew_agenda_time(&fleet->pairs, server * fleet->kind.pairs + pair) <= own->start;
    return count;
}

/* The cost of the first `count` free pairs of a server. Lists them if `taken` is not NULL. */
static double take(const trial *own, uint32_t server, uint32_t count, uint32_t *taken) {
    const ew_outlook *outlook = own->outlook;
    const ew_fleet *fleet = outlook->fleet;
    double idle = fleet->kind.idle_watts, old_end = ew_agenda_time(&fleet->ends, server);
    double end = ew_greater(old_end, own->end), joules = 0;
    /* A server that would be done before the start idles until then, or sleeps and wakes. */
    if (old_end < own->start)
        joules =
            ew_lesser(fleet->kind.pairs * idle * (own->start - old_end), outlook->server_joules);
    old_end = ew_greater(old_end, own->start);
    for (uint32_t i = 0; i < fleet->kind.pairs; i++) {
        uint32_t pair = server * fleet->kind.pairs + i;
        double from = ew_greater(outlook->now, ew_agenda_time(&fleet->pairs, pair));
        joules -= ew_outlook_hole(outlook, from, old_end);
        if (count == 0 || from > own->start) {
            joules += ew_outlook_hole(outlook, from, end);
            continue;
        }
        /* Nothing can be booked into the wait before the start any more. */
        double on_until = ew_lesser(own->start, ew_agenda_time(&fleet->ends, server));
        joules += idle * ew_greater(0, on_until - from) + ew_outlook_hole(outlook, own->end, end) +
                  ew_outlook_hole(outlook, ew_greater(from, on_until), own->start);
        count--;
        if (taken)
            *taken++ = pair;
    }
    return joules;
}

static double wake(const trial *own, uint32_t pairs) {
    const ew_outlook *outlook = own->outlook;
    if (pairs == 0)
        return 0;
    if (own->start < outlook->woken || pairs > ew_fleet_spare_pairs(outlook->fleet))
        return INFINITY;
    size_t size = outlook->fleet->kind.pairs, servers = ew_divide_up(pairs, size);
    return (double)servers * outlook->server_joules +
           (double)(servers * size - pairs) * ew_outlook_hole(outlook, own->start, own->end);
}

static double cost_a_pair(const trial *own, uint32_t server) {
    uint32_t count = (uint32_t)ew_min(free_pairs(own, server), own->outlook->task->pairs);
    return count ? take(own, server, count, NULL) / count : INFINITY;
}

/* The cost of the pairs, once the servers are ranked. Fills the booking if there is one. */
static double fill(const trial *own, ew_booking *booking) {
    uint32_t pairs = own->outlook->task->pairs, taken = 0;
    double joules = 0;
    for (size_t rank = 0; rank < own->servers.count && taken < pairs; rank++) {
        uint32_t server = own->servers.items[rank].index, left = pairs - taken;
        uint32_t count = (uint32_t)ew_min(free_pairs(own, server), left);
        if (count == 0)
            break;
        double cost = take(own, server, count, booking ? booking->pairs + taken : NULL);
        if (cost / count <= wake(own, left) / left) {
            joules += cost;
            taken += count;
        }
    }
    if (booking)
        booking->pair_count = taken;
    return joules + wake(own, pairs - taken);
}

static void try_start(trial *own, double start, ew_offer *best, ew_booking *booking) {
    const ew_outlook *outlook = own->outlook;
    uint32_t pairs = outlook->task->pairs;
    double unused = (double)(ew_round_up(pairs, outlook->fleet->kind.pairs) - pairs);
    const double prices[] = {-outlook->hole_price, 0, outlook->hole_price * unused / pairs};
    double previous = 0;
    for (size_t i = 0; i < sizeof prices / sizeof *prices; i++) {
        ew_curve_point point = ew_outlook_fit(outlook, ew_outlook_best(outlook, prices[i]), start);
        if (point.seconds == previous)
            continue;
        previous = point.seconds;
        own->start = start;
        own->end = start + point.seconds * outlook->pace;
        EW_RANK_BY(own->servers, server, cost_a_pair(own, server));
        double joules = pairs * ew_outlook_run(outlook, point, start) + fill(own, NULL);
        if (joules < best->joules) {
            *best = (ew_offer){joules, outlook->fleet, start, point.seconds, EW_NO_ITEM};
            fill(own, booking);
        }
    }
}

void ew_offer_several(const ew_outlook *outlook, ew_offer *best, ew_booking *booking) {
    ew_fleet *fleet = outlook->fleet;
    uint32_t pairs = outlook->task->pairs;
    trial own = {.outlook = outlook};
    /* Without memory the task still gets the soonest place. */
    if (!ew_ranks_start(&own.servers, ew_fleet_turn(fleet, EW_PAIRS_SEARCHED / 4 + 2 * pairs)))
        return;
    for (uint32_t i = 0; i < own.servers.count; i++)
        own.servers.items[i].index = ew_fleet_in_turn(fleet, i);
    double starts[4 + ENDS_TRIED] = {outlook->now, outlook->woken, ew_fleet_free_at(fleet, pairs),
                                     ew_fleet_free_at(fleet, pairs / 2)};
    for (size_t i = 0; i < ENDS_TRIED && own.servers.count > 0; i++)
        starts[4 + i] = ew_agenda_time(&fleet->ends,
                                       own.servers.items[i * own.servers.count / ENDS_TRIED].index);
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        bool worth_trying = starts[i] >= outlook->now && starts[i] <= outlook->latest;
        for (size_t earlier = 0; earlier < i; earlier++)
            worth_trying &= starts[earlier] != starts[i];
        if (worth_trying)
            try_start(&own, starts[i], best, booking);
    }
    free(own.servers.items);
}
