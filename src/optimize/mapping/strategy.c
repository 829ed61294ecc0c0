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
static const double NEWEST_WEIGHT = 0.5;

static const char *const words[EW_STRATEGIES][2] = {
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

ew_strategy ew_strategy_tuner_choose(ew_strategy_tuner *strategy_tuner, ew_runtime *runtime,
                                     size_t islands, double now) {
    ew_strategy_record *strategies = strategy_tuner->strategies;
    find_obstacles(strategies, runtime, islands);
    ew_strategy best = EW_STRATEGIES, due = EW_STRATEGIES;
    for (ew_strategy strategy = 0; strategy < EW_STRATEGIES; strategy++) {
        strategies[strategy].epoch =
            strategies[strategy].epoch ? strategies[strategy].epoch : FIRST_EPOCH;
        if (!strategies[strategy].obstacle &&
            (best == EW_STRATEGIES ||
             (strategies[strategy].trials &&
              strategies[strategy].evaluation_seconds < strategies[best].evaluation_seconds)))
            best = strategy;
    }
    for (ew_strategy strategy = 0; strategy < EW_STRATEGIES; strategy++)
        if (!strategies[strategy].obstacle && strategies[strategy].due <= now &&
            (due == EW_STRATEGIES || strategies[strategy].due < strategies[due].due))
            due = strategy;
    if (strategy_tuner->forced != EW_STRATEGIES)
        best = due = strategy_tuner->forced;
    strategy_tuner->best = best;
    return due == EW_STRATEGIES ? best : due;
}

void ew_strategy_tuner_learn(ew_strategy_tuner *strategy_tuner, ew_strategy strategy,
                             double generations, double evaluations, double seconds, double now) {
    ew_strategy_record *own = &strategy_tuner->strategies[strategy];
    const ew_strategy_record *best = &strategy_tuner->strategies[strategy_tuner->best];
    double evaluation_seconds = seconds / evaluations;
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
    own->due = now + REST * lost;
    double wanted = lost > 0
                        ? fmin(EPOCH_SECONDS, LEAST_EPOCH_SECONDS + strategy_tuner->seconds / REST)
                        : EPOCH_SECONDS;
    double longest = fmin(LONGEST_EPOCH, fmax(own->epoch, MOST_GROWTH * generations));
    own->epoch = fmax(1, fmin(longest, floor(generations * wanted / seconds)));
}
