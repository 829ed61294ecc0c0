#include "tests/balance/simulator.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "bench/balance_studies/rules.h"
#include "evowatt/balance.h"
#include "tests/balance/draw.h"
#include "tests/balance/ranges.h"

#define FOUR_WORKERS(name, costs, trouble, noise)                                                  \
    { name, 10000, 4, 100, DOUBLING, costs, trouble, (trouble) == SLOWS ? 3 : 2, noise, 0, 0.6 }
const target targets[TARGETS] = {
    {FOUR_WORKERS("Uniform rows", UNIFORM, NONE, 0), 1.035, 1.0},
    {FOUR_WORKERS("Row j costs j + 1", RISING, NONE, 0), 1.025, 0.5},
    {FOUR_WORKERS("Latencies of 0 to 0.6 iterations", UNIFORM, LATENCIES, 0), 1.04, 1.0},
    {FOUR_WORKERS("5% noise", UNIFORM, NONE, 0.05), 1.04, 1.2},
    {FOUR_WORKERS("The fastest slows 3x halfway", UNIFORM, SLOWS, 0), 1.045, 1.5},
    {FOUR_WORKERS("One latency is 3 iterations", UNIFORM, HUGE_LATENCY, 0), 1.10, 1.5},
    {FOUR_WORKERS("A 30x hot spot", HOT_SPOT, NONE, 0), 1.08, 2.0}};

const char *const speed_names[] = {"doubling",  "halving",   "alike",
                                   "scattered", "two kinds", "one GPU"};
const char *const cost_names[] = {"uniform", "rising", "hot spot", "falling", "quadratic",
                                  "step",    "waves",  "plateau",  "rough"};
const char *const trouble_names[] = {"none",     "latencies", "slows",  "huge latency", "quickens",
                                     "recovers", "stalls",    "flips",  "drifts",       "spikes",
                                     "warms up", "breathes",  "convex", "concave",      "wanders"};

scenario random_scenario(uint64_t seed, int workers) {
    static const double noises[] = {0, 0, 0.01, 0.05, 0.05, 0.15};
    static const size_t items_a_worker[] = {30, 600, 600, 2500};
    ew_random random = ew_random_stream(seed, (ew_u32)workers, 0, 0);
    scenario made = {.workers = workers, .iterations = 100, .seed = seed};
    made.items = ew_min(items_a_worker[ew_random_below(&random, 4)] * (size_t)workers, 100000);
    made.speeds = ew_random_below(&random, SPEED_KINDS);
    made.costs = ew_random_below(&random, 4) ? ew_random_below(&random, COST_KINDS) : UNIFORM;
    made.trouble = ew_random_below(&random, 5) ? ew_random_below(&random, TROUBLE_KINDS) : NONE;
    made.victim = (int)ew_random_below(&random, (ew_u32)workers);
    made.noise = noises[ew_random_below(&random, 6)];
    made.centre = 0.1 + 0.8 * draw_unit(&random);
    return made;
}

typedef struct worker {
    double speed, slowdown, latency, luck;
} worker;

typedef struct world {
    scenario setting;
    ew_random random;
    double *before; /* the cost of the items before each, which goes on past the last */
    size_t shift;
    double ideal; /* seconds for an iteration without trouble */
    worker *workers;
} world;

static double speed_of(world *own, int index) {
    switch (own->setting.speeds) {
    case DOUBLING:
        return 1 << index % 4;
    case HALVING:
        return 8 >> index % 4;
    case SCATTERED:
        return exp(2.3 * draw_unit(&own->random));
    case TWO_KINDS:
        return 2 * index < own->setting.workers ? 1 : 4;
    case ONE_GPU:
        return index == own->setting.victim ? 30 : 1;
    default:
        return 1;
    }
}

static double cost_of(world *own, size_t item, double centre) {
    double x = ((double)item + 1) / (double)own->setting.items;
    switch (own->setting.costs) {
    case RISING:
        return x;
    case HOT_SPOT:
        return 1 + 29 * exp(-(x - centre) * (x - centre) / (0.04 * 0.04));
    case FALLING:
        return fabs(1 - x) + 1e-4;
    case QUADRATIC:
        return x * x + 1e-3;
    case STEP:
        return x < centre ? 1 : 5;
    case WAVES:
        return 1.2 + sin(20 * (x - centre));
    case PLATEAU:
        return fabs(x - centre) < 0.04 ? 30 : 1;
    case ROUGH:
        return exp(draw_normal(&own->random));
    default:
        return 1;
    }
}

static void build(world *own) {
    size_t items = own->setting.items, all = items + items / 10;
    double centre = own->setting.centre, speeds = 0;
    own->before = ew_allocate(all + 1, sizeof *own->before);
    own->workers = ew_allocate((size_t)own->setting.workers, sizeof *own->workers);
    for (size_t item = 0; item < all; item++)
        own->before[item + 1] = own->before[item] + cost_of(own, item, centre);
    for (int index = 0; index < own->setting.workers; index++)
        speeds += own->workers[index].speed = speed_of(own, index);
    own->ideal = own->before[items] / speeds;
}

static double latency_of(const scenario *setting, int index, double progress) {
    static const double latencies[] = {0, 0.1, 0.3, 0.6};
    trouble_kind trouble = setting->trouble;
    bool huge = trouble == HUGE_LATENCY || (trouble == RECOVERS && progress < 0.2) ||
                (trouble == STALLS && progress >= 0.5);
    return trouble == LATENCIES ? latencies[index % 4] : huge && index == setting->victim ? 3 : 0;
}

static double slowdown_of(const scenario *setting, int index, double progress) {
    if (setting->trouble == DRIFTS)
        return exp(0.3 * sin(8 * progress + 2.4 * index));
    if (index != setting->victim)
        return 1;
    switch (setting->trouble) {
    case SLOWS:
        return progress >= 0.5 ? 3 : 1;
    case QUICKENS:
        return progress >= 0.5 ? 1.0 / 3 : 1;
    case FLIPS:
        return (int)(5 * progress + 1e-9) % 2 ? 3 : 1;
    default:
        return 1;
    }
}

/* Returns whether the best split may have changed. Luck is what no rule could foresee. */
static bool advance(world *own, int iteration) {
    const scenario *setting = &own->setting;
    double progress = (double)iteration / setting->iterations;
    double common = setting->trouble == BREATHES ? exp(0.3 * draw_normal(&own->random)) : 1;
    bool changed = setting->trouble == WANDERS;
    own->shift = changed ? (size_t)(progress * (double)setting->items) / 10 : 0;
    for (int index = 0; index < setting->workers; index++) {
        worker *one = &own->workers[index], before = *one;
        one->latency = latency_of(setting, index, progress);
        one->slowdown = slowdown_of(setting, index, progress);
        one->luck =
            setting->noise ? common * exp(setting->noise * draw_normal(&own->random)) : common;
        if (setting->trouble == SPIKES && draw_unit(&own->random) * setting->workers < 0.1)
            one->luck *= 3;
        if (setting->trouble == WARMS_UP && iteration == 0 && index == setting->victim)
            one->luck *= 10;
        changed |= one->latency != before.latency || one->slowdown != before.slowdown;
    }
    return changed;
}

static double power_of(const world *own) {
    return own->setting.trouble == CONVEX ? 1.5 : own->setting.trouble == CONCAVE ? 0.6 : 1;
}

/* Sets the seconds, in which an ideal iteration is 1, and returns the longest. */
static double run(const world *own, const size_t *cuts, double *seconds) {
    const double *before = own->before + own->shift;
    double longest = 0;
    for (int index = 0; index < own->setting.workers; index++) {
        const worker *one = &own->workers[index];
        double work = (before[cuts[index + 1]] - before[cuts[index]]) / one->speed / own->ideal;
        work = power_of(own) == 1 ? work : pow(work, power_of(own));
        seconds[index] =
            cuts[index] < cuts[index + 1] ? one->luck * (one->latency + one->slowdown * work) : 0;
        longest = fmax(longest, seconds[index]);
    }
    return longest;
}

/* Gives each worker in turn all that it can end by the level. */
static bool fits(const world *own, double level, size_t *cuts) {
    const double *before = own->before + own->shift;
    for (int index = 0; index < own->setting.workers; index++) {
        const worker *one = &own->workers[index];
        double work = fmax(level - one->latency, 0) / one->slowdown;
        work = power_of(own) == 1 ? work : pow(work, 1 / power_of(own));
        double limit = before[cuts[index]] + work * one->speed * own->ideal;
        size_t low = cuts[index];
        for (size_t count = own->setting.items + 1 - low; count > 1; count -= count / 2)
            low += before[low + count / 2] <= limit ? count / 2 : 0;
        cuts[index + 1] = low;
    }
    return cuts[own->setting.workers] == own->setting.items;
}

static void find_best(const world *own, size_t *cuts) {
    double low = 0.05, high = 1e4;
    while (high > low * 1.0002) {
        double middle = sqrt(low * high);
        *(fits(own, middle, cuts) ? &high : &low) = middle;
    }
    fits(own, high, cuts);
}

/* Of this thread, so that other programs on the machine do not count. */
static double processor_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void update(ew_balancer *balancer, const scenario *setting, const double *seconds,
                   outcome *result) {
    double start = processor_seconds();
    if (ew_balancer_update(balancer, seconds) != EW_OK)
        abort();
    double taken = processor_seconds() - start;
    result->mean_update_seconds += taken / setting->iterations;
    result->longest_update_seconds = fmax(result->longest_update_seconds, taken);
}

outcome simulate(const scenario *setting, rule_kind rule) {
    world own = {.setting = *setting, .random = ew_random_stream(setting->seed, 0, 1, 0)};
    size_t count = (size_t)setting->workers + 1;
    size_t *cuts = ew_allocate(3 * count, sizeof *cuts), *best = cuts + count, *old = best + count;
    double *seconds = ew_allocate(count, sizeof *seconds), total = 0, best_total = 0,
           early[2] = {0};
    ew_balancer *balancer = ew_balancer_new(setting->items, setting->workers);
    outcome result = {0};
    build(&own);
    read_cuts(balancer, setting->items, setting->workers, cuts);
    for (int iteration = 0; iteration < setting->iterations; iteration++) {
        if (advance(&own, iteration))
            find_best(&own, best);
        if (iteration == setting->iterations * 9 / 10) {
            early[0] = total;
            early[1] = best_total;
        }
        best_total += run(&own, best, seconds);
        total += run(&own, cuts, seconds);
        memcpy(old, cuts, count * sizeof *cuts);
        if (rule == BALANCER) {
            update(balancer, setting, seconds, &result);
            read_cuts(balancer, setting->items, setting->workers, cuts);
        } else {
            split_by_rates(setting->workers, seconds, rule == DAMPED ? 0.5 : 1, cuts);
        }
        result.moved += (double)count_moved(setting->workers, old, cuts) / (double)setting->items;
    }
    result.time = total / best_total;
    result.ending = (total - early[0]) / (best_total - early[1]);
    ew_balancer_free(balancer);
    free(own.before);
    free(own.workers);
    free(cuts);
    free(seconds);
    return result;
}
