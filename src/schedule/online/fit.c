/* The papers' policies. Each gives a task its own best setting and a pair on which that fits, and
 * switches a server on only when there is none. They follow the papers' abstracts and the behaviour
 * of the authors' simulator, except that they accept no place that misses a deadline.
 *
 * Among the pairs that are in time, EDL and worst fit take the one that is free first, best fit the
 * one that is free last, and first fit the lowest. sweep.c orders the tasks. */
#include <math.h>

#include "schedule/online/scheduler.h"

typedef struct attempt {
    ew_scheduler *scheduler;
    const ew_cluster_task *task;
    ew_booking *booking;
} attempt;

static ew_clocking best_from(const attempt *own, const ew_server_pool *pool, double start) {
    return ew_clocking_best(&own->scheduler->cluster, own->task,
                            ew_clocking_budget(own->task, &pool->kind, start),
                            own->scheduler->time_price);
}

static bool in_time(const attempt *own, const ew_server_pool *pool, double start,
                    ew_clocking clocking) {
    return clocking.point.seconds <= ew_clocking_budget(own->task, &pool->kind, start);
}

static uint32_t pick(const ew_time_tree *pairs, ew_cluster_policy policy, double latest) {
    if (policy == EW_CLUSTER_EDF_BEST_FIT)
        return ew_time_tree_last_by(pairs, latest);
    if (policy == EW_CLUSTER_LPT_FIRST_FIT)
        return ew_time_tree_lowest_by(pairs, latest);
    uint32_t first = ew_time_tree_next(pairs, EW_NO_ITEM);
    return first != EW_NO_ITEM && ew_time_tree_time(pairs, first) <= latest ? first : EW_NO_ITEM;
}

void ew_gather_pairs(const ew_cluster_task *task, ew_server_pool *pool, ew_cluster_policy policy,
                     double latest, ew_booking *booking) {
    *booking = (ew_booking){pool, task->arrival_s, .pairs = booking->pairs};
    uint32_t removed = 0;
    while (booking->pair_count < task->pairs) {
        /* The last pair stays, so that a task of one pair changes nothing. */
        if (removed < booking->pair_count)
            ew_time_tree_remove(&pool->pairs, booking->pairs[removed++]);
        uint32_t pair = pick(&pool->pairs, policy, latest);
        if (pair == EW_NO_ITEM)
            break;
        booking->pairs[booking->pair_count++] = pair;
        booking->start = ew_greater(booking->start, ew_time_tree_time(&pool->pairs, pair));
    }
    for (const uint32_t *pair = booking->pairs; pair < booking->pairs + removed; pair++)
        ew_time_tree_add(&pool->pairs, *pair, ew_time_tree_time(&pool->pairs, *pair));
}

static void gather(const attempt *own, ew_server_pool *pool, double latest) {
    ew_gather_pairs(own->task, pool, own->scheduler->options.policy, latest, own->booking);
}

/* The latest start that leaves that much time, and never one before `earliest`. */
static double latest_start(const attempt *own, const ew_server_pool *pool, double seconds,
                           double earliest) {
    return ew_greater(earliest, own->task->deadline_s - seconds / pool->kind.speed);
}

static bool try_servers_that_are_on(const attempt *own, ew_server_pool *pool) {
    const ew_cluster_task *task = own->task;
    ew_booking *booking = own->booking;
    ew_clocking best = best_from(own, pool, task->arrival_s);
    double seconds = best.point.seconds;
    /* A deadline-prior task is already as fast as it must be, and waits for no pair. */
    if (own->scheduler->options.policy == EW_CLUSTER_EDL &&
        seconds < ew_clocking_budget(task, &pool->kind, task->arrival_s) * (1 - 1e-6))
        seconds *= own->scheduler->options.theta;
    gather(own, pool, latest_start(own, pool, seconds, task->arrival_s));
    if (booking->pair_count < task->pairs)
        return false;
    booking->clocking =
        in_time(own, pool, booking->start, best) ? best : best_from(own, pool, booking->start);
    return in_time(own, pool, booking->start, booking->clocking);
}

static bool try_waking(const attempt *own, ew_server_pool *pool) {
    ew_booking *booking = own->booking;
    double woken = ew_scheduler_woken(own->scheduler, pool, own->task);
    ew_clocking best = best_from(own, pool, woken);
    gather(own, pool, latest_start(own, pool, best.point.seconds, woken));
    booking->start = ew_greater(booking->start, woken);
    booking->clocking = best;
    return own->task->pairs - booking->pair_count <= ew_server_pool_spare_pairs(pool) &&
           in_time(own, pool, booking->start, best);
}

bool ew_choose_by_fit(ew_scheduler *scheduler, const ew_cluster_task *task, ew_booking *booking) {
    const attempt own = {scheduler, task, booking};
    for (size_t i = 0; i < scheduler->cluster.kind_count; i++)
        if (try_servers_that_are_on(&own, &scheduler->pools[i]))
            return true;
    for (size_t i = 0; i < scheduler->cluster.kind_count; i++)
        if (try_waking(&own, &scheduler->pools[i]))
            return true;
    return false;
}

double ew_soonest_start(const ew_scheduler *scheduler, const ew_cluster_task *task,
                        const ew_server_pool *pool) {
    uint32_t pairs = task->pairs;
    uint32_t from_those_on = (uint32_t)ew_greater(0, pairs - ew_server_pool_spare_pairs(pool));
    double with_waking = ew_greater(ew_scheduler_woken(scheduler, pool, task),
                                    ew_server_pool_free_at(pool, from_those_on));
    return ew_lesser(with_waking, ew_greater(task->arrival_s, ew_server_pool_free_at(pool, pairs)));
}

void ew_choose_soonest(ew_scheduler *scheduler, const ew_cluster_task *task, ew_booking *booking) {
    const attempt own = {scheduler, task, booking};
    double seconds = ew_clocking_fastest(&scheduler->cluster, task).point.seconds;
    ew_server_pool *best = scheduler->pools;
    double start = INFINITY;
    for (size_t i = 0; i < scheduler->cluster.kind_count; i++) {
        ew_server_pool *pool = &scheduler->pools[i];
        double soonest = ew_soonest_start(scheduler, task, pool);
        if (soonest + seconds / pool->kind.speed < start + seconds / best->kind.speed) {
            best = pool;
            start = soonest;
        }
    }
    gather(&own, best, start);
    booking->start = start;
    booking->clocking = best_from(&own, best, start);
}
