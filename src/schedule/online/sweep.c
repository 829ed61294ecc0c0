#include "schedule/online/sweep.h"

#include <math.h>

#include "schedule/model/ranks.h"
#include "schedule/online/scheduler.h"

bool ew_tasks_arrive_together(const ew_cluster_problem *problem) {
    for (size_t i = 1; i < problem->count; i++)
        if (problem->tasks[i].arrival_s != problem->tasks[0].arrival_s)
            return false;
    return true;
}

/* Of the tasks that arrive together, the lowest goes first. */
static double urgency(const ew_cluster *cluster, const ew_sweep *sweep,
                      const ew_cluster_task *task) {
    ew_cluster_policy policy = sweep->options.policy;
    /* Under a cap a task may have to wait, so what counts is how long it can. */
    if (policy == EW_CLUSTER_MARGINAL && !sweep->options.online && cluster->power_cap_w > 0)
        return task->deadline_s -
               ew_clocking_best(cluster, task, INFINITY, sweep->time_price).point.seconds /
                   cluster->kinds->speed;
    if (policy != EW_CLUSTER_EDL && policy != EW_CLUSTER_LPT_FIRST_FIT)
        return task->deadline_s;
    double budget = ew_clocking_budget(task, cluster->kinds, task->arrival_s);
    if (policy == EW_CLUSTER_LPT_FIRST_FIT)
        return -ew_clocking_best(cluster, task, budget, sweep->time_price).point.seconds;
    bool deadline_prior =
        ew_clocking_best(cluster, task, INFINITY, sweep->time_price).point.seconds > budget;
    return deadline_prior ? -1 / (1 + task->deadline_s) : task->deadline_s;
}

static ew_status book_all(const ew_cluster_problem *problem, const ew_sweep *sweep,
                          ew_scheduler *scheduler, ew_ranks order, ew_timetable *timetable,
                          ew_error *error) {
    const ew_cluster_task *tasks = problem->tasks;
    EW_RANK_BY(order, i, urgency(problem->cluster, sweep, &tasks[i]));
    if (!sweep->loose_pairs)
        EW_RANK_BY(order, i, tasks[i].arrival_s);
    scheduler->options.allow_late = true;
    scheduler->time_price = sweep->time_price;
    for (size_t rank = 0; rank < order.count; rank++) {
        uint32_t index = order.items[rank].index;
        if (!sweep->loose_pairs)
            ew_scheduler_advance(scheduler, tasks[index].arrival_s);
        EW_TRY(ew_scheduler_book(scheduler, &tasks[index],
                                 sweep->curves ? &sweep->curves[index] : NULL,
                                 &timetable->placements[index], error));
    }
    timetable->server_kinds = scheduler->server_kinds;
    timetable->server_count = scheduler->server_count;
    scheduler->server_kinds = NULL;
    return EW_OK;
}

/* Each of the timetable's servers is one loose pair. The server that is not full gets those that
 * finish first. */
static void group_pairs(const ew_cluster_problem *problem, ew_timetable *timetable, ew_ranks pairs,
                        double *ends, ew_berth *homes) {
    for (size_t i = 0; i < problem->count; i++) {
        const ew_placement *at = &timetable->placements[i];
        for (const ew_berth *berth = at->berths; berth < at->berths + problem->tasks[i].pairs;
             berth++)
            ends[berth->server] = ew_greater(ends[berth->server], at->end_s);
    }
    EW_RANK_BY(pairs, pair, -ends[pair]);
    EW_RANK_BY(pairs, pair, timetable->server_kinds[pair]);
    for (size_t rank = 0; rank < pairs.count; rank++)
        pairs.items[rank].key = timetable->server_kinds[pairs.items[rank].index];
    timetable->server_count = 0;
    uint32_t filled = 0;
    for (size_t rank = 0; rank < pairs.count; rank++) {
        uint32_t kind = (uint32_t)pairs.items[rank].key;
        if (rank == 0 || kind != pairs.items[rank - 1].key ||
            filled == problem->cluster->kinds[kind].pairs) {
            timetable->server_kinds[timetable->server_count++] = kind;
            filled = 0;
        }
        homes[pairs.items[rank].index] =
            (ew_berth){(uint32_t)timetable->server_count - 1, filled++};
    }
    for (size_t i = 0; i < problem->count; i++)
        for (uint32_t pair = 0; pair < problem->tasks[i].pairs; pair++) {
            ew_berth *berth = &timetable->placements[i].berths[pair];
            *berth = homes[berth->server];
        }
}

static ew_status form_servers(const ew_cluster_problem *problem, ew_timetable *timetable,
                              ew_error *error) {
    ew_ranks pairs;
    double *ends = calloc(timetable->server_count + 1, sizeof *ends);
    ew_berth *homes = calloc(timetable->server_count + 1, sizeof *homes);
    bool ready = ew_ranks_start(&pairs, timetable->server_count) && ends && homes;
    if (ready)
        group_pairs(problem, timetable, pairs, ends, homes);
    free(pairs.items);
    free(ends);
    free(homes);
    return ready ? EW_OK : EW_FAIL_MEMORY(error);
}

ew_status ew_sweep_run(const ew_cluster_problem *problem, const ew_sweep *sweep,
                       ew_timetable *timetable, ew_error *error) {
    ew_cluster cluster = *problem->cluster;
    ew_server_kind loose[EW_MOST_SERVER_KINDS];
    if (sweep->loose_pairs) {
        for (size_t i = 0; i < cluster.kind_count; i++) {
            loose[i] = cluster.kinds[i];
            loose[i].count =
                (uint32_t)ew_lesser((double)loose[i].count * loose[i].pairs, INT32_MAX);
            loose[i].wake_joules /= loose[i].pairs;
            loose[i].pairs = 1;
        }
        cluster.kinds = loose;
    }
    ew_ranks order = {0};
    ew_scheduler *scheduler = ew_scheduler_make(&cluster, &sweep->options);
    ew_status status = ew_timetable_allocate(timetable, problem) && scheduler &&
                               ew_ranks_start(&order, problem->count)
                           ? book_all(problem, sweep, scheduler, order, timetable, error)
                           : EW_FAIL_MEMORY(error);
    free(order.items);
    ew_scheduler_free(scheduler);
    return status == EW_OK && sweep->loose_pairs ? form_servers(problem, timetable, error) : status;
}

ew_status ew_sweep_judge(const ew_cluster_problem *problem, const ew_timetable *timetable,
                         ew_audit *audit, bool *keeps_cap, ew_error *error) {
    ew_cluster uncapped = *problem->cluster;
    uncapped.power_cap_w = 0;
    ew_status status = ew_timetable_audit(&uncapped, problem->tasks, problem->count, false,
                                          timetable, audit, error);
    free(audit->periods);
    audit->periods = NULL;
    *keeps_cap = ew_keeps_cap(audit->peak_watts, problem->cluster->power_cap_w);
    return status;
}
