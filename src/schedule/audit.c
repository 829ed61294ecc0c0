/* The checker. It states the rules a second time, and calls none of the policies' code. */
#include <math.h>

#include "base/array.h"
#include "schedule/model/peak.h"
#include "schedule/model/problem.h"
#include "schedule/model/ranks.h"

static const double TOLERANCE = 1e-9;

typedef struct server_log {
    size_t first_pair;
    double busy_until;   /* negative before its first task */
    double busy_seconds; /* of all pairs together */
    size_t period;
    double known; /* when the earliest of its later tasks arrived */
} server_log;

typedef struct auditor {
    ew_cluster_problem problem;
    const ew_timetable *timetable;
    bool online;
    ew_audit *audit;
    server_log *servers;
    double *pair_ends;
    double *known; /* for each berth, in the order of the sweep */
    size_t berths, period_capacity;
    ew_ranks order;
} auditor;

static ew_status fault(const ew_cluster_task *task, const char *cause, ew_error *error) {
    return EW_FAIL(error, EW_BAD_INPUT, "the timetable is invalid: task '%.60s' %s",
                   ew_cluster_task_name(task), cause);
}

static bool within(double value, double least, double most) {
    return value >= least - TOLERANCE && value <= most + TOLERANCE;
}

static const ew_server_kind *kind_of(const auditor *own, uint32_t server) {
    return &own->problem.cluster->kinds[own->timetable->server_kinds[server]];
}

/* False if the setting is not allowed. */
static bool evaluate(const ew_cluster *cluster, const ew_cluster_task *task, const ew_placement *at,
                     double *seconds, double *watts) {
    if (task->points) {
        if (at->item >= task->points->count)
            return false;
        *seconds = task->points->items[at->item].seconds * task->runs;
        *watts = ew_item_watts(task, at->item);
        return !cluster->default_clocks || at->item == task->points->usual;
    }
    const ew_mei_task *mei = &task->mei;
    ew_mei_interval allowed =
        cluster->default_clocks ? (ew_mei_interval){1, 1, 1, 1} : cluster->interval;
    *seconds = mei->d_s * (mei->delta / at->core + (1 - mei->delta) / at->mem) + mei->t0_s;
    *watts = mei->p0_w + mei->gamma_w * at->mem + mei->c_w * at->voltage * at->voltage * at->core;
    double stable = 0.5 + sqrt((at->voltage - 0.5) / 2);
    return within(at->voltage, allowed.least_voltage, allowed.most_voltage) &&
           within(at->mem, allowed.least_mem, allowed.most_mem) && within(at->core, stable, stable);
}

static ew_status check_task(auditor *own, const ew_cluster_task *task, const ew_placement *at,
                            ew_error *error) {
    for (const ew_berth *berth = at->berths; berth < at->berths + task->pairs; berth++) {
        if (berth->server >= own->timetable->server_count ||
            berth->pair >= kind_of(own, berth->server)->pairs)
            return fault(task, "is on a pair that does not exist", error);
        if (kind_of(own, berth->server) != kind_of(own, at->berths->server))
            return fault(task, "is on servers of two kinds", error);
    }
    const ew_server_kind *kind = kind_of(own, at->berths->server);
    double seconds, watts;
    if (!evaluate(own->problem.cluster, task, at, &seconds, &watts))
        return fault(task, "has a setting that is not allowed", error);
    seconds /= kind->speed;
    watts *= kind->power;
    if (!(at->start_s >= task->arrival_s))
        return fault(task, "starts before it arrives", error);
    if (!isfinite(at->end_s) || at->end_s < at->start_s ||
        fabs(at->end_s - at->start_s - seconds) > TOLERANCE * seconds + 1e-13 * at->end_s)
        return fault(task, "has not the duration of its setting", error);
    if (!(fabs(at->watts - watts) <= TOLERANCE * watts))
        return fault(task, "has not the power of its setting", error);
    own->audit->running_joules += task->pairs * watts * seconds;
    own->audit->late_count += at->end_s > task->deadline_s;
    own->audit->late_s += ew_greater(0, at->end_s - task->deadline_s);
    own->berths += task->pairs;
    return EW_OK;
}

static ew_status list_servers(auditor *own, ew_error *error) {
    const ew_cluster *cluster = own->problem.cluster;
    size_t counts[EW_MOST_SERVER_KINDS] = {0}, pairs = 0;
    own->servers = calloc(own->timetable->server_count + 1, sizeof *own->servers);
    if (!own->servers)
        return EW_FAIL_MEMORY(error);
    for (size_t server = 0; server < own->timetable->server_count; server++) {
        uint32_t kind = own->timetable->server_kinds[server];
        if (kind >= cluster->kind_count ||
            (cluster->kinds[kind].count && ++counts[kind] > cluster->kinds[kind].count))
            return EW_FAIL(error, EW_BAD_INPUT,
                           "the timetable is invalid: the cluster has no server %zu", server);
        own->servers[server] =
            (server_log){.first_pair = pairs, .busy_until = -1, .known = INFINITY};
        pairs += cluster->kinds[kind].pairs;
    }
    own->pair_ends = calloc(pairs + 1, sizeof *own->pair_ends);
    return own->pair_ends ? EW_OK : EW_FAIL_MEMORY(error);
}

/* Online, nothing but a task that has arrived can wake a server or keep it from sleep. */
static void find_reasons_to_wake(auditor *own) {
    size_t next = own->berths;
    for (size_t rank = own->order.count; rank-- > 0;) {
        uint32_t index = own->order.items[rank].index;
        const ew_cluster_task *task = &own->problem.tasks[index];
        for (uint32_t i = task->pairs; i-- > 0;) {
            server_log *server = &own->servers[own->timetable->placements[index].berths[i].server];
            server->known = ew_lesser(server->known, own->online ? task->arrival_s : 0);
            own->known[--next] = server->known;
        }
    }
}

static bool add_period(auditor *own, uint32_t server, double start) {
    ew_audit *audit = own->audit;
    if (!EW_RESERVE(audit->periods, own->period_capacity, audit->period_count + 1))
        return false;
    own->servers[server].period = audit->period_count;
    audit->periods[audit->period_count++] = (ew_awake_period){server, start, start};
    return true;
}

static ew_status occupy(auditor *own, uint32_t index, ew_berth berth, double known,
                        ew_error *error) {
    const ew_placement *at = &own->timetable->placements[index];
    const ew_server_kind *kind = kind_of(own, berth.server);
    server_log *server = &own->servers[berth.server];
    double sleep_after = own->problem.cluster->sleep_after_s;
    double *pair_end = &own->pair_ends[server->first_pair + berth.pair];
    if (at->start_s < *pair_end)
        return fault(&own->problem.tasks[index], "overlaps another on its pair", error);
    bool first = server->busy_until < 0;
    if ((first || known > server->busy_until + sleep_after) && at->start_s < known + kind->wake_s)
        return fault(&own->problem.tasks[index], "starts before its server can be awake", error);
    if ((first || at->start_s - server->busy_until > sleep_after + kind->wake_s) &&
        !add_period(own, berth.server, at->start_s))
        return EW_FAIL_MEMORY(error);
    *pair_end = at->end_s;
    server->busy_seconds += at->end_s - at->start_s;
    server->busy_until = ew_greater(server->busy_until, at->end_s);
    own->audit->periods[server->period].off_s = server->busy_until + sleep_after;
    return EW_OK;
}

static int compare_periods(const void *left, const void *right) {
    const ew_awake_period *first = left, *second = right;
    if (first->server != second->server)
        return first->server < second->server ? -1 : 1;
    return (first->on_s > second->on_s) - (first->on_s < second->on_s);
}

static void add_up(auditor *own) {
    ew_audit *audit = own->audit;
    if (audit->period_count > 0)
        qsort(audit->periods, audit->period_count, sizeof *audit->periods, compare_periods);
    for (size_t i = 0; i < audit->period_count;) {
        uint32_t server = audit->periods[i].server;
        const ew_server_kind *kind = kind_of(own, server);
        double on_seconds = 0;
        for (; i < audit->period_count && audit->periods[i].server == server; i++) {
            on_seconds += audit->periods[i].off_s - audit->periods[i].on_s;
            audit->waking_joules += kind->wake_joules;
        }
        audit->idle_joules +=
            kind->idle_watts *
            ew_greater(0, kind->pairs * on_seconds - own->servers[server].busy_seconds);
    }
    audit->joules = audit->running_joules + audit->idle_joules + audit->waking_joules;
}

static ew_status check_cap(auditor *own, ew_error *error) {
    ew_audit *audit = own->audit;
    ew_power_changes changes = {0};
    for (size_t i = 0; i < audit->period_count; i++) {
        const ew_server_kind *kind = kind_of(own, audit->periods[i].server);
        ew_power_changes_add(&changes, audit->periods[i].on_s, audit->periods[i].off_s,
                             kind->pairs * kind->idle_watts);
    }
    for (size_t i = 0; i < own->problem.count; i++) {
        const ew_placement *at = &own->timetable->placements[i];
        ew_power_changes_add(&changes, at->start_s, at->end_s,
                             own->problem.tasks[i].pairs *
                                 (at->watts - kind_of(own, at->berths->server)->idle_watts));
    }
    audit->peak_watts = ew_power_changes_peak(&changes);
    free(changes.items);
    if (changes.out_of_memory)
        return EW_FAIL_MEMORY(error);
    if (!ew_keeps_cap(audit->peak_watts, own->problem.cluster->power_cap_w))
        return EW_FAIL(error, EW_BAD_INPUT,
                       "the timetable is invalid: it draws %.9g W, which is over the cap",
                       audit->peak_watts);
    return EW_OK;
}

static ew_status run_audit(auditor *own, ew_error *error) {
    const ew_cluster_task *tasks = own->problem.tasks;
    const ew_placement *placements = own->timetable->placements;
    EW_TRY(ew_cluster_check_problem(&own->problem, error));
    EW_TRY(list_servers(own, error));
    for (size_t i = 0; i < own->problem.count; i++)
        EW_TRY(check_task(own, &tasks[i], &placements[i], error));
    own->known = calloc(own->berths + 1, sizeof *own->known);
    if (!own->known || !ew_ranks_start(&own->order, own->problem.count))
        return EW_FAIL_MEMORY(error);
    EW_RANK_BY(own->order, i, placements[i].end_s);
    EW_RANK_BY(own->order, i, placements[i].start_s);
    find_reasons_to_wake(own);
    const double *known = own->known;
    for (size_t rank = 0; rank < own->order.count; rank++) {
        uint32_t index = own->order.items[rank].index;
        for (uint32_t i = 0; i < tasks[index].pairs; i++)
            EW_TRY(occupy(own, index, placements[index].berths[i], *known++, error));
    }
    add_up(own);
    free(own->order.items);
    own->order.items = NULL;
    return check_cap(own, error);
}

ew_status ew_timetable_audit(const ew_cluster *cluster, const ew_cluster_task *tasks, size_t count,
                             bool online, const ew_timetable *timetable, ew_audit *audit,
                             ew_error *error) {
    *audit = (ew_audit){0};
    auditor own = {{cluster, tasks, count}, timetable, online, .audit = audit};
    ew_status status = run_audit(&own, error);
    free(own.servers);
    free(own.pair_ends);
    free(own.known);
    free(own.order.items);
    return status;
}

void ew_audit_free(ew_audit *audit) {
    free(audit->periods);
    *audit = (ew_audit){0};
}
