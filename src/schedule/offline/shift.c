/* A shift costs the idle power of all pairs from its begin to its end, plus each task's energy less
 * the idle power that it displaces. Given those two times the pairs are independent, and in them
 * the cost is convex. */
#include "schedule/offline/shift.h"

#include <float.h>
#include <math.h>

static const double GOLDEN = 0.6180339887498949;

typedef struct timing {
    ew_shift_timer *timer;
    ew_shift *shift;
    const ew_server_kind *kind;
    double begin, end;
    double price;                 /* on the curves, of each second that a task runs */
    double first_start, last_end; /* of the latest solution */
    double best_joules, best_begin, best_end;
} timing;

/* The tasks of one pair. */
typedef struct queue {
    ew_shift_entry *entries;
    uint32_t count;
    const ew_energy_curve *curves[EW_LONGEST_QUEUE];
    double arrivals[EW_LONGEST_QUEUE], deadlines[EW_LONGEST_QUEUE], slack[EW_LONGEST_QUEUE];
    ew_curve_point points[EW_LONGEST_QUEUE];
    double pace;
} queue;

double ew_shift_overhead(const ew_cluster *cluster, const ew_shift *shift, double seconds) {
    const ew_server_kind *kind = &cluster->kinds[shift->kind];
    return kind->wake_joules + kind->pairs * kind->idle_watts * (seconds + cluster->sleep_after_s);
}

static void load_queue(const timing *own, uint32_t first, queue *pair) {
    pair->entries = own->shift->entries + first;
    pair->pace = 1 / own->kind->speed;
    for (pair->count = 0; first + pair->count < own->shift->count &&
                          pair->entries[pair->count].pair == pair->entries->pair;
         pair->count++) {
        uint32_t index = pair->entries[pair->count].task;
        const ew_cluster_task *task = &own->timer->problem->tasks[index];
        pair->curves[pair->count] = &own->timer->curves[index];
        pair->arrivals[pair->count] = ew_greater(task->arrival_s, own->begin);
        pair->deadlines[pair->count] = ew_lesser(task->deadline_s, own->end);
    }
}

/* Starts each task as early as it can, and finds how much longer it could be. False if one is late
 * by more than rounding. */
static bool settle(queue *pair) {
    double time = 0;
    for (uint32_t i = 0; i < pair->count; i++) {
        pair->entries[i].start = time = ew_greater(time, pair->arrivals[i]);
        time += pair->points[i].seconds * pair->pace;
    }
    bool on_time = true;
    time = INFINITY;
    for (uint32_t i = pair->count; i-- > 0;) {
        time = ew_lesser(time, pair->deadlines[i]) - pair->points[i].seconds * pair->pace;
        pair->slack[i] = time - pair->entries[i].start;
        on_time &= pair->slack[i] >= -32 * DBL_EPSILON * pair->deadlines[i];
    }
    return on_time;
}

/* The next longer point of a task within its slack, if it gains more a second than *gain. */
static bool lengthen(const queue *pair, uint32_t i, double *gain, ew_curve_point *longer) {
    const ew_energy_curve *curve = pair->curves[i];
    ew_curve_point from = pair->points[i];
    double most = from.seconds + pair->slack[i] / pair->pace;
    bool found = false;
    if (pair->slack[i] <= 1e-9 * from.seconds * pair->pace + 1e-14 * pair->deadlines[i])
        return false;
    for (int knot = 1; knot < curve->count && (curve->smooth || curve->seconds[knot] <= most);
         knot++) {
        if (curve->seconds[knot] <= from.seconds)
            continue;
        double slope = (from.joules - curve->joules[knot]) / (curve->seconds[knot] - from.seconds);
        if (slope > *gain) {
            double seconds = ew_lesser(most, curve->seconds[knot]);
            *gain = slope;
            *longer = (ew_curve_point){seconds, from.joules - slope * (seconds - from.seconds)};
            found = true;
        }
        if (curve->smooth)
            break;
    }
    return found;
}

/* Hands out time where it saves most, which is optimal for convex curves. */
static bool solve_queue(timing *own, queue *pair) {
    own->timer->work += 4 * pair->count;
    for (uint32_t i = 0; i < pair->count; i++)
        pair->points[i] = ew_energy_curve_best(pair->curves[i], own->price);
    if (settle(pair))
        return true;
    for (uint32_t i = 0; i < pair->count; i++)
        pair->points[i] = ew_energy_curve_at(pair->curves[i], 0);
    if (!settle(pair))
        return false;
    for (;; settle(pair)) {
        double gain = own->price;
        uint32_t chosen = pair->count;
        ew_curve_point longer = {0};
        for (uint32_t i = 0; i < pair->count; i++)
            chosen = lengthen(pair, i, &gain, &longer) ? i : chosen;
        own->timer->work += pair->count;
        if (chosen == pair->count)
            return true;
        pair->points[chosen] = longer;
    }
}

/* Times every pair between own->begin and own->end. Gives the energy, infinite if a task is late.
 */
static double solve(timing *own) {
    const ew_server_kind *kind = own->kind;
    double joules = 0;
    own->first_start = INFINITY;
    own->last_end = 0;
    queue pair;
    for (uint32_t first = 0; first < own->shift->count; first += pair.count) {
        load_queue(own, first, &pair);
        if (!solve_queue(own, &pair))
            return INFINITY;
        for (uint32_t i = 0; i < pair.count; i++) {
            ew_curve_point point = pair.points[i];
            pair.entries[i].seconds = point.seconds;
            joules += (kind->power * point.joules - kind->idle_watts * point.seconds) * pair.pace;
            own->first_start = ew_lesser(own->first_start, pair.entries[i].start);
            own->last_end =
                ew_greater(own->last_end, pair.entries[i].start + point.seconds * pair.pace);
        }
    }
    return joules + ew_shift_overhead(own->timer->problem->cluster, own->shift,
                                      own->last_end - own->first_start);
}

static double try_times(timing *own) {
    own->price = -own->kind->idle_watts / own->kind->power;
    double joules = solve(own);
    if (joules < own->best_joules) {
        own->best_joules = joules;
        own->best_begin = own->begin;
        own->best_end = own->end;
    }
    return joules;
}

static double try_end(timing *own, double end) {
    own->end = end;
    return try_times(own);
}

static double try_begin(timing *own, double begin) {
    own->begin = begin;
    return try_times(own);
}

/* Golden sections. Of equal costs, and so of late ones, the lower time wins. */
static double minimise(timing *own, double (*cost)(timing *, double), double low, double high) {
    double least = cost(own, high);
    if (high <= low)
        return least;
    least = ew_lesser(least, cost(own, low));
    double times[2] = {high - GOLDEN * (high - low), low + GOLDEN * (high - low)};
    double costs[2] = {cost(own, times[0]), cost(own, times[1])};
    for (int section = 0; section < own->timer->sections; section++) {
        int fresh = costs[0] > costs[1];
        *(fresh ? &low : &high) = times[!fresh];
        times[!fresh] = times[fresh];
        costs[!fresh] = costs[fresh];
        times[fresh] = fresh ? low + GOLDEN * (high - low) : high - GOLDEN * (high - low);
        costs[fresh] = cost(own, times[fresh]);
    }
    return ew_lesser(least, ew_lesser(costs[0], costs[1]));
}

/* When the last task ends, if each second of a task has this price; infinite if one is late. */
static double natural_end(timing *own, double price) {
    own->end = own->shift->latest;
    own->price = price / own->kind->power;
    return solve(own) < INFINITY ? ew_lesser(own->last_end, own->end) : INFINITY;
}

/* No task is worth hurrying more than if all other pairs waited for it, or less than if none did.
 */
static double try_every_end(timing *own, double begin) {
    own->begin = begin;
    double high = natural_end(own, 0);
    if (high == INFINITY)
        return INFINITY;
    double low = own->kind->pairs == 1
                     ? high
                     : natural_end(own, (own->kind->pairs - 1) * own->kind->idle_watts);
    bool one_pair = own->shift->entries[0].pair == own->shift->entries[own->shift->count - 1].pair;
    return minimise(own, try_end, low, one_pair ? low : high);
}

/* The range of begins: no task is late after it, and nothing is gained after the last arrival. */
static void find_begins(const timing *own, double *low, double *high) {
    const ew_shift *shift = own->shift;
    double first_arrival = INFINITY, last_arrival = 0, time = INFINITY;
    *high = INFINITY;
    for (uint32_t i = shift->count; i-- > 0;) {
        const ew_shift_entry *entry = &shift->entries[i];
        const ew_cluster_task *task = &own->timer->problem->tasks[entry->task];
        if (i + 1 == shift->count || entry[1].pair != entry->pair)
            time = shift->latest;
        time = ew_lesser(time, task->deadline_s) -
               own->timer->curves[entry->task].seconds[0] / own->kind->speed;
        *high = ew_lesser(*high, time);
        first_arrival = ew_lesser(first_arrival, task->arrival_s);
        last_arrival = ew_greater(last_arrival, task->arrival_s);
    }
    *low = ew_greater(first_arrival, shift->earliest);
    *high = ew_greater(*low, ew_lesser(*high, last_arrival));
}

bool ew_shift_time(ew_shift_timer *timer, ew_shift *shift) {
    timer->work += 16;
    if (shift->count == 0) {
        shift->joules = 0;
        return true;
    }
    timing own = {timer, shift, &timer->problem->cluster->kinds[shift->kind],
                  .best_joules = INFINITY};
    double low, high;
    find_begins(&own, &low, &high);
    if (try_every_end(&own, low) == INFINITY)
        return false;
    own.end = own.best_end;
    if (high > low)
        minimise(&own, timer->thorough ? try_every_end : try_begin, low, high);
    own.begin = own.best_begin;
    shift->joules = try_end(&own, own.best_end);
    shift->begin = own.first_start;
    shift->end = own.last_end;
    return true;
}
