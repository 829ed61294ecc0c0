#include "schedule/model/clocking.h"

#include <float.h>
#include <math.h>

enum { FAST_STEPS = 6, SLOW_STEPS = 3 };

/* A few units in the last place of a time. */
static double rounding(double seconds) {
    return 4 * DBL_EPSILON * seconds;
}

static ew_clocking item_of(const ew_cluster_task *task, size_t item) {
    const ew_prediction *own = &task->points->items[item];
    return (ew_clocking){{.seconds = own->seconds * task->runs, .watts = ew_item_watts(task, item)},
                         item};
}

static ew_clocking usual(const ew_cluster_task *task) {
    return task->points ? item_of(task, task->points->usual)
                        : (ew_clocking){.point = ew_mei_at(&task->mei, 1, 1)};
}

/* The item within the budget with the least `joules * E + seconds * t`; ties go to less power. */
static ew_clocking choose_item(const ew_cluster_task *task, double budget, double joules,
                               double seconds, ew_clocking best) {
    double least = INFINITY;
    for (size_t item = 0; item < task->points->count; item++) {
        ew_clocking own = item_of(task, item);
        double cost = joules * ew_clocking_joules(&own) + seconds * own.point.seconds;
        if (own.point.seconds <= budget &&
            (cost < least || (cost == least && own.point.watts < best.point.watts))) {
            least = cost;
            best = own;
        }
    }
    return best;
}

ew_clocking ew_clocking_fastest(const ew_cluster *cluster, const ew_cluster_task *task) {
    if (cluster->default_clocks)
        return usual(task);
    if (task->points)
        return choose_item(task, INFINITY, 0, 1, usual(task));
    return (ew_clocking){
        .point = ew_mei_at(&task->mei, cluster->interval.most_voltage, cluster->interval.most_mem)};
}

ew_clocking ew_clocking_best(const ew_cluster *cluster, const ew_cluster_task *task, double budget,
                             double price) {
    ew_clocking best = ew_clocking_fastest(cluster, task);
    if (cluster->default_clocks)
        return best;
    if (task->points)
        return choose_item(task, budget, 1, price, best);
    /* A clock that the task does not wait for can fall even when there is no time to spare. */
    ew_mei_task priced = task->mei;
    priced.p0_w += price;
    ew_mei_best(&priced, cluster->interval, ew_greater(budget, best.point.seconds), &best.point);
    best.point = ew_mei_at(&task->mei, best.point.voltage, best.point.mem);
    return best;
}

ew_clocking ew_clocking_lasting(const ew_cluster *cluster, const ew_cluster_task *task,
                                double seconds) {
    ew_clocking fastest = ew_clocking_fastest(cluster, task);
    if (task->points && !cluster->default_clocks)
        return choose_item(task, seconds, 0, -1, fastest);
    /* At this price every further second pays. */
    return ew_clocking_best(cluster, task, seconds, -fastest.point.watts);
}

ew_clocking ew_clocking_least_power(const ew_cluster *cluster, const ew_cluster_task *task) {
    ew_clocking least = usual(task);
    if (!cluster->default_clocks && !task->points)
        least.point =
            ew_mei_at(&task->mei, cluster->interval.least_voltage, cluster->interval.least_mem);
    for (size_t item = 0; !cluster->default_clocks && task->points && item < task->points->count;
         item++)
        if (ew_item_watts(task, item) < least.point.watts)
            least = item_of(task, item);
    return least;
}

double ew_clocking_budget(const ew_cluster_task *task, const ew_server_kind *kind, double start) {
    return (task->deadline_s - start + rounding(task->deadline_s)) * kind->speed;
}

void ew_clocking_place(const ew_clocking *clocking, const ew_server_kind *kind, double start,
                       double limit, ew_placement *placement) {
    const ew_mei_point *point = &clocking->point;
    double end = start + point->seconds / kind->speed;
    if (end > limit && end <= limit + 32 * rounding(limit) && start <= limit)
        end = limit;
    *placement = (ew_placement){.start_s = start,
                                .end_s = end,
                                .watts = point->watts * kind->power,
                                .voltage = point->voltage,
                                .core = point->core,
                                .mem = point->mem,
                                .item = clocking->item,
                                .berths = placement->berths};
}

static void add_knot(ew_energy_curve *curve, ew_clocking clocking) {
    double seconds = clocking.point.seconds;
    /* Knots closer than this would have no slope that floats can tell. */
    if (curve->count > 0 && seconds <= curve->seconds[curve->count - 1] * (1 + 1e-6))
        return;
    curve->seconds[curve->count] = seconds;
    curve->joules[curve->count++] = (float)ew_clocking_joules(&clocking);
}

static double widest_budget(const ew_cluster *cluster, const ew_cluster_task *task) {
    double budget = 0;
    for (size_t i = 0; i < cluster->kind_count; i++)
        budget = ew_greater(budget, ew_clocking_budget(task, &cluster->kinds[i], task->arrival_s));
    return budget;
}

void ew_energy_curve_make(ew_energy_curve *curve, const ew_cluster *cluster,
                          const ew_cluster_task *task) {
    *curve = (ew_energy_curve){.smooth = !task->points};
    double budget = widest_budget(cluster, task);
    add_knot(curve, ew_clocking_best(cluster, task, 0, 0));
    ew_clocking best = ew_clocking_best(cluster, task, budget, 0);
    /* Operating points are unevenly spaced, so they are probed more finely. */
    int fast_steps = task->points ? EW_MOST_KNOTS - SLOW_STEPS - 1 : FAST_STEPS;
    double span = best.point.seconds - curve->seconds[0];
    for (int step = 1; step < fast_steps && span > 0; step++)
        add_knot(curve,
                 ew_clocking_best(cluster, task, curve->seconds[0] + span * step / fast_steps, 0));
    add_knot(curve, best);
    if (best.point.seconds >= budget * (1 - 1e-6))
        return;
    ew_clocking slowest = ew_clocking_lasting(cluster, task, budget);
    span = slowest.point.seconds - best.point.seconds;
    for (int step = 1; step < SLOW_STEPS && span > 0; step++)
        add_knot(curve,
                 ew_clocking_lasting(cluster, task, best.point.seconds + span * step / SLOW_STEPS));
    add_knot(curve, slowest);
}

ew_curve_point ew_energy_curve_best(const ew_energy_curve *curve, double price) {
    int best = 0;
    for (int knot = 1; knot < curve->count; knot++)
        if (curve->joules[knot] + price * curve->seconds[knot] <
            curve->joules[best] + price * curve->seconds[best])
            best = knot;
    return (ew_curve_point){curve->seconds[best], curve->joules[best]};
}
