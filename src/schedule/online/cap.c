/* Keeps the cluster's power cap, whatever the policy. A booking that would break it gives way to
 * the cheapest that is in time, among a few settings, each at its earliest start under the cap. */
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/memory.h"
#include "schedule/online/scheduler.h"

typedef struct capped_offer {
    ew_server_pool *pool;
    ew_clocking clocking;
    double start, joules;
    bool late;   /* a late task is not hurried, which would take power from those after it */
    bool packed; /* on as few servers as can be */
} capped_offer;

/* Servers that are to wake come in the order in which the pool will wake them. */
static ew_ledger_entry entry_of(ew_scheduler *scheduler, const ew_cluster_task *task,
                                const ew_booking *booking) {
    const ew_server_pool *pool = booking->pool;
    uint32_t *servers = scheduler->servers, size = pool->kind.pairs;
    size_t count = 0;
    for (uint32_t i = 0; i < booking->pair_count; i++)
        servers[i] = booking->pairs[i] / size;
    qsort(servers, booking->pair_count, sizeof *servers, ew_compare_indices);
    for (uint32_t i = 0; i < booking->pair_count; i++)
        if (count == 0 || servers[count - 1] != servers[i])
            servers[count++] = servers[i];
    for (uint32_t i = 0; i < ew_divide_up(task->pairs - booking->pair_count, size); i++)
        servers[count++] = pool->on + i < pool->count ? pool->servers[pool->on + i] : pool->on + i;
    ew_placement at = {0};
    ew_clocking_place(&booking->clocking, &pool->kind, booking->start, task->deadline_s, &at);
    return (ew_ledger_entry){&scheduler->cluster,
                             (size_t)(pool - scheduler->pools),
                             servers,
                             count,
                             {at.start_s, at.end_s},
                             task->pairs * (at.watts - pool->kind.idle_watts)};
}

static void fill_booking(const ew_cluster_task *task, const capped_offer *offer,
                         ew_booking *booking) {
    ew_server_pool *pool = offer->pool;
    uint32_t size = pool->kind.pairs;
    ew_gather_pairs(task, pool, EW_CLUSTER_EDF_BEST_FIT, offer->packed ? -1 : offer->start,
                    booking);
    for (uint32_t i = 0; offer->packed && i < task->pairs && i / size < pool->on; i++)
        booking->pairs[booking->pair_count++] = pool->servers[i / size] * size + i % size;
    booking->start = offer->start;
    booking->clocking = offer->clocking;
}

/* Moves the start on until the cap holds. False if it would not even on an empty cluster. */
static bool find_start(ew_scheduler *scheduler, const ew_cluster_task *task, capped_offer *offer,
                       ew_booking *booking) {
    double pause = scheduler->cluster.sleep_after_s + offer->pool->kind.wake_s + 1;
    for (;;) {
        fill_booking(task, offer, booking);
        const ew_ledger_entry entry = entry_of(scheduler, task, booking);
        ew_ledger_verdict verdict = ew_ledger_weigh(&scheduler->ledger, &entry);
        if (verdict.fits) {
            offer->late = entry.span.end > task->deadline_s;
            offer->joules = verdict.joules;
            return true;
        }
        if (offer->packed)
            return false;
        offer->packed = isinf(verdict.blocked_until);
        if (offer->packed)
            offer->start = ew_greater(offer->start, ew_ledger_end(&scheduler->ledger)) + pause;
        else /* what is blocked before the start is a gap, which the server has to sleep through */
            offer->start =
                verdict.blocked_until > offer->start ? verdict.blocked_until : offer->start + pause;
    }
}

static void try_pool(ew_scheduler *scheduler, const ew_cluster_task *task, ew_server_pool *pool,
                     capped_offer *best, ew_booking *booking) {
    const ew_cluster *cluster = &scheduler->cluster;
    double soonest = ew_soonest_start(scheduler, task, pool);
    double budget = ew_clocking_budget(task, &pool->kind, soonest);
    ew_clocking cheapest = ew_clocking_best(cluster, task, budget, 0);
    double watts = cheapest.point.watts;
    const ew_clocking settings[] = {cheapest,
                                    ew_clocking_best(cluster, task, budget, watts / 2),
                                    ew_clocking_best(cluster, task, budget, 2 * watts),
                                    ew_clocking_fastest(cluster, task),
                                    ew_clocking_lasting(cluster, task, budget),
                                    ew_clocking_best(cluster, task, INFINITY, 0),
                                    ew_clocking_least_power(cluster, task)};
    for (size_t i = 0; i < EW_COUNT(settings) && isfinite(soonest); i++) {
        capped_offer offer = {pool, settings[i], .start = soonest};
        bool is_new = true;
        for (size_t earlier = 0; earlier < i; earlier++)
            is_new &= settings[earlier].point.watts != settings[i].point.watts ||
                      settings[earlier].point.seconds != settings[i].point.seconds;
        if (is_new && find_start(scheduler, task, &offer, booking) &&
            (offer.late != best->late ? best->late : offer.joules < best->joules))
            *best = offer;
    }
}

ew_status ew_keep_cap(ew_scheduler *scheduler, const ew_cluster_task *task, ew_booking *booking,
                      ew_error *error) {
    if (!EW_RESERVE(scheduler->servers, scheduler->servers_capacity, task->pairs))
        return EW_FAIL_MEMORY(error);
    const ew_ledger_entry entry = entry_of(scheduler, task, booking);
    if (ew_ledger_weigh(&scheduler->ledger, &entry).fits)
        return EW_OK;
    capped_offer best = {.joules = INFINITY, .late = true};
    for (size_t i = 0; i < scheduler->cluster.kind_count; i++)
        try_pool(scheduler, task, &scheduler->pools[i], &best, booking);
    if (scheduler->ledger.changes.out_of_memory)
        return EW_FAIL_MEMORY(error);
    if (!best.pool)
        return EW_FAIL(
            error, EW_BAD_INPUT,
            "task '%.60s' and its servers draw more than the cap at any setting; raise --power-cap",
            ew_cluster_task_name(task));
    fill_booking(task, &best, booking);
    return EW_OK;
}

bool ew_book_power(ew_scheduler *scheduler, const ew_cluster_task *task,
                   const ew_booking *booking) {
    const ew_ledger_entry entry = entry_of(scheduler, task, booking);
    return ew_ledger_enter(&scheduler->ledger, &entry, scheduler->now);
}
