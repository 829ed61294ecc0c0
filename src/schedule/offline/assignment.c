#include "schedule/offline/assignment.h"

#include <math.h>

#include "schedule/model/ranks.h"
#include "schedule/online/time_tree.h"

/* Worse than any real energy, so that every move that mends a late shift is taken. */
static const double LATE_JOULES = 1e40;
enum { SPARE_SHIFTS = 3 };

static uint32_t find_period(const ew_audit *audit, uint32_t server, double start) {
    size_t low = 0, high = audit->period_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        const ew_awake_period *period = &audit->periods[middle];
        bool after = period->server > server || (period->server == server && period->on_s > start);
        *(after ? &high : &low) = middle;
    }
    return (uint32_t)low;
}

static ew_shift empty_shift(const ew_cluster *cluster, uint32_t kind) {
    return (ew_shift){.kind = kind, .earliest = cluster->kinds[kind].wake_s, .latest = INFINITY};
}

static void add_shifts(ew_assignment *assignment, const ew_audit *audit) {
    const ew_cluster *cluster = assignment->problem->cluster;
    size_t used[EW_MOST_SERVER_KINDS] = {0};
    for (size_t i = 0; i < audit->period_count; i++) {
        const ew_awake_period *period = &audit->periods[i];
        ew_shift *shift = &assignment->shifts[assignment->count++];
        *shift = empty_shift(cluster, assignment->first->server_kinds[period->server]);
        shift->begin = period->on_s;
        shift->joules = ew_shift_overhead(cluster, shift,
                                          period->off_s - cluster->sleep_after_s - period->on_s);
        if (i == 0 || period[-1].server != period->server)
            used[shift->kind]++;
        else if (cluster->kinds[shift->kind].count > 0)
            shift[-1].latest = shift->earliest =
                (period[-1].off_s - cluster->sleep_after_s + period->on_s) / 2;
    }
    for (uint32_t kind = 0; kind < cluster->kind_count; kind++) {
        uint32_t limit = cluster->kinds[kind].count;
        for (size_t i = 0; i < SPARE_SHIFTS && (limit == 0 || used[kind] + i < limit); i++)
            assignment->shifts[assignment->count++] = empty_shift(cluster, kind);
    }
}

static void find_shifts(ew_assignment *assignment, const ew_audit *audit) {
    for (size_t index = 0; index < assignment->problem->count; index++) {
        const ew_cluster_task *task = &assignment->problem->tasks[index];
        const ew_placement *at = &assignment->first->placements[index];
        uint32_t *shift_of = ew_assignment_shift_of(assignment, index);
        for (uint32_t i = 0; i < task->pairs; i++) {
            shift_of[i] = find_period(audit, at->berths[i].server, at->start_s);
            ew_shift *shift = &assignment->shifts[shift_of[i]];
            double idle = assignment->problem->cluster->kinds[shift->kind].idle_watts;
            shift->joules += (at->watts - idle) * (at->end_s - at->start_s) +
                             (at->end_s > task->deadline_s ? LATE_JOULES : 0);
            shift->end = ew_greater(shift->end, at->end_s);
            shift->fixed |= task->pairs > 1;
            shift->count++;
        }
    }
}

static bool list_entries(ew_assignment *assignment, ew_ranks order) {
    const ew_placement *placements = assignment->first->placements;
    EW_RANK_BY(order, i, placements[i].start_s);
    EW_RANK_BY(order, i, placements[i].berths->pair);
    EW_RANK_BY(order, i, *ew_assignment_shift_of(assignment, i));
    for (size_t rank = 0, listed = 0; rank < order.count; rank++) {
        uint32_t task = order.items[rank].index, pair = placements[task].berths->pair;
        ew_shift *shift = &assignment->shifts[*ew_assignment_shift_of(assignment, task)];
        if (shift->fixed)
            continue;
        if (!shift->entries) {
            shift->entries = calloc(shift->count + 1, sizeof *shift->entries);
            listed = 0;
        }
        if (!shift->entries)
            return false;
        shift->fixed =
            listed >= EW_LONGEST_QUEUE && shift->entries[listed - EW_LONGEST_QUEUE].pair == pair;
        shift->entries[listed++] = (ew_shift_entry){task, pair, placements[task].start_s, 0};
    }
    return true;
}

static ew_status take_apart(ew_assignment *assignment, const ew_audit *audit, ew_error *error) {
    const ew_cluster_problem *problem = assignment->problem;
    size_t berths = 0;
    for (size_t i = 0; i < problem->count; i++)
        berths += problem->tasks[i].pairs;
    assignment->shift_of = calloc(berths + 1, sizeof *assignment->shift_of);
    assignment->shifts = calloc(audit->period_count + SPARE_SHIFTS * problem->cluster->kind_count,
                                sizeof *assignment->shifts);
    ew_ranks order;
    if (!assignment->shift_of || !assignment->shifts || !ew_ranks_start(&order, problem->count))
        return EW_FAIL_MEMORY(error);
    add_shifts(assignment, audit);
    find_shifts(assignment, audit);
    bool listed = list_entries(assignment, order);
    free(order.items);
    return listed ? EW_OK : EW_FAIL_MEMORY(error);
}

ew_status ew_assignment_make(ew_assignment *assignment, const ew_cluster_problem *problem,
                             const ew_timetable *first, ew_error *error) {
    *assignment = (ew_assignment){.problem = problem, .first = first};
    ew_audit audit;
    /* Retiming may bring a timetable under the cap, which is checked afterwards. */
    ew_cluster uncapped = *problem->cluster;
    uncapped.power_cap_w = 0;
    ew_status status =
        ew_timetable_audit(&uncapped, problem->tasks, problem->count, false, first, &audit, error);
    if (status == EW_OK)
        status = take_apart(assignment, &audit, error);
    ew_audit_free(&audit);
    return status;
}

void ew_assignment_free(ew_assignment *assignment) {
    for (size_t i = 0; i < assignment->count; i++)
        free(assignment->shifts[i].entries);
    free(assignment->shifts);
    free(assignment->shift_of);
}

static void copy_first(const ew_assignment *assignment, ew_timetable *timetable) {
    for (size_t index = 0; index < assignment->problem->count; index++) {
        ew_placement *placement = &timetable->placements[index];
        ew_berth *berths = placement->berths;
        *placement = assignment->first->placements[index];
        for (uint32_t i = 0; i < assignment->problem->tasks[index].pairs; i++)
            berths[i] = placement->berths[i];
        placement->berths = berths;
    }
}

/* Turns the curves' durations into real settings. Returns the shift's end. */
static double write_shift(const ew_assignment *assignment, const ew_shift *shift,
                          ew_timetable *timetable) {
    const ew_cluster *cluster = assignment->problem->cluster;
    if (shift->fixed || shift->entries[0].seconds == 0)
        return shift->end;
    double end = 0, previous = 0;
    for (const ew_shift_entry *entry = shift->entries; entry < shift->entries + shift->count;
         entry++) {
        const ew_cluster_task *task = &assignment->problem->tasks[entry->task];
        ew_placement *placement = &timetable->placements[entry->task];
        ew_clocking clocking = ew_clocking_lasting(cluster, task, entry->seconds);
        bool follows = entry > shift->entries && entry[-1].pair == entry->pair;
        ew_clocking_place(
            &clocking, &cluster->kinds[shift->kind],
            ew_greater(ew_greater(task->arrival_s, shift->begin), follows ? previous : 0),
            ew_lesser(task->deadline_s, shift->latest), placement);
        placement->berths->pair = entry->pair;
        previous = placement->end_s;
        end = ew_greater(end, previous);
    }
    return end;
}

/* In order of their begins, shifts take the server of their kind that has been off longest. */
static void assign_servers(const ew_assignment *assignment, ew_ranks order, ew_time_tree ends,
                           uint32_t *server_of, ew_timetable *timetable) {
    const ew_cluster *cluster = assignment->problem->cluster;
    EW_RANK_BY(order, i, assignment->shifts[i].begin);
    EW_RANK_BY(order, i, assignment->shifts[i].kind);
    for (size_t rank = 0, first = 0; rank < order.count; rank++) {
        const ew_shift *shift = &assignment->shifts[order.items[rank].index];
        const ew_server_kind *kind = &cluster->kinds[shift->kind];
        if (shift->count == 0)
            continue;
        if (timetable->server_count > 0 &&
            timetable->server_kinds[timetable->server_count - 1] != shift->kind) {
            first = timetable->server_count;
            ends.root = EW_NO_ITEM;
        }
        uint32_t server = ew_time_tree_next(&ends, EW_NO_ITEM);
        if (server != EW_NO_ITEM && (shift->begin - ew_time_tree_time(&ends, server) >
                                         cluster->sleep_after_s + kind->wake_s ||
                                     timetable->server_count - first == kind->count))
            ew_time_tree_remove(&ends, server);
        else
            server = (uint32_t)timetable->server_count++;
        timetable->server_kinds[server] = shift->kind;
        server_of[order.items[rank].index] = server;
        ew_time_tree_add(&ends, server, write_shift(assignment, shift, timetable));
    }
}

ew_status ew_assignment_write(const ew_assignment *assignment, ew_timetable *timetable,
                              ew_error *error) {
    const ew_cluster_problem *problem = assignment->problem;
    ew_ranks order = {0};
    ew_time_tree ends = {.root = EW_NO_ITEM};
    uint32_t *server_of = calloc(assignment->count + 1, sizeof *server_of);
    bool ready = ew_timetable_allocate(timetable, problem);
    timetable->server_kinds = calloc(assignment->count + 1, sizeof *timetable->server_kinds);
    ready = ready && server_of && timetable->server_kinds &&
            ew_ranks_start(&order, assignment->count) &&
            ew_time_tree_resize(&ends, assignment->count);
    if (ready) {
        copy_first(assignment, timetable);
        assign_servers(assignment, order, ends, server_of, timetable);
        for (size_t index = 0; index < problem->count; index++)
            for (uint32_t i = 0; i < problem->tasks[index].pairs; i++)
                timetable->placements[index].berths[i].server =
                    server_of[ew_assignment_shift_of(assignment, index)[i]];
    }
    free(order.items);
    free(ends.nodes);
    free(server_of);
    return ready ? EW_OK : EW_FAIL_MEMORY(error);
}
