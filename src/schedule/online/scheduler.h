/* Places tasks one at a time. Offline, the same machinery makes the first timetables. */
#ifndef EW_SCHEDULE_ONLINE_SCHEDULER_H
#define EW_SCHEDULE_ONLINE_SCHEDULER_H

#include "schedule/model/clocking.h"
#include "schedule/online/ledger.h"
#include "schedule/online/pool.h"

/* A policy's answer for one task. */
typedef struct ew_booking {
    ew_server_pool *pool;
    double start;
    ew_clocking clocking;
    uint32_t *pairs; /* of servers that are on; servers are woken for the rest */
    uint32_t pair_count;
} ew_booking;

struct ew_scheduler {
    ew_cluster cluster;
    ew_timetable_options options;
    double time_price; /* watts that each second of a task costs on top, to spare a small cluster */
    ew_server_kind kinds[EW_MOST_SERVER_KINDS];
    ew_server_pool pools[EW_MOST_SERVER_KINDS];
    double now;
    double typical_seconds; /* a running mean of the tasks so far */
    double load;            /* the pairs that recent arrivals keep busy */
    size_t seen;
    uint32_t *server_kinds;
    size_t server_count, server_capacity;
    uint32_t *pairs; /* the room of a booking */
    size_t pair_capacity;

    /* Under a power cap. */
    ew_power_ledger ledger;
    uint32_t *servers; /* the room of an entry */
    size_t servers_capacity;
};

/* As ew_scheduler_new, but the options are unchecked and may be offline. NULL without memory. */
ew_scheduler *ew_scheduler_make(const ew_cluster *cluster, const ew_timetable_options *options);
void ew_scheduler_advance(ew_scheduler *scheduler, double now);
/* As ew_scheduler_place, for a checked task and without moving the time. `curve` may be NULL. */
ew_status ew_scheduler_book(ew_scheduler *scheduler, const ew_cluster_task *task,
                            const ew_energy_curve *curve, ew_placement *placement, ew_error *error);

/* The earliest start on a server that is off. Offline, it can wake before the task arrives. */
static inline double ew_scheduler_woken(const ew_scheduler *scheduler, const ew_server_pool *pool,
                                        const ew_cluster_task *task) {
    return scheduler->options.online ? task->arrival_s + pool->kind.wake_s
                                     : ew_greater(task->arrival_s, pool->kind.wake_s);
}

/* The policies return false where they find no place in time. */
bool ew_choose_by_fit(ew_scheduler *scheduler, const ew_cluster_task *task, ew_booking *booking);
bool ew_choose_by_margin(ew_scheduler *scheduler, const ew_cluster_task *task,
                         const ew_energy_curve *curve, ew_booking *booking);
/* Their last resort: the place where the task can end soonest, even if that is late. */
void ew_choose_soonest(ew_scheduler *scheduler, const ew_cluster_task *task, ew_booking *booking);

/* Starts the booking with the pairs that are free by `latest`, as many as the task needs. */
void ew_gather_pairs(const ew_cluster_task *task, ew_server_pool *pool, ew_cluster_policy policy,
                     double latest, ew_booking *booking);
/* When the pool first has enough pairs; infinite if never. */
double ew_soonest_start(const ew_scheduler *scheduler, const ew_cluster_task *task,
                        const ew_server_pool *pool);

/* Moves a booking that would break the power cap. */
ew_status ew_keep_cap(ew_scheduler *scheduler, const ew_cluster_task *task, ew_booking *booking,
                      ew_error *error);
/* Enters it in the ledger, before the pool knows of it. False without memory. */
bool ew_book_power(ew_scheduler *scheduler, const ew_cluster_task *task, const ew_booking *booking);

#endif
