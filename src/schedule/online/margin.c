#include "schedule/online/margin.h"

#include <math.h>

/* Tuned on the papers' workload, full and thinned out, with seeds from 100 up. Shares are of the
 * idle power, and lengths are of a typical task. */
static const double HOLE_SHARE = 0.002;
static const double SHORT_SHARE = 0.2, SHORT_LENGTH = 0.1;
static const double NEAR_SHARE = 0.1, NEAR_LENGTH = 0.1;
/* At this load, in servers, half of every hole is expected to stay idle. */
static const double LIGHT_LOAD = 0.1;
/* A server that wakes may spare a later task from waking one. */
static const double SERVER_SHARE = 0.7;
/* A task with time to spare may wake a server this much later, so that others can join it. */
static const double DELAY_LENGTH = 0.3;
/* From this share of a limited cluster on, tasks hurry, and queue as far back as they can to leave
 * the pairs that fall free soon to urgent ones. The prices are shares of a task's power. */
static const double CROWDED = 0.8, CROWDED_RUN_PRICE = 1.5, CROWDED_WAIT_PRICE = -0.3;

typedef struct server_view {
    double end;
    double level_pairs; /* whose hole would be a new one if the server ran longer */
} server_view;

typedef struct search {
    const ew_outlook *outlook;
    ew_curve_point inside, filling, extending; /* the best points for each kind of place */
    ew_offer *best;
} search;

/* From 0, while a limited cluster has room, to 1 when it is full. */
static double crowding(const ew_scheduler *scheduler) {
    double on = 0, spare = 0;
    for (size_t i = 0; i < scheduler->cluster.kind_count; i++) {
        on += (double)scheduler->fleets[i].on * scheduler->kinds[i].pairs;
        spare += ew_fleet_spare_pairs(&scheduler->fleets[i]);
    }
    /* One large server is on long before it is busy. */
    double used = ew_lesser(on, 2 * scheduler->load);
    return ew_greater(0, (used / (on + spare) - CROWDED) / (1 - CROWDED));
}

static ew_outlook look_at(const ew_scheduler *scheduler, ew_fleet *fleet,
                          const ew_cluster_task *task, const ew_energy_curve *curve) {
    const ew_server_kind *kind = &fleet->kind;
    double idle = kind->idle_watts;
    double demand = scheduler->load / (LIGHT_LOAD * kind->pairs);
    double share = HOLE_SHARE + (1 - HOLE_SHARE) / (1 + demand * demand);
    double typical = scheduler->typical_seconds;
    ew_curve_point cheapest = ew_energy_curve_best(curve, 0);
    double crowd = crowding(scheduler) * cheapest.joules / cheapest.seconds;
    return (ew_outlook){.fleet = fleet,
                        .task = task,
                        .curve = curve,
                        .now = task->arrival_s,
                        .woken = ew_scheduler_woken(scheduler, fleet, task),
                        .latest = task->deadline_s - curve->seconds[0] / kind->speed,
                        .pace = 1 / kind->speed,
                        .joules_scale = kind->power / kind->speed,
                        .hole_price = idle * share,
                        .short_price = idle * (1 - share) * SHORT_SHARE,
                        .short_seconds = typical * SHORT_LENGTH,
                        .near_price = idle * (1 - share) * NEAR_SHARE,
                        .near_end = task->arrival_s + typical * NEAR_LENGTH,
                        .run_price = scheduler->haste + CROWDED_RUN_PRICE * crowd,
                        .wait_price = CROWDED_WAIT_PRICE * crowd,
                        .server_joules =
                            SERVER_SHARE *
                            (kind->wake_joules + kind->pairs * idle * fleet->sleep_after_s)};
}

/* What it costs the server's other pairs that it runs until `end`. */
static double extension(const ew_outlook *outlook, const server_view *server, double others,
                        double end) {
    double more = end - server->end;
    return others * (outlook->hole_price * more +
                     outlook->near_price * (ew_lesser(end, outlook->near_end) -
                                            ew_lesser(server->end, outlook->near_end))) +
           ew_lesser(others, server->level_pairs) * outlook->short_price *
               ew_lesser(more, outlook->short_seconds);
}

/* `place` has its start, its pair, and the cost that does not depend on the duration. */
static void consider(const search *own, const server_view *server, ew_offer place,
                     ew_curve_point point) {
    const ew_outlook *outlook = own->outlook;
    point = ew_outlook_fit(outlook, point, place.start);
    double end = place.start + point.seconds * outlook->pace;
    place.joules += ew_outlook_run(outlook, point, place.start);
    place.joules += end <= server->end
                        ? ew_outlook_hole(outlook, end, server->end)
                        : extension(outlook, server, outlook->fleet->kind.pairs - 1, end);
    place.seconds = point.seconds;
    if (place.joules < own->best->joules)
        *own->best = place;
}

static void try_pair(const search *own, const server_view *server, ew_offer place) {
    const ew_outlook *outlook = own->outlook;
    double hole = (server->end - place.start) * outlook->fleet->kind.speed;
    place.joules -= ew_outlook_hole(outlook, place.start, server->end);
    if (own->inside.seconds < hole)
        consider(own, server, place, own->inside);
    if (hole >= outlook->curve->seconds[0])
        consider(own, server, place,
                 own->filling.seconds <= hole ? own->filling
                                              : ew_energy_curve_at(outlook->curve, hole));
    if (own->extending.seconds > hole)
        consider(own, server, place, own->extending);
    /* A menu may have no setting that ends near the server's end. */
    if (!outlook->curve->smooth && own->inside.seconds >= hole)
        consider(own, server, place, own->inside);
}

static void try_server(const search *own, uint32_t server) {
    const ew_outlook *outlook = own->outlook;
    ew_fleet *fleet = outlook->fleet;
    uint32_t first = server * fleet->kind.pairs, last = first + fleet->kind.pairs;
    double end = ew_agenda_time(&fleet->ends, server);
    server_view view = {.end = ew_greater(end, outlook->now)};
    for (uint32_t pair = first; pair < last; pair++)
        view.level_pairs += view.end - ew_agenda_time(&fleet->pairs, pair) < outlook->short_seconds;
    /* A server that was about to sleep must now idle that long once more. */
    double kept_on = fleet->kind.pairs * fleet->kind.idle_watts * (view.end - end);
    double previous = -1;
    for (uint32_t pair = first; pair < last; pair++) {
        double start = ew_greater(outlook->now, ew_agenda_time(&fleet->pairs, pair));
        if (start <= outlook->latest && start != previous)
            try_pair(own, &view, (ew_offer){kept_on, fleet, start, .pair = pair});
        previous = start;
    }
}

static void try_waking(const search *own, double start) {
    const ew_outlook *outlook = own->outlook;
    if (start <= outlook->latest && ew_fleet_spare_pairs(outlook->fleet) > 0)
        try_pair(own, &(server_view){start, outlook->fleet->kind.pairs},
                 (ew_offer){outlook->server_joules, outlook->fleet, start, .pair = EW_NO_ITEM});
}

static void offer_one(const ew_outlook *outlook, double delay, ew_offer *best) {
    ew_fleet *fleet = outlook->fleet;
    const search own = {outlook, ew_outlook_best(outlook, -outlook->hole_price),
                        ew_outlook_best(outlook, -outlook->hole_price - outlook->short_price),
                        ew_outlook_best(outlook, (fleet->kind.pairs - 1) * outlook->hole_price),
                        best};
    uint32_t count =
        ew_fleet_turn(fleet, (uint32_t)ew_lesser(EW_PAIRS_SEARCHED,
                                                 (double)EW_SERVERS_SEARCHED * fleet->kind.pairs));
    for (uint32_t i = 0; i < count; i++)
        try_server(&own, ew_fleet_in_turn(fleet, i));
    try_waking(&own, outlook->woken);
    double later = ew_lesser(outlook->woken + delay,
                             outlook->task->deadline_s - own.inside.seconds * outlook->pace);
    if (later > outlook->woken && fleet->kind.count == 0)
        try_waking(&own, later);
}

bool ew_choose_by_margin(ew_scheduler *scheduler, const ew_cluster_task *task,
                         const ew_energy_curve *curve, ew_booking *booking) {
    ew_offer best = {.joules = INFINITY};
    for (size_t i = 0; i < scheduler->cluster.kind_count; i++) {
        const ew_outlook outlook = look_at(scheduler, &scheduler->fleets[i], task, curve);
        if (task->pairs == 1)
            offer_one(&outlook, DELAY_LENGTH * scheduler->typical_seconds, &best);
        else
            ew_offer_several(&outlook, &best, booking);
    }
    if (!best.fleet)
        return false;
    if (task->pairs == 1) {
        booking->pairs[0] = best.pair;
        booking->pair_count = best.pair != EW_NO_ITEM;
    }
    booking->fleet = best.fleet;
    booking->start = best.start;
    booking->clocking = ew_clocking_lasting(&scheduler->cluster, task, best.seconds);
    return true;
}
