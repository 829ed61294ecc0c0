#include "optimize/mapping/strategy.h"

#include <stdio.h>
#include <strings.h>

#include "runtime/flow.h"

/* An epoch is long enough to hide an island's journey to a device and back. It starts short and
 * grows, so that a slow worker or mapping is found out cheaply. */
static const double EPOCH_SECONDS = 0.4, FIRST_EPOCH = 4, MOST_GROWTH = 4, LONGEST_EPOCH = 20000;
/* A strategy that lost time rests this many times as long. Its next epoch is a like share of the
 * run so far, since the run may end before that rest does. */
static const double REST = 60, LEAST_EPOCH_SECONDS = 2e-3;
/* A miss that took longer was a device's fault, which says nothing of the other devices. */
static const double LONGEST_MISS_SECONDS = 0.01;
static const double NEWEST_WEIGHT = 0.5;
/* While longer stretches gain this factor, their transfers hide how fast the device is. */
static const double CLEAR_GAIN = 1.5;

static const char *const words[EW_STRATEGIES][2] = {
    [EW_RESIDENT] = {"resident", "all islands on one device, where they also meet"},
    [EW_ON_DEVICES] = {"devices", "every island on a device"},
    [EW_ON_ALL] = {"balanced", "islands shared among all workers"},
    [EW_WHOLE] = {"cpu/island", "a CPU thread an island"},
    [EW_SLICED] = {"cpu/individual", "each generation shared among the CPU's threads"}};

void ew_strategy_describe(ew_strategy strategy, ew_mapping *mapping) {
    snprintf(mapping->name, sizeof mapping->name, "%s", words[strategy][0]);
    snprintf(mapping->meaning, sizeof mapping->meaning, "%s", words[strategy][1]);
}

ew_strategy ew_strategy_named(const char *name) {
    ew_strategy strategy = 0;
    while (strategy < EW_STRATEGIES && strcasecmp(name, words[strategy][0]) != 0)
        strategy++;
    return strategy;
}

static void find_obstacles(ew_strategy_record *strategies, ew_runtime *runtime, size_t islands) {
    size_t threads = ew_runtime_width(runtime);
    if (!ew_runtime_has_devices(runtime)) {
        strategies[EW_ON_DEVICES].obstacle = strategies[EW_ON_ALL].obstacle = "no device is in use";
        strategies[EW_WHOLE].obstacle = strategies[EW_SLICED].obstacle = NULL;
    } else {
        const char *bound = ew_runtime_may_choose(runtime) ? NULL : "the workers' shares are set";
        strategies[EW_ON_DEVICES].obstacle = strategies[EW_WHOLE].obstacle =
            strategies[EW_SLICED].obstacle = bound;
        strategies[EW_ON_ALL].obstacle = islands == 1 && !bound ? "there is one island" : NULL;
        if (islands >= 2 * threads && !bound)
            strategies[EW_WHOLE].obstacle = "balancing covers it";
    }
    if (!strategies[EW_SLICED].obstacle && (threads == 1 || islands >= 2 * threads))
        strategies[EW_SLICED].obstacle = "whole islands keep every thread busy";
}

/* With one device, a strategy that uses only that device can add nothing but transfers. */
static void find_resident_obstacles(ew_strategy_tuner *strategy_tuner, ew_runtime *runtime) {
    ew_strategy_record *strategies = strategy_tuner->strategies, *own = &strategies[EW_RESIDENT];
    own->obstacle = !ew_runtime_has_devices(runtime)   ? "no device is in use"
                    : !strategy_tuner->has_all_islands ? "the islands meet across ranks"
                    : strategy_tuner->cpu_has_a_share  ? "the workers' shares are set"
                                                       : NULL;
    if (own->obstacle || !own->trials || ew_runtime_worker_count(runtime) > 2)
        return;
    ew_strategy covered = ew_runtime_may_choose(runtime) ? EW_ON_DEVICES : EW_ON_ALL;
    strategies[covered].obstacle = "resident covers it";
}

/* Of those from `first` on. Balancing works in any case. */
static ew_strategy fastest(const ew_strategy_record *strategies, ew_strategy first) {
    ew_strategy best = EW_STRATEGIES;
    for (ew_strategy strategy = first; strategy < EW_STRATEGIES; strategy++) {
        const ew_strategy_record *own = &strategies[strategy];
        if (!own->obstacle &&
            (best == EW_STRATEGIES ||
             (own->trials && (!strategies[best].trials ||
                              own->evaluation_seconds < strategies[best].evaluation_seconds))))
            best = strategy;
    }
    return best == EW_STRATEGIES ? EW_ON_ALL : best;
}

ew_strategy ew_strategy_tuner_choose(ew_strategy_tuner *strategy_tuner, ew_runtime *runtime,
                                     size_t islands, bool stretch_can_begin, double now) {
    ew_strategy_record *strategies = strategy_tuner->strategies;
    find_obstacles(strategies, runtime, islands);
    find_resident_obstacles(strategy_tuner, runtime);
    for (ew_strategy strategy = 0; strategy < EW_STRATEGIES; strategy++)
        strategies[strategy].epoch =
            strategies[strategy].epoch ? strategies[strategy].epoch : FIRST_EPOCH;
    bool may_stretch = stretch_can_begin && !strategies[EW_RESIDENT].obstacle &&
                       now >= strategy_tuner->next_stretch;
    ew_strategy forced = strategy_tuner->forced;
    if (forced != EW_STRATEGIES) {
        strategy_tuner->best =
            forced == EW_RESIDENT && strategies[forced].obstacle ? EW_ON_ALL : forced;
        return forced == EW_RESIDENT && !may_stretch ? EW_ON_ALL : forced;
    }
    ew_strategy first = may_stretch ? EW_RESIDENT : EW_ON_DEVICES, due = EW_STRATEGIES;
    for (ew_strategy strategy = first; strategy < EW_STRATEGIES; strategy++)
        if (!strategies[strategy].obstacle && strategies[strategy].due <= now &&
            (due == EW_STRATEGIES || strategies[strategy].due < strategies[due].due))
            due = strategy;
    strategy_tuner->best = fastest(strategies, EW_RESIDENT);
    return due == EW_STRATEGIES ? fastest(strategies, first) : due;
}

void ew_strategy_tuner_miss(ew_strategy_tuner *strategy_tuner, bool shares_are_set, double seconds,
                            double now) {
    strategy_tuner->cpu_has_a_share |= shares_are_set;
    strategy_tuner->seconds_lost += seconds;
    strategy_tuner->next_stretch = now + REST * fmin(seconds, LONGEST_MISS_SECONDS);
}

void ew_strategy_tuner_learn(ew_strategy_tuner *strategy_tuner, ew_strategy strategy,
                             double generations, double evaluations, double seconds, double now) {
    ew_strategy_record *own = &strategy_tuner->strategies[strategy];
    const ew_strategy_record *best = &strategy_tuner->strategies[strategy_tuner->best];
    double evaluation_seconds = seconds / evaluations;
    bool is_gaining = strategy == EW_RESIDENT &&
                      (!own->trials || CLEAR_GAIN * evaluation_seconds < own->evaluation_seconds);
    /* A gain is believed at once: a device speeds up as it is tuned and its epochs grow. */
    own->evaluation_seconds =
        own->trials++ && evaluation_seconds > own->evaluation_seconds
            ? own->evaluation_seconds +
                  NEWEST_WEIGHT * (evaluation_seconds - own->evaluation_seconds)
            : evaluation_seconds;
    double lost =
        best->trials && own != best ? fmax(0, seconds - evaluations * best->evaluation_seconds) : 0;
    strategy_tuner->seconds_lost += lost;
    strategy_tuner->seconds += seconds;
    own->due = is_gaining ? now : now + REST * lost;
    double wanted = lost > 0 && !is_gaining
                        ? fmin(EPOCH_SECONDS, LEAST_EPOCH_SECONDS + strategy_tuner->seconds / REST)
                        : EPOCH_SECONDS;
    double longest = fmin(LONGEST_EPOCH, fmax(own->epoch, MOST_GROWTH * generations));
    own->epoch = fmax(1, fmin(longest, floor(generations * wanted / seconds)));
}
