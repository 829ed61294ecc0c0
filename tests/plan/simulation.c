#include "simulation.h"

#include <math.h>
#include <stdlib.h>

#include "balance/line.h"
#include "energy/planner/planner.h"
#include "kernels/random.h"

static const double NOISE = 0.03;
/* As the runtime has them beside a GPU's counter, which ticks ten times a second. */
static const double TRIAL_SECONDS = 0.6, WATCH_SECONDS = 1.2;
/* As shares of a round's time at the highest settings. */
static const double SERIAL = 0.05, LATENCY = 0.02;
/* A GPU at rest, over its lowest power at work. A CPU at rest draws what one thread does. */
static const double IDLE_SHARE = 0.35;
static const double CHANGE_AT = 0.4, EARLY = 0.05;
enum { MOST_LEVELS = 32 };

typedef struct place {
    const ew_sample *row;
    bool rests;
} place;

typedef struct truth {
    double seconds, watts; /* of a round */
    ew_work_seen workers[MOST_SIMULATED];
} truth;

typedef struct world {
    const scenario *plan;
    size_t count;
    double levels[MOST_SIMULATED][EW_KNOBS][MOST_LEVELS];
    double all_speed;
    bool changed;
    truth fastest;
    double least_cost;
    bool best_leaves_out;
    ew_random random;
} world;

static const ew_sample *top(const world *all, size_t worker) {
    return &all->plan->workers[worker].rows[all->plan->workers[worker].count - 1];
}

static double idle_watts(const world *all, size_t worker, const ew_sample *row) {
    if (worker != EW_MASTER)
        return IDLE_SHARE * all->plan->workers[worker].rows[0].watts;
    return row[1 - (ptrdiff_t)row->setting.knobs[EW_KNOB_THREADS]].watts;
}

static truth play(const world *all, const place *places) {
    ew_line lines[MOST_SIMULATED], working[MOST_SIMULATED];
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        const simulated_worker *own = &all->plan->workers[i];
        double slower = places[i].row->seconds / top(all, i)->seconds *
                        (all->changed && own->slowdown > 0 ? own->slowdown : 1);
        lines[i] = (ew_line){i == EW_MASTER ? 0 : LATENCY, slower * all->all_speed / own->speed};
        if (!places[i].rests)
            working[count++] = lines[i];
    }
    if (count == 0)
        abort();
    double parallel = ew_lines_level(working, count, 1);
    truth made = {.seconds = parallel + SERIAL * top(all, 0)->setting.knobs[EW_KNOB_CPU_MHZ] /
                                            places[0].row->setting.knobs[EW_KNOB_CPU_MHZ]};
    for (size_t i = 0; i < all->count; i++) {
        double busy = parallel / made.seconds, idle = idle_watts(all, i, places[i].row);
        made.workers[i] = places[i].rests
                              ? (ew_work_seen){0, i == EW_MASTER ? busy : 0, idle}
                              : (ew_work_seen){ew_line_work(lines[i], parallel) / made.seconds,
                                               busy, idle + busy * (places[i].row->watts - idle)};
        made.watts += made.workers[i].watts;
    }
    return made;
}

static double cost(const world *all, double seconds, double joules) {
    double weight = all->plan->energy_weight;
    return (1 - weight) * seconds / all->fastest.seconds +
           weight * joules / (all->fastest.seconds * all->fastest.watts);
}

/* Calls for every setting of every worker, at work and at rest; first for the fastest plan. */
static void exhaust(world *all, bool for_fastest) {
    size_t total = 1;
    for (size_t i = 0; i < all->count; i++)
        total *= all->plan->workers[i].count * (i == EW_MASTER ? 2 : 1) + (i != EW_MASTER);
    for (size_t index = 0; index < total; index++) {
        place places[MOST_SIMULATED] = {0};
        size_t resting = 0;
        for (size_t i = 0, rest = index; i < all->count; i++) {
            const simulated_worker *own = &all->plan->workers[i];
            size_t choices = i == EW_MASTER ? 2 * own->count : own->count + 1;
            places[i] =
                (place){own->rows + rest % choices % own->count, rest % choices >= own->count};
            resting += places[i].rests;
            rest /= choices;
        }
        if (resting == all->count)
            continue;
        truth own = play(all, places);
        if (for_fastest && own.seconds < all->fastest.seconds)
            all->fastest = own;
        double own_cost = cost(all, own.seconds, own.seconds * own.watts);
        if (!for_fastest && own_cost < all->least_cost)
            all->least_cost = own_cost, all->best_leaves_out = resting > 0;
    }
}

static void find_best(world *all) {
    all->fastest.seconds = all->least_cost = INFINITY;
    exhaust(all, true);
    exhaust(all, false);
}

static truth obey(const world *all, const ew_duty *duties) {
    place places[MOST_SIMULATED] = {0};
    for (size_t i = 0; i < all->count; i++) {
        const ew_sample *row = top(all, i);
        for (int knob = 0; knob < EW_KNOBS; knob++) {
            if (row->setting.knobs[knob] == duties[i].setting.knobs[knob])
                continue;
            if (row-- == all->plan->workers[i].rows)
                abort(); /* the planner asked for a setting that does not exist */
            knob = -1;
        }
        places[i] = (place){row, duties[i].rests};
    }
    return play(all, places);
}

static double regret(const world *all, const ew_duty *duties) {
    truth own = obey(all, duties);
    return cost(all, own.seconds, own.seconds * own.watts) / all->least_cost - 1;
}

static double noisy(world *all, double value) {
    double a = (ew_random_below(&all->random, 1 << 30) + 0.5) / (1 << 30);
    double b = (ew_random_below(&all->random, 1 << 30) + 0.5) / (1 << 30);
    return value * (1 + NOISE * sqrt(-2 * log(a)) * cos(2 * M_PI * b));
}

static void describe(world *all, ew_planned_worker *workers) {
    for (; all->count < MOST_SIMULATED && all->plan->workers[all->count].count; all->count++) {
        const simulated_worker *own = &all->plan->workers[all->count];
        ew_planned_worker *planned = &workers[all->count];
        *planned =
            (ew_planned_worker){.may_work = true, .may_rest = true, .measured = !own->unmeasured};
        all->all_speed += own->speed;
        for (int knob = 0; knob < EW_KNOBS; knob++) {
            double *values = all->levels[all->count][knob];
            size_t count = 0;
            for (const ew_sample *row = own->rows; row < own->rows + own->count; row++)
                if (row->setting.knobs[knob] > (count ? values[count - 1] : 0))
                    values[count++] = row->setting.knobs[knob];
            planned->levels[knob] = (ew_levels){values, count};
        }
    }
    workers[EW_MASTER].may_rest = all->count > 1;
}

static bool moves_unmeasured_clock(const world *all, const ew_duty *duties) {
    bool moves = false;
    for (size_t i = 0; i < all->count; i++)
        for (int knob = 0; all->plan->workers[i].unmeasured && knob < EW_KNOBS; knob++)
            moves |= knob != EW_KNOB_THREADS &&
                     duties[i].setting.knobs[knob] != top(all, i)->setting.knobs[knob];
    return moves;
}

static void run(world *all, ew_planner *planner, outcome *made) {
    double length = all->plan->run_seconds, now = 0, spent = 0, least = 0;
    ew_planner_duties(planner, made->duties);
    made->default_regret = regret(all, made->duties);
    while (now < length) {
        ew_order order;
        ew_planner_order(planner, length, TRIAL_SECONDS, &order);
        made->moved_unmeasured_clock |= moves_unmeasured_clock(all, order.duties);
        double seconds = order.calibrating ? TRIAL_SECONDS : WATCH_SECONDS;
        truth seen = obey(all, order.duties);
        spent += cost(all, seconds, seconds * seen.watts);
        least += all->least_cost * seconds / seen.seconds;
        for (ew_work_seen *own = seen.workers; own < seen.workers + all->count; own++)
            own->rate = noisy(all, own->rate), own->watts = noisy(all, own->watts);
        ew_planner_observe(planner, seen.workers, seconds);
        ew_planner_duties(planner, made->duties);
        if ((now += seconds) <= EARLY * length)
            made->early_regret = regret(all, made->duties);
        if (!all->changed && now > CHANGE_AT * length) {
            all->changed = true;
            for (size_t i = 0; i < all->count; i++)
                if (all->plan->workers[i].slowdown > 0)
                    find_best(all);
        }
    }
    made->last_regret = regret(all, made->duties);
    made->run_regret = spent / least - 1;
    made->calibration_share = made->account.calibration_seconds / now;
}

outcome simulate(const scenario *plan) {
    world all = {.plan = plan, .random = ew_random_stream(plan->seed, 0, 0, 0)};
    ew_planned_worker workers[MOST_SIMULATED];
    outcome made = {0};
    describe(&all, workers);
    find_best(&all);
    ew_planner *planner = ew_planner_new(workers, all.count, plan->energy_weight, &made.account);
    if (!planner)
        abort();
    if (plan->machine)
        ew_planner_recall(planner, plan->machine);
    run(&all, planner, &made);
    if (plan->machine)
        ew_planner_remember(planner, plan->machine);
    ew_planner_free(planner);
    made.best_leaves_out = all.best_leaves_out;
    return made;
}
