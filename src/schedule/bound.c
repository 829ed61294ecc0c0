/* A lower bound on the energy of any timetable that is on time.
 *
 * Tasks fall into spells, between which every server must sleep, so spells' bounds add up. Within
 * one, each pair of a server that is ever on costs at least c: its share of waking and its idling
 * before sleep. Any window of length W holds some seconds of a task wherever that starts, and the
 * pairs number at least those seconds over W. So each task costs at least the minimum, over its
 * settings, of its own energy plus c / W for each second that it cannot keep out of the window. */
#include <math.h>

#include "schedule/model/clocking.h"
#include "schedule/model/ranks.h"

enum { WINDOW_STARTS = 6, WINDOW_LENGTHS = 24 };

typedef struct window {
    double start, length;
} window;

typedef struct spell {
    const ew_cluster_problem *problem;
    const ew_sort_item *members; /* by rising arrival */
    size_t count;
    double end;
    const double *seconds; /* each task's best duration, by which the window is chosen */
} spell;

/* The most that a task can run before or after the window. */
static double room_outside(const ew_cluster_task *task, window at) {
    return ew_greater(
        0, ew_greater(at.start - task->arrival_s, task->deadline_s - at.start - at.length));
}

static double pairs_needed(const spell *own, window at) {
    double seconds = 0;
    for (size_t i = 0; i < own->count; i++) {
        uint32_t index = own->members[i].index;
        const ew_cluster_task *task = &own->problem->tasks[index];
        double inside = ew_greater(0, own->seconds[index] - room_outside(task, at));
        seconds += task->pairs * ew_lesser(inside, at.length);
    }
    return seconds / at.length;
}

/* Any window gives a true bound; the busiest gives a good one. */
static window busiest_window(const spell *own) {
    window best = {0, 1};
    double most = 0, previous = -1;
    for (size_t step = 0; step < WINDOW_STARTS; step++) {
        const ew_sort_item *first = &own->members[step * own->count / WINDOW_STARTS];
        window at = {own->problem->tasks[first->index].arrival_s, 0};
        at.length = own->end - at.start;
        for (int i = 0; i < WINDOW_LENGTHS && at.start > previous && at.length > 0; i++) {
            double pairs = pairs_needed(own, at);
            if (pairs > most) {
                most = pairs;
                best = at;
            }
            at.length *= 0.75;
        }
        previous = at.start;
    }
    return best;
}

static double least_cost(const ew_cluster *cluster, const ew_cluster_task *task,
                         const ew_server_kind *kind, double price) {
    double budget = ew_clocking_budget(task, kind, task->arrival_s);
    ew_clocking best = ew_clocking_best(cluster, task, budget, price / kind->power);
    return (kind->power * best.point.watts + price) * best.point.seconds / kind->speed;
}

/* Adds the task's least energy to *alone, and that with its part of the pairs to *with_pairs. */
static void add_task(const ew_cluster *cluster, const ew_cluster_task *task, window at,
                     double pair_joules, double *alone, double *with_pairs) {
    double price = pair_joules / at.length, own = INFINITY, priced = INFINITY;
    for (size_t i = 0; i < cluster->kind_count; i++) {
        own = ew_lesser(own, least_cost(cluster, task, &cluster->kinds[i], 0));
        priced = ew_lesser(priced, least_cost(cluster, task, &cluster->kinds[i], price));
    }
    priced = ew_greater(own, priced - price * room_outside(task, at));
    *alone += task->pairs * own;
    *with_pairs += task->pairs * ew_lesser(priced, own + pair_joules);
}

static double bound_spell(const spell *own) {
    const ew_cluster *cluster = own->problem->cluster;
    double server_joules = INFINITY, pair_joules = INFINITY;
    for (size_t i = 0; i < cluster->kind_count; i++) {
        const ew_server_kind *kind = &cluster->kinds[i];
        double joules = kind->wake_joules + kind->pairs * kind->idle_watts * cluster->sleep_after_s;
        server_joules = ew_lesser(server_joules, joules);
        pair_joules = ew_lesser(pair_joules, joules / kind->pairs);
    }
    window at = busiest_window(own);
    double alone = server_joules, with_pairs = 0;
    for (size_t i = 0; i < own->count; i++)
        add_task(cluster, &own->problem->tasks[own->members[i].index], at, pair_joules, &alone,
                 &with_pairs);
    return ew_greater(alone, with_pairs);
}

static double bound_spells(const ew_cluster_problem *problem, ew_ranks order,
                           const double *seconds) {
    const ew_cluster *cluster = problem->cluster;
    double longest_wait = 0, joules = 0;
    for (size_t i = 0; i < cluster->kind_count; i++)
        longest_wait = ew_greater(longest_wait, cluster->sleep_after_s + cluster->kinds[i].wake_s);
    for (size_t first = 0; first < order.count;) {
        spell own = {problem, order.items + first, .seconds = seconds};
        for (; first < order.count; first++, own.count++) {
            const ew_cluster_task *task = &problem->tasks[order.items[first].index];
            if (own.count > 0 && task->arrival_s - own.end > longest_wait)
                break;
            own.end = ew_greater(own.end, task->deadline_s);
        }
        joules += bound_spell(&own);
    }
    return joules;
}

ew_status ew_timetable_bound(const ew_cluster *cluster, const ew_cluster_task *tasks, size_t count,
                             double *joules, ew_error *error) {
    const ew_cluster_problem problem = {cluster, tasks, count};
    EW_TRY(ew_cluster_check_problem(&problem, error));
    ew_ranks order;
    double *seconds = calloc(count + 1, sizeof *seconds);
    bool ready = ew_ranks_start(&order, count) && seconds;
    if (ready) {
        const ew_server_kind *kind = cluster->kinds;
        for (size_t i = 0; i < count; i++) {
            double budget = ew_clocking_budget(&tasks[i], kind, tasks[i].arrival_s);
            seconds[i] =
                ew_clocking_best(cluster, &tasks[i], budget, 0).point.seconds / kind->speed;
        }
        EW_RANK_BY(order, i, tasks[i].arrival_s);
        /* Less a margin for rounding and for the minimiser's last digits. */
        *joules = bound_spells(&problem, order, seconds) * (1 - 1e-9);
    }
    free(order.items);
    free(seconds);
    return ready ? EW_OK : EW_FAIL_MEMORY(error);
}
