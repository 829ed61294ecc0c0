#include "balance/energy.h"

#include "balance/numbers.h"

static const double LONGEST_POWER_MEAN = 8;
/* The search for the iteration's length tries a grid of levels, and then finer ones. */
enum { LEVELS = 8, REFINEMENTS = 4 };
/* A worker that is to be left out looks this much too slow to start. */
static const double NEVER = 1e6;

bool ew_energy_objective_start(ew_energy_objective *objective, size_t workers, double weight,
                               ew_arena *arena) {
    *objective = (ew_energy_objective){
        .weight = weight,
        .powers = ew_arena_allocate(arena, workers, sizeof *objective->powers),
        .least_work = ew_arena_allocate(arena, workers, sizeof *objective->least_work),
        .most_work = ew_arena_allocate(arena, workers, sizeof *objective->most_work),
        .work = ew_arena_allocate(arena, workers, sizeof *objective->work),
        .order = ew_arena_allocate(arena, 2 * workers, sizeof *objective->order),
    };
    return objective->powers && objective->least_work && objective->most_work && objective->work &&
           objective->order;
}

void ew_energy_objective_learn(ew_worker_power *power, double seconds, double joules) {
    double watts = joules / seconds;
    /* A counter that has not ticked yet gives 0, which is part of the mean once that has begun. */
    if (!isfinite(watts) || (watts == 0 && power->samples == 0))
        return;
    power->samples = lesser(power->samples + 1, LONGEST_POWER_MEAN);
    power->busy += (watts - power->busy) / power->samples;
}

/* Idle power is paid either way. */
static double extra_watts(const ew_worker_power *power) {
    return greater(power->busy - power->idle, 0);
}

static double joules_of(const ew_energy_objective *objective, size_t workers, const double *seconds,
                        double longest) {
    double joules = 0;
    for (size_t worker = 0; worker < workers; worker++)
        joules += objective->powers[worker].idle * longest +
                  extra_watts(&objective->powers[worker]) * seconds[worker];
    return joules;
}

bool ew_energy_objective_set_prices(ew_energy_objective *objective, size_t workers,
                                    const double *seconds, double longest) {
    double joules = objective->weight > 0 ? joules_of(objective, workers, seconds, longest) : 0;
    bool known = joules > 0 && isfinite(joules);
    for (size_t worker = 0; known && worker < workers; worker++)
        known = seconds[worker] == 0 || objective->powers[worker].busy > 0;
    objective->second_price = (known ? 1 - objective->weight : 1) / longest;
    objective->joule_price = known ? objective->weight / joules : 0;
    return known;
}

double ew_energy_objective_cost(const ew_energy_objective *objective, size_t workers,
                                const double *seconds, double longest) {
    double joules =
        objective->joule_price > 0 ? joules_of(objective, workers, seconds, longest) : 0;
    return objective->second_price * longest + objective->joule_price * joules;
}

/* Turns the bounds into work, at the density of each worker's range in the fastest split. */
static void bound_work(ew_energy_objective *objective, const ew_split_task *task,
                       const size_t *cuts) {
    double before = 0;
    for (size_t worker = 0, piece = 0; worker < task->workers; worker++) {
        size_t blocks = cuts[worker + 1] - cuts[worker];
        double place = ew_balance_axis_place(task->axis, cuts[worker + 1]);
        double work = ew_curve_work_at(task->curve, place, &piece);
        double per_block = blocks ? (work - before) / (double)blocks : task->axis->block_width;
        ew_block_bounds bounds = task->bounds[worker];
        objective->least_work[worker] = per_block * (double)bounds.least;
        objective->most_work[worker] =
            bounds.most < task->axis->blocks ? per_block * (double)bounds.most : 1;
        if (objective->powers[worker].busy == 0)
            objective->most_work[worker] = objective->least_work[worker];
        before = work;
    }
}

static double room_by(const ew_energy_objective *objective, const ew_split_task *task,
                      size_t worker, double level) {
    return lesser(ew_line_work(task->lines[worker], level), objective->most_work[worker]) -
           objective->least_work[worker];
}

/* The joules that so much work adds to the worker's least. */
static double joules_for(const ew_energy_objective *objective, const ew_split_task *task,
                         size_t worker, double work) {
    ew_line line = task->lines[worker];
    line.latency = objective->least_work[worker] > 0 ? 0 : line.latency;
    return extra_watts(&objective->powers[worker]) * ew_line_seconds(line, work);
}

/* Of those in the order from `next` on, who would do the rest of the work for the fewest joules. */
static size_t best_for_rest(const ew_energy_objective *objective, const ew_split_task *task,
                            size_t next, size_t count, double level, double rest) {
    size_t best = objective->order[next].index;
    for (size_t i = next + 1; i < count; i++) {
        size_t worker = objective->order[i].index;
        if (room_by(objective, task, worker, level) >= rest &&
            joules_for(objective, task, worker, rest) < joules_for(objective, task, best, rest))
            best = worker;
    }
    return best;
}

/* Fills the workers up to the level, the most efficient first. Returns the cost, less what no
 * choice changes; infinite if the work does not fit. */
static double fill(ew_energy_objective *objective, const ew_split_task *task, double level) {
    double rest = 1, joules = 0;
    size_t count = 0;
    for (size_t worker = 0; worker < task->workers; worker++) {
        double room = room_by(objective, task, worker, level);
        rest -= objective->work[worker] = objective->least_work[worker];
        joules += objective->powers[worker].idle * level;
        if (room > 0) {
            double price =
                objective->joule_price * joules_for(objective, task, worker, room) / room;
            objective->order[count++] =
                (ew_sort_item){ew_sort_key((float)lesser(price, 1e30)), (uint32_t)worker};
        }
    }
    ew_sort(objective->order, objective->order + count, count);
    for (size_t i = 0; i < count && rest > 0; i++) {
        size_t worker = objective->order[i].index;
        double work = lesser(room_by(objective, task, worker, level), rest);
        if (work == rest)
            worker = best_for_rest(objective, task, i, count, level, rest);
        objective->work[worker] += work;
        joules += joules_for(objective, task, worker, work);
        rest -= work;
    }
    return rest > 1e-9 ? INFINITY
                       : objective->second_price * level + objective->joule_price * joules;
}

/* No iteration need be longer than the slowest worker's alone, nor so long that its time and idle
 * power cost more than the fastest split, which is 1. */
static double longest_level(const ew_energy_objective *objective, const ew_split_task *task) {
    double alone = 0, price = objective->second_price;
    for (size_t worker = 0; worker < task->workers; worker++) {
        alone = greater(alone, ew_line_seconds(task->lines[worker], objective->most_work[worker]));
        price += objective->joule_price * objective->powers[worker].idle;
    }
    return price * alone > 1 ? 1 / price : alone;
}

static double cheapest_level(ew_energy_objective *objective, const ew_split_task *task,
                             double shortest) {
    double best = shortest, least_cost = fill(objective, task, shortest);
    double low = 0, high = rough_log(greater(longest_level(objective, task) / shortest, 1)) + 1e-3;
    for (int refinement = 0; refinement < REFINEMENTS; refinement++) {
        double spacing = (high - low) / LEVELS;
        for (int i = 1; i <= LEVELS; i++) {
            double level = shortest * rough_exp(low + i * spacing);
            double cost = fill(objective, task, level);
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

void ew_energy_objective_bias(ew_energy_objective *objective, const ew_split_task *task,
                              const size_t *fastest, double fastest_seconds, ew_line *lines) {
    bound_work(objective, task, fastest);
    double level = cheapest_level(objective, task, fastest_seconds);
    fill(objective, task, level);
    for (size_t worker = 0; worker < task->workers; worker++) {
        ew_line line = task->lines[worker];
        double work = objective->work[worker];
        double slower = work > 0 && work < objective->most_work[worker]
                            ? greater(level / ew_line_seconds(line, work), 1)
                            : 1;
        lines[worker] = work > 0 ? (ew_line){slower * line.latency, slower * line.per_work}
                                 : (ew_line){NEVER * level, line.per_work};
    }
}
