#include "schedule/online/scheduler.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/memory.h"

enum { REMEMBERED_TASKS = 256 };

ew_scheduler *ew_scheduler_make(const ew_cluster *cluster, const ew_timetable_options *options) {
    ew_scheduler *scheduler = calloc(1, sizeof *scheduler);
    if (!scheduler)
        return NULL;
    scheduler->cluster = *cluster;
    scheduler->cluster.kinds = scheduler->kinds;
    scheduler->options = *options;
    for (size_t i = 0; i < cluster->kind_count; i++) {
        scheduler->kinds[i] = cluster->kinds[i];
        ew_server_pool_start(&scheduler->pools[i], &cluster->kinds[i], cluster->sleep_after_s);
    }
    return scheduler;
}

ew_status ew_scheduler_new(const ew_cluster *cluster, const ew_timetable_options *options,
                           ew_scheduler **scheduler, ew_error *error) {
    *scheduler = NULL;
    EW_TRY(ew_cluster_check(cluster, error));
    EW_TRY(ew_cluster_check_options(options, error));
    *scheduler = ew_scheduler_make(cluster, options);
    if (!*scheduler)
        return EW_FAIL_MEMORY(error);
    (*scheduler)->options.online = true;
    return EW_OK;
}

void ew_scheduler_free(ew_scheduler *scheduler) {
    if (!scheduler)
        return;
    for (size_t i = 0; i < scheduler->cluster.kind_count; i++)
        ew_server_pool_free(&scheduler->pools[i]);
    free(scheduler->server_kinds);
    free(scheduler->pairs);
    free(scheduler->servers);
    ew_ledger_free(&scheduler->ledger);
    free(scheduler);
}

void ew_scheduler_advance(ew_scheduler *scheduler, double now) {
    /* The load fades over about two typical tasks, and a booking adds half its pairs. */
    if (scheduler->load > 0) {
        double past = (now - scheduler->now) / scheduler->typical_seconds;
        scheduler->load /= 1 + past / 2;
    }
    scheduler->now = now;
    for (size_t i = 0; i < scheduler->cluster.kind_count; i++)
        ew_server_pool_advance(&scheduler->pools[i], now);
}

static void commit(ew_scheduler *scheduler, ew_booking *booking, uint32_t pairs,
                   ew_placement *placement) {
    ew_server_pool *pool = booking->pool;
    uint32_t size = pool->kind.pairs;
    while (booking->pair_count < pairs) {
        uint32_t server = ew_server_pool_wake(pool, booking->start);
        if (pool->numbers[server] == EW_NO_ITEM) {
            pool->numbers[server] = (uint32_t)scheduler->server_count++;
            scheduler->server_kinds[pool->numbers[server]] = (uint32_t)(pool - scheduler->pools);
        }
        for (uint32_t pair = 0; pair < size && booking->pair_count < pairs; pair++)
            booking->pairs[booking->pair_count++] = server * size + pair;
    }
    for (uint32_t i = 0; i < pairs; i++) {
        uint32_t pair = booking->pairs[i];
        ew_server_pool_book(pool, pair, placement->start_s, placement->end_s);
        placement->berths[i] = (ew_berth){pool->numbers[pair / size], pair % size};
    }
    scheduler->seen = ew_min(scheduler->seen + 1, REMEMBERED_TASKS);
    double seconds = booking->clocking.point.seconds / pool->kind.speed;
    scheduler->typical_seconds += (seconds - scheduler->typical_seconds) / (double)scheduler->seen;
    scheduler->load += pairs * seconds / scheduler->typical_seconds / 2;
}

static bool choose(ew_scheduler *scheduler, const ew_cluster_task *task,
                   const ew_energy_curve *curve, ew_booking *booking) {
    if (scheduler->options.policy != EW_CLUSTER_MARGINAL)
        return ew_choose_by_fit(scheduler, task, booking);
    ew_energy_curve own;
    if (!curve)
        ew_energy_curve_make(&own, &scheduler->cluster, task);
    return ew_choose_by_margin(scheduler, task, curve ? curve : &own, booking);
}

ew_status ew_scheduler_book(ew_scheduler *scheduler, const ew_cluster_task *task,
                            const ew_energy_curve *curve, ew_placement *placement,
                            ew_error *error) {
    if (!EW_RESERVE(scheduler->pairs, scheduler->pair_capacity, task->pairs) ||
        !EW_RESERVE(scheduler->server_kinds, scheduler->server_capacity,
                    scheduler->server_count + task->pairs))
        return EW_FAIL_MEMORY(error);
    ew_booking booking = {.pairs = scheduler->pairs};
    if (!choose(scheduler, task, curve, &booking))
        ew_choose_soonest(scheduler, task, &booking);
    bool capped = scheduler->cluster.power_cap_w > 0;
    if (capped)
        EW_TRY(ew_keep_cap(scheduler, task, &booking, error));
    ew_clocking_place(&booking.clocking, &booking.pool->kind, booking.start, task->deadline_s,
                      placement);
    if (placement->end_s > task->deadline_s && !scheduler->options.allow_late)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "task '%.60s' would end %.6g s late, even at its fastest on the first pairs "
                       "that are free; move its deadline, add servers or allow late tasks",
                       ew_cluster_task_name(task), placement->end_s - task->deadline_s);
    if (!ew_server_pool_reserve(booking.pool, task->pairs - booking.pair_count) ||
        (capped && !ew_book_power(scheduler, task, &booking)))
        return EW_FAIL_MEMORY(error);
    commit(scheduler, &booking, task->pairs, placement);
    return EW_OK;
}

ew_status ew_scheduler_place(ew_scheduler *scheduler, const ew_cluster_task *task,
                             ew_placement *placement, ew_error *error) {
    EW_TRY(ew_cluster_admit(&scheduler->cluster, task, error));
    if (task->arrival_s < scheduler->now)
        return EW_FAIL(error, EW_BAD_INPUT,
                       "task '%.60s' arrives %.6g s before the one ahead of it; hand tasks in by "
                       "rising arrival",
                       ew_cluster_task_name(task), scheduler->now - task->arrival_s);
    ew_scheduler_advance(scheduler, task->arrival_s);
    return ew_scheduler_book(scheduler, task, NULL, placement, error);
}

uint32_t ew_scheduler_server_kind(const ew_scheduler *scheduler, uint32_t server) {
    return server < scheduler->server_count ? scheduler->server_kinds[server] : UINT32_MAX;
}
