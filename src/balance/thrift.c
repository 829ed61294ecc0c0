#include "balance/thrift.h"

#include "balance/numbers.h"

static const double LONGEST_POWER_MEAN = 8;
/* The search for the iteration's length tries a grid of levels, and then finer ones. */
enum { LEVELS = 8, REFINEMENTS = 4 };
/* A worker that is to be left out looks this much too slow to start. */
static const double NEVER = 1e6;

bool ew_thrift_start(ew_thrift *thrift, size_t workers, double weight, ew_arena *arena) {
    *thrift = (ew_thrift){
        .weight = weight,
        .powers = ew_arena_allocate(arena, workers, sizeof *thrift->powers),
        .least_work = ew_arena_allocate(arena, workers, sizeof *thrift->least_work),
        .most_work = ew_arena_allocate(arena, workers, sizeof *thrift->most_work),
        .work = ew_arena_allocate(arena, workers, sizeof *thrift->work),
        .order = ew_arena_allocate(arena, 2 * workers, sizeof *thrift->order),
    };
    return thrift->powers && thrift->least_work && thrift->most_work && thrift->work &&
           thrift->order;
}

void ew_thrift_learn(ew_power *power, double seconds, double joules) {
    double watts = joules / seconds;
    /* A counter that has not ticked yet gives 0, which is part of the mean once that has begun. */
    if (!isfinite(watts) || (watts == 0 && power->samples == 0))
        return;
    power->samples = lesser(power->samples + 1, LONGEST_POWER_MEAN);
    power->busy += (watts - power->busy) / power->samples;
}

/* Idle power is paid either way. */
static double extra_watts(const ew_power *power) {
    return greater(power->busy - power->idle, 0);
}

static double joules_of(const ew_thrift *thrift, size_t workers, const double *seconds,
                        double longest) {
    double joules = 0;
    for (size_t worker = 0; worker < workers; worker++)
        joules += thrift->powers[worker].idle * longest +
                  extra_watts(&thrift->powers[worker]) * seconds[worker];
    return joules;
}

bool ew_thrift_set_prices(ew_thrift *thrift, size_t workers, const double *seconds,
                          double longest) {
    double joules = thrift->weight > 0 ? joules_of(thrift, workers, seconds, longest) : 0;
    bool known = joules > 0 && isfinite(joules);
    for (size_t worker = 0; known && worker < workers; worker++)
        known = seconds[worker] == 0 || thrift->powers[worker].busy > 0;
    thrift->second_price = (known ? 1 - thrift->weight : 1) / longest;
    thrift->joule_price = known ? thrift->weight / joules : 0;
    return known;
}

double ew_thrift_cost(const ew_thrift *thrift, size_t workers, const double *seconds,
                      double longest) {
    double joules = thrift->joule_price > 0 ? joules_of(thrift, workers, seconds, longest) : 0;
    return thrift->second_price * longest + thrift->joule_price * joules;
}

/* Turns the bounds into work, at the density of each worker's range in the fastest split. */
static void bound_work(ew_thrift *thrift, const ew_split_task *task, const size_t *cuts) {
    double before = 0;
    for (size_t worker = 0, piece = 0; worker < task->workers; worker++) {
        size_t blocks = cuts[worker + 1] - cuts[worker];
        double place = ew_axis_place(task->axis, cuts[worker + 1]);
        double work = ew_curve_work_at(task->curve, place, &piece);
        double per_block = blocks ? (work - before) / (double)blocks : task->axis->block_width;
        ew_bounds bounds = task->bounds[worker];
        thrift->least_work[worker] = per_block * (double)bounds.least;
        thrift->most_work[worker] =
            bounds.most < task->axis->blocks ? per_block * (double)bounds.most : 1;
        if (thrift->powers[worker].busy == 0)
            thrift->most_work[worker] = thrift->least_work[worker];
        before = work;
    }
}

static double room_by(const ew_thrift *thrift, const ew_split_task *task, size_t worker,
                      double level) {
    return lesser(ew_line_work(task->lines[worker], level), thrift->most_work[worker]) -
           thrift->least_work[worker];
}

/* The joules that so much work adds to the worker's least. */
static double joules_for(const ew_thrift *thrift, const ew_split_task *task, size_t worker,
                         double work) {
    ew_line line = task->lines[worker];
    line.latency = thrift->least_work[worker] > 0 ? 0 : line.latency;
    return extra_watts(&thrift->powers[worker]) * ew_line_seconds(line, work);
}

/* Of those in the order from `next` on, who would do the rest of the work for the fewest joules. */
static size_t best_for_rest(const ew_thrift *thrift, const ew_split_task *task, size_t next,
                            size_t count, double level, double rest) {
    size_t best = thrift->order[next].index;
    for (size_t i = next + 1; i < count; i++) {
        size_t worker = thrift->order[i].index;
        if (room_by(thrift, task, worker, level) >= rest &&
            joules_for(thrift, task, worker, rest) < joules_for(thrift, task, best, rest))
            best = worker;
    }
    return best;
}

/* Fills the workers up to the level, the thriftiest first. Returns the cost, less what no choice
 * changes; infinite if the work does not fit. */
static double fill(ew_thrift *thrift, const ew_split_task *task, double level) {
    double rest = 1, joules = 0;
    size_t count = 0;
    for (size_t worker = 0; worker < task->workers; worker++) {
        double room = room_by(thrift, task, worker, level);
        rest -= thrift->work[worker] = thrift->least_work[worker];
        joules += thrift->powers[worker].idle * level;
        if (room > 0) {
            double price = thrift->joule_price * joules_for(thrift, task, worker, room) / room;
            thrift->order[count++] =
                (ew_sort_item){ew_sort_key((float)lesser(price, 1e30)), (uint32_t)worker};
        }
    }
    ew_sort(thrift->order, thrift->order + count, count);
    for (size_t i = 0; i < count && rest > 0; i++) {
        size_t worker = thrift->order[i].index;
        double work = lesser(room_by(thrift, task, worker, level), rest);
        if (work == rest)
            worker = best_for_rest(thrift, task, i, count, level, rest);
        thrift->work[worker] += work;
        joules += joules_for(thrift, task, worker, work);
        rest -= work;
    }
    return rest > 1e-9 ? INFINITY : thrift->second_price * level + thrift->joule_price * joules;
}

/* No iteration need be longer than the slowest worker's alone, nor so long that its time and idle
 * power cost more than the fastest split, which is 1. */
static double longest_level(const ew_thrift *thrift, const ew_split_task *task) {
    double alone = 0, price = thrift->second_price;
    for (size_t worker = 0; worker < task->workers; worker++) {
        alone = greater(alone, ew_line_seconds(task->lines[worker], thrift->most_work[worker]));
        price += thrift->joule_price * thrift->powers[worker].idle;
    }
    return price * alone > 1 ? 1 / price : alone;
}

static double cheapest_level(ew_thrift *thrift, const ew_split_task *task, double shortest) {
    double best = shortest, least_cost = fill(thrift, task, shortest);
    double low = 0, high = rough_log(greater(longest_level(thrift, task) / shortest, 1)) + 1e-3;
    for (int refinement = 0; refinement < REFINEMENTS; refinement++) {
        double spacing = (high - low) / LEVELS;
        for (int i = 1; i <= LEVELS; i++) {
            double level = shortest * rough_exp(low + i * spacing);
            double cost = fill(thrift, task, level);
            if (cost < least_cost - 1e-9) {
                least_cost = cost;
                best = level;
            }
        }
        low = greater(rough_log(best / shortest) - spacing, 0);
        high = rough_log(best / shortest) + spacing;
    }
    return best;
}

void ew_thrift_bias(ew_thrift *thrift, const ew_split_task *task, const size_t *fastest,
                    double fastest_seconds, ew_line *lines) {
    bound_work(thrift, task, fastest);
    double level = cheapest_level(thrift, task, fastest_seconds);
    fill(thrift, task, level);
    for (size_t worker = 0; worker < task->workers; worker++) {
        ew_line line = task->lines[worker];
        double work = thrift->work[worker];
        double slower = work > 0 && work < thrift->most_work[worker]
                            ? greater(level / ew_line_seconds(line, work), 1)
                            : 1;
        lines[worker] = work > 0 ? (ew_line){slower * line.latency, slower * line.per_work}
                                 : (ew_line){NEVER * level, line.per_work};
    }
}
