/* Our policy: a task takes the place and duration that add least to the expected energy.
 *
 * A server's pairs idle from their last task to the server's. Later arrivals will fill most of such
 * a hole, so only a share of its energy is expected to be spent: more of a hole that is too short
 * for a task or about to open, and nearly all under a light load. */
#include <math.h>

#include "base/memory.h"
#include "schedule/model/ranks.h"
#include "schedule/online/scheduler.h"

/* A search looks at no more than these, so that its time does not grow with the cluster. */
enum { PAIRS_SEARCHED = 1024, SERVERS_SEARCHED = 256 };

/* One task's view of one pool of servers. Prices are in watts, for one pair. */
typedef struct task_prices {
    ew_server_pool *pool;
    const ew_cluster_task *task;
    const ew_energy_curve *curve;
    double now, woken, latest; /* the starts at once, on a woken server, and at the fastest */
    double pace, joules_scale; /* turn the curve's seconds and joules into the pool's */
    double hole_price;
    double short_price, short_seconds; /* on top, for the first seconds of a hole */
    double near_price, near_end;       /* on top, for a hole's seconds before this time */
    double run_price;                  /* of each second that the task holds a pair */
    double wait_price;                 /* of each second until it starts */
    double server_joules;              /* of one more time that a server wakes and sleeps */
} task_prices;

typedef struct priced_offer {
    double joules;
    ew_server_pool *pool;
    double start;
    double seconds; /* on the curve */
    uint32_t pair;  /* of a task of one pair; EW_NO_ITEM to wake a server */
} priced_offer;

/* The curve's point of least energy at a further price. */
static inline ew_curve_point best_point(const task_prices *prices, double price) {
    return ew_energy_curve_best(prices->curve,
                                (price + prices->run_price) / prices->pool->kind.power);
}

/* Shortens a point so that it ends in time. */
static inline ew_curve_point fit_deadline(const task_prices *prices, ew_curve_point point,
                                          double start) {
    double budget = (prices->task->deadline_s - start) * prices->pool->kind.speed;
    return point.seconds <= budget ? point : ew_energy_curve_at(prices->curve, budget);
}

/* The cost of one pair's hole. */
static inline double hole_cost(const task_prices *prices, double from, double to) {
    return prices->hole_price * (to - from) +
           prices->short_price * ew_lesser(to - from, prices->short_seconds) +
           prices->near_price *
               (ew_lesser(to, prices->near_end) - ew_lesser(from, prices->near_end));
}

/* The cost of the task itself on one pair. */
static inline double run_cost(const task_prices *prices, ew_curve_point point, double start) {
    return point.joules * prices->joules_scale + prices->run_price * point.seconds * prices->pace +
           prices->wait_price * (start - prices->now);
}

/* For a task of several pairs, the policy tries a few starts and durations, and takes servers in
 * order of what each of their pairs costs. */

enum { ENDS_TRIED = 3 };

typedef struct trial {
    const task_prices *prices;
    ew_ranks servers;
    double start, end;
} trial;

static uint32_t free_pairs(const trial *own, uint32_t server) {
    const ew_server_pool *pool = own->prices->pool;
    uint32_t count = 0;
    for (uint32_t pair = 0; pair < pool->kind.pairs; pair++)
        count += ew_time_tree_time(&pool->pairs, server * pool->kind.pairs + pair) <= own->start;
    return count;
}

/* The cost of the first `count` free pairs of a server. Lists them if `taken` is not NULL. */
static double take(const trial *own, uint32_t server, uint32_t count, uint32_t *taken) {
    const task_prices *prices = own->prices;
    const ew_server_pool *pool = prices->pool;
    double idle = pool->kind.idle_watts, old_end = ew_time_tree_time(&pool->ends, server);
    double end = ew_greater(old_end, own->end), joules = 0;
    /* A server that would be done before the start idles until then, or sleeps and wakes. */
    if (old_end < own->start)
        joules = ew_lesser(pool->kind.pairs * idle * (own->start - old_end), prices->server_joules);
    old_end = ew_greater(old_end, own->start);
    for (uint32_t i = 0; i < pool->kind.pairs; i++) {
        uint32_t pair = server * pool->kind.pairs + i;
        double from = ew_greater(prices->now, ew_time_tree_time(&pool->pairs, pair));
        joules -= hole_cost(prices, from, old_end);
        if (count == 0 || from > own->start) {
            joules += hole_cost(prices, from, end);
            continue;
        }
        /* Nothing can be booked into the wait before the start any more. */
        double on_until = ew_lesser(own->start, ew_time_tree_time(&pool->ends, server));
        joules += idle * ew_greater(0, on_until - from) + hole_cost(prices, own->end, end) +
                  hole_cost(prices, ew_greater(from, on_until), own->start);
        count--;
        if (taken)
            *taken++ = pair;
    }
    return joules;
}

static double wake(const trial *own, uint32_t pairs) {
    const task_prices *prices = own->prices;
    if (pairs == 0)
        return 0;
    if (own->start < prices->woken || pairs > ew_server_pool_spare_pairs(prices->pool))
        return INFINITY;
    size_t size = prices->pool->kind.pairs, servers = ew_divide_up(pairs, size);
    return (double)servers * prices->server_joules +
           (double)(servers * size - pairs) * hole_cost(prices, own->start, own->end);
}

static double cost_a_pair(const trial *own, uint32_t server) {
    uint32_t count = (uint32_t)ew_min(free_pairs(own, server), own->prices->task->pairs);
    return count ? take(own, server, count, NULL) / count : INFINITY;
}

/* The cost of the pairs, once the servers are ranked. Fills the booking if there is one. */
static double fill(const trial *own, ew_booking *booking) {
    uint32_t pairs = own->prices->task->pairs, taken = 0;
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

static void try_start(trial *own, double start, priced_offer *best, ew_booking *booking) {
    const task_prices *prices = own->prices;
    uint32_t pairs = prices->task->pairs;
    double unused = (double)(ew_round_up(pairs, prices->pool->kind.pairs) - pairs);
    const double time_prices[] = {-prices->hole_price, 0, prices->hole_price * unused / pairs};
    double previous = 0;
    for (size_t i = 0; i < sizeof time_prices / sizeof *time_prices; i++) {
        ew_curve_point point = fit_deadline(prices, best_point(prices, time_prices[i]), start);
        if (point.seconds == previous)
            continue;
        previous = point.seconds;
        own->start = start;
        own->end = start + point.seconds * prices->pace;
        EW_RANK_BY(own->servers, server, cost_a_pair(own, server));
        double joules = pairs * run_cost(prices, point, start) + fill(own, NULL);
        if (joules < best->joules) {
            *best = (priced_offer){joules, prices->pool, start, point.seconds, EW_NO_ITEM};
            fill(own, booking);
        }
    }
}

/* Improves on `best` for a task of several pairs, and then also fills the booking's pairs. */
static void offer_several(const task_prices *prices, priced_offer *best, ew_booking *booking) {
    ew_server_pool *pool = prices->pool;
    uint32_t pairs = prices->task->pairs;
    trial own = {.prices = prices};
    /* Without memory the task still gets the soonest place. */
    if (!ew_ranks_start(&own.servers, ew_server_pool_turn(pool, PAIRS_SEARCHED / 4 + 2 * pairs)))
        return;
    for (uint32_t i = 0; i < own.servers.count; i++)
        own.servers.items[i].index = ew_server_pool_in_turn(pool, i);
    double starts[4 + ENDS_TRIED] = {prices->now, prices->woken,
                                     ew_server_pool_free_at(pool, pairs),
                                     ew_server_pool_free_at(pool, pairs / 2)};
    for (size_t i = 0; i < ENDS_TRIED && own.servers.count > 0; i++)
        starts[4 + i] = ew_time_tree_time(
            &pool->ends, own.servers.items[i * own.servers.count / ENDS_TRIED].index);
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++) {
        bool worth_trying = starts[i] >= prices->now && starts[i] <= prices->latest;
        for (size_t earlier = 0; earlier < i; earlier++)
            worth_trying &= starts[earlier] != starts[i];
        if (worth_trying)
            try_start(&own, starts[i], best, booking);
    }
    free(own.servers.items);
}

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
/* A hole keeps a server on for later tasks. Its price falls by this share of what a waking costs
 * over the idling of one typical task. */
static const double DEAR_WAKING_SHARE = 0.3;

typedef struct server_view {
    double end;
    double level_pairs; /* whose hole would be a new one if the server ran longer */
} server_view;

typedef struct search {
    const task_prices *prices;
    ew_curve_point inside, filling, extending; /* the best points for each kind of place */
    priced_offer *best;
} search;

/* Each from 0, while there is room, to 1 when a limited cluster is full or at its power cap. */
typedef struct crowding {
    double of_pairs, of_power;
} crowding;

static double crowding_at(double share) {
    return ew_greater(0, (ew_lesser(share, 1) - CROWDED) / (1 - CROWDED));
}

static crowding crowding_of(const ew_scheduler *scheduler, double watts) {
    double on = 0, spare = 0, cap = scheduler->cluster.power_cap_w;
    for (size_t i = 0; i < scheduler->cluster.kind_count; i++) {
        on += (double)scheduler->pools[i].on * scheduler->kinds[i].pairs;
        spare += ew_server_pool_spare_pairs(&scheduler->pools[i]);
    }
    /* One large server is on long before it is busy. */
    double used = ew_lesser(on, 2 * scheduler->load);
    return (crowding){crowding_at(used / (on + spare)),
                      cap > 0 ? crowding_at(on * watts / cap) : 0};
}

static double idle_price(const ew_server_kind *kind, double typical_seconds) {
    double waking = typical_seconds > 0 ? kind->wake_joules / (kind->pairs * typical_seconds) : 0;
    return ew_greater(0, kind->idle_watts -
                             DEAR_WAKING_SHARE * ew_greater(0, waking - kind->idle_watts));
}

static task_prices look_at(const ew_scheduler *scheduler, ew_server_pool *pool,
                           const ew_cluster_task *task, const ew_energy_curve *curve) {
    const ew_server_kind *kind = &pool->kind;
    double typical = scheduler->typical_seconds, idle = idle_price(kind, typical);
    double demand = scheduler->load / (LIGHT_LOAD * kind->pairs);
    double share = HOLE_SHARE + (1 - HOLE_SHARE) / (1 + demand * demand);
    ew_curve_point cheapest = ew_energy_curve_best(curve, 0);
    /* Near a cap, tasks queue as in a full cluster, but to hurry would only take more power. */
    crowding full = crowding_of(scheduler, cheapest.joules / cheapest.seconds);
    double crowd = full.of_pairs * cheapest.joules / cheapest.seconds;
    double queue = ew_greater(crowd, full.of_power * cheapest.joules / cheapest.seconds);
    return (task_prices){.pool = pool,
                         .task = task,
                         .curve = curve,
                         .now = task->arrival_s,
                         .woken = ew_scheduler_woken(scheduler, pool, task),
                         .latest = task->deadline_s - curve->seconds[0] / kind->speed,
                         .pace = 1 / kind->speed,
                         .joules_scale = kind->power / kind->speed,
                         .hole_price = idle * share,
                         .short_price = idle * (1 - share) * SHORT_SHARE,
                         .short_seconds = typical * SHORT_LENGTH,
                         .near_price = idle * (1 - share) * NEAR_SHARE,
                         .near_end = task->arrival_s + typical * NEAR_LENGTH,
                         .run_price = scheduler->time_price + CROWDED_RUN_PRICE * crowd,
                         .wait_price = CROWDED_WAIT_PRICE * queue,
                         .server_joules =
                             SERVER_SHARE *
                             (kind->wake_joules + kind->pairs * idle * pool->sleep_after_s)};
}

/* What it costs the server's other pairs that it runs until `end`. */
static double extension(const task_prices *prices, const server_view *server, double others,
                        double end) {
    double more = end - server->end;
    return others * (prices->hole_price * more +
                     prices->near_price * (ew_lesser(end, prices->near_end) -
                                           ew_lesser(server->end, prices->near_end))) +
           ew_lesser(others, server->level_pairs) * prices->short_price *
               ew_lesser(more, prices->short_seconds);
}

/* `place` has its start, its pair, and the cost that does not depend on the duration. */
static void consider(const search *own, const server_view *server, priced_offer place,
                     ew_curve_point point) {
    const task_prices *prices = own->prices;
    point = fit_deadline(prices, point, place.start);
    double end = place.start + point.seconds * prices->pace;
    place.joules += run_cost(prices, point, place.start);
    place.joules += end <= server->end
                        ? hole_cost(prices, end, server->end)
                        : extension(prices, server, prices->pool->kind.pairs - 1, end);
    place.seconds = point.seconds;
    if (place.joules < own->best->joules)
        *own->best = place;
}

static void try_pair(const search *own, const server_view *server, priced_offer place) {
    const task_prices *prices = own->prices;
    double hole = (server->end - place.start) * prices->pool->kind.speed;
    place.joules -= hole_cost(prices, place.start, server->end);
    if (own->inside.seconds < hole)
        consider(own, server, place, own->inside);
    if (hole >= prices->curve->seconds[0])
        consider(own, server, place,
                 own->filling.seconds <= hole ? own->filling
                                              : ew_energy_curve_at(prices->curve, hole));
    if (own->extending.seconds > hole)
        consider(own, server, place, own->extending);
    /* There may be no operating point that ends near the server's end. */
    if (!prices->curve->smooth && own->inside.seconds >= hole)
        consider(own, server, place, own->inside);
}

static void try_server(const search *own, uint32_t server) {
    const task_prices *prices = own->prices;
    ew_server_pool *pool = prices->pool;
    uint32_t first = server * pool->kind.pairs, last = first + pool->kind.pairs;
    double end = ew_time_tree_time(&pool->ends, server);
    server_view view = {.end = ew_greater(end, prices->now)};
    for (uint32_t pair = first; pair < last; pair++)
        view.level_pairs +=
            view.end - ew_time_tree_time(&pool->pairs, pair) < prices->short_seconds;
    /* A server that was about to sleep must now idle that long once more. */
    double kept_on = pool->kind.pairs * pool->kind.idle_watts * (view.end - end);
    double previous = -1;
    for (uint32_t pair = first; pair < last; pair++) {
        double start = ew_greater(prices->now, ew_time_tree_time(&pool->pairs, pair));
        if (start <= prices->latest && start != previous)
            try_pair(own, &view, (priced_offer){kept_on, pool, start, .pair = pair});
        previous = start;
    }
}

static void try_waking(const search *own, double start) {
    const task_prices *prices = own->prices;
    if (start <= prices->latest && ew_server_pool_spare_pairs(prices->pool) > 0)
        try_pair(own, &(server_view){start, prices->pool->kind.pairs},
                 (priced_offer){prices->server_joules, prices->pool, start, .pair = EW_NO_ITEM});
}

static void offer_one(const task_prices *prices, double delay, priced_offer *best) {
    ew_server_pool *pool = prices->pool;
    const search own = {prices, best_point(prices, -prices->hole_price),
                        best_point(prices, -prices->hole_price - prices->short_price),
                        best_point(prices, (pool->kind.pairs - 1) * prices->hole_price), best};
    uint32_t count = ew_server_pool_turn(
        pool, (uint32_t)ew_lesser(PAIRS_SEARCHED, (double)SERVERS_SEARCHED * pool->kind.pairs));
    for (uint32_t i = 0; i < count; i++)
        try_server(&own, ew_server_pool_in_turn(pool, i));
    try_waking(&own, prices->woken);
    double later = ew_lesser(prices->woken + delay,
                             prices->task->deadline_s - own.inside.seconds * prices->pace);
    if (later > prices->woken && pool->kind.count == 0)
        try_waking(&own, later);
}

bool ew_choose_by_margin(ew_scheduler *scheduler, const ew_cluster_task *task,
                         const ew_energy_curve *curve, ew_booking *booking) {
    priced_offer best = {.joules = INFINITY};
    for (size_t i = 0; i < scheduler->cluster.kind_count; i++) {
        const task_prices prices = look_at(scheduler, &scheduler->pools[i], task, curve);
        if (task->pairs == 1)
            offer_one(&prices, DELAY_LENGTH * scheduler->typical_seconds, &best);
        else
            offer_several(&prices, &best, booking);
    }
    if (!best.pool)
        return false;
    if (task->pairs == 1) {
        booking->pairs[0] = best.pair;
        booking->pair_count = best.pair != EW_NO_ITEM;
    }
    booking->pool = best.pool;
    booking->start = best.start;
    booking->clocking = ew_clocking_lasting(&scheduler->cluster, task, best.seconds);
    return true;
}
