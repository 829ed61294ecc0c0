/* The energy of runs that have happened. A real server may hold more jobs than it has pairs. */
#include <math.h>

#include "base/array.h"
#include "schedule/model/peak.h"
#include "schedule/model/problem.h"
#include "schedule/model/ranks.h"

typedef struct reckoning {
    const ew_cluster *cluster;
    ew_audit *audit;
    size_t period_capacity;
    ew_power_changes power, busy; /* the latter counts the pairs of one server in one period */
} reckoning;

static bool close_period(reckoning *own, ew_awake_period period, const ew_server_kind *kind) {
    ew_audit *audit = own->audit;
    double busy = 0, time = period.on_s;
    ew_power_changes_add(&own->busy, period.on_s, period.off_s, 0);
    ew_power_changes_sort(&own->busy);
    for (size_t i = 0; i < own->busy.count; i++) {
        const ew_power_change *change = &own->busy.items[i];
        double idle = kind->idle_watts * ew_greater(0, kind->pairs - busy);
        audit->idle_joules += idle * (change->time - time);
        if (idle > 0 && change->time > time)
            ew_power_changes_add(&own->power, time, change->time, idle);
        busy += change->watts, time = change->time;
    }
    own->busy.count = 0;
    audit->waking_joules += kind->wake_joules;
    if (!EW_RESERVE(audit->periods, own->period_capacity, audit->period_count + 1))
        return false;
    audit->periods[audit->period_count++] = period;
    return true;
}

static bool add_up(reckoning *own, const ew_past_run *runs, ew_ranks order) {
    double sleep_after = own->cluster->sleep_after_s;
    EW_RANK_BY(order, i, runs[i].start_s);
    EW_RANK_BY(order, i, runs[i].server);
    for (size_t rank = 0; rank < order.count;) {
        const ew_past_run *first = &runs[order.items[rank].index];
        const ew_server_kind *kind = &own->cluster->kinds[first->kind];
        double busy_until = first->start_s;
        for (; rank < order.count; rank++) {
            const ew_past_run *run = &runs[order.items[rank].index];
            if (run->server != first->server ||
                run->start_s - busy_until > sleep_after + kind->wake_s)
                break;
            own->audit->shares_servers |= run->start_s < busy_until;
            own->audit->running_joules += run->pairs * run->watts * (run->end_s - run->start_s);
            ew_power_changes_add(&own->power, run->start_s, run->end_s, run->pairs * run->watts);
            ew_power_changes_add(&own->busy, run->start_s, run->end_s, run->pairs);
            busy_until = ew_greater(busy_until, run->end_s);
        }
        if (!close_period(
                own, (ew_awake_period){first->server, first->start_s, busy_until + sleep_after},
                kind))
            return false;
    }
    own->audit->peak_watts = ew_power_changes_peak(&own->power);
    return !own->power.out_of_memory && !own->busy.out_of_memory;
}

static ew_status audit_servers(const ew_cluster *cluster, const ew_past_run *runs, size_t count,
                               ew_audit *audit, ew_error *error) {
    reckoning own = {.cluster = cluster, .audit = audit};
    ew_ranks order;
    bool done = ew_ranks_start(&order, count) && add_up(&own, runs, order);
    audit->joules = audit->running_joules + audit->idle_joules + audit->waking_joules;
    free(order.items);
    free(own.power.items);
    free(own.busy.items);
    return done ? EW_OK : EW_FAIL_MEMORY(error);
}

/* Tasks with no time to spare start when they arrive, on a cluster that always has room. */
static ew_status pack(const ew_cluster *cluster, const ew_past_run *runs, size_t count,
                      ew_audit *audit, ew_error *error) {
    ew_server_kind kind = *cluster->kinds;
    kind.count = 0, kind.wake_s = 0, kind.speed = kind.power = 1;
    const ew_cluster boundless = {&kind, 1, cluster->sleep_after_s, cluster->interval,
                                  .default_clocks = true};
    const ew_timetable_options first_fit = {EW_CLUSTER_LPT_FIRST_FIT, true, 1, .allow_late = true};
    ew_cluster_task *tasks = calloc(count + 1, sizeof *tasks);
    if (!tasks)
        return EW_FAIL_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        tasks[i] = (ew_cluster_task){
            .arrival_s = runs[i].start_s,
            .deadline_s = runs[i].end_s,
            .pairs = (uint32_t)ceil(runs[i].pairs),
            .mei = {.p0_w = runs[i].watts, .t0_s = runs[i].end_s - runs[i].start_s}};
    ew_timetable timetable;
    ew_status status = ew_timetable_make(&boundless, tasks, count, &first_fit, &timetable, error);
    if (status == EW_OK)
        status = ew_timetable_audit(&boundless, tasks, count, true, &timetable, audit, error);
    ew_timetable_free(&timetable);
    free(tasks);
    return status;
}

ew_status ew_history_audit(const ew_cluster *cluster, const ew_past_run *runs, size_t count,
                           bool on_servers, ew_audit *audit, ew_error *error) {
    *audit = (ew_audit){0};
    EW_TRY(ew_cluster_check(cluster, error));
    for (const ew_past_run *run = runs; run < runs + count; run++)
        if (!(run->start_s >= 0 && run->start_s < run->end_s && run->end_s <= EW_LATEST_SECONDS &&
              run->pairs > 0 && run->pairs <= EW_MOST_PAIRS_A_TASK && run->watts >= 0 &&
              run->kind < cluster->kind_count))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "recorded run %zu has a time, pairs, a power or a kind out of range",
                           (size_t)(run - runs) + 1);
    return (on_servers ? audit_servers : pack)(cluster, runs, count, audit, error);
}
