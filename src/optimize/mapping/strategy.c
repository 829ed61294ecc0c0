#include "optimize/mapping/strategy.h"

#include <stdio.h>
#include <strings.h>

#include "runtime/flow.h"

/* A stint is long enough to hide an island's journey to a device and back. It starts short and
 * grows, so that a slow worker or mapping is found out cheaply. */
static const double STINT_SECONDS = 0.4, FIRST_STINT = 4, MOST_GROWTH = 4, LONGEST_STINT = 20000;
/* A way that lost time rests this many times as long. Its next stint is a like share of the run so
 * far, since the run may end before that rest does. */
static const double REST = 60, LEAST_STINT_SECONDS = 2e-3;
static const double NEWEST_WEIGHT = 0.5;

static const char *const words[EW_WAYS][2] = {
    [EW_ON_DEVICES] = {"devices", "every island on a device"},
    [EW_ON_ALL] = {"balanced", "islands shared among all workers"},
    [EW_WHOLE] = {"cpu/island", "a CPU thread an island"},
    [EW_SLICED] = {"cpu/individual", "each generation shared among the CPU's threads"}};

void ew_way_describe(ew_way way, ew_mapping *mapping) {
    snprintf(mapping->name, sizeof mapping->name, "%s", words[way][0]);
    snprintf(mapping->meaning, sizeof mapping->meaning, "%s", words[way][1]);
}

ew_way ew_way_named(const char *name) {
    ew_way way = 0;
    while (way < EW_WAYS && strcasecmp(name, words[way][0]) != 0)
        way++;
    return way;
}

static void find_obstacles(ew_way_record *ways, ew_runtime *runtime, size_t islands) {
    size_t threads = ew_runtime_width(runtime);
    if (!ew_runtime_has_devices(runtime)) {
        ways[EW_ON_DEVICES].obstacle = ways[EW_ON_ALL].obstacle = "no device is in use";
        ways[EW_WHOLE].obstacle = ways[EW_SLICED].obstacle = NULL;
    } else {
        const char *bound = ew_runtime_may_choose(runtime) ? NULL : "the workers' shares are set";
        ways[EW_ON_DEVICES].obstacle = ways[EW_WHOLE].obstacle = ways[EW_SLICED].obstacle = bound;
        ways[EW_ON_ALL].obstacle = islands == 1 && !bound ? "there is one island" : NULL;
        if (islands >= 2 * threads && !bound)
            ways[EW_WHOLE].obstacle = "balancing covers it";
    }
    if (!ways[EW_SLICED].obstacle && (threads == 1 || islands >= 2 * threads))
        ways[EW_SLICED].obstacle = "whole islands keep every thread busy";
}

ew_way ew_arrangement_choose(ew_arrangement *arrangement, ew_runtime *runtime, size_t islands,
                             double now) {
    ew_way_record *ways = arrangement->ways;
    find_obstacles(ways, runtime, islands);
    ew_way best = EW_WAYS, due = EW_WAYS;
    for (ew_way way = 0; way < EW_WAYS; way++) {
        ways[way].stint = ways[way].stint ? ways[way].stint : FIRST_STINT;
        if (!ways[way].obstacle &&
            (best == EW_WAYS || (ways[way].trials && ways[way].pace < ways[best].pace)))
            best = way;
    }
    for (ew_way way = 0; way < EW_WAYS; way++)
        if (!ways[way].obstacle && ways[way].due <= now &&
            (due == EW_WAYS || ways[way].due < ways[due].due))
            due = way;
    if (arrangement->forced != EW_WAYS)
        best = due = arrangement->forced;
    arrangement->best = best;
    return due == EW_WAYS ? best : due;
}

void ew_arrangement_learn(ew_arrangement *arrangement, ew_way way, double generations,
                          double evaluations, double seconds, double now) {
    ew_way_record *own = &arrangement->ways[way];
    const ew_way_record *best = &arrangement->ways[arrangement->best];
    double pace = seconds / evaluations;
    /* A gain is believed at once: a device speeds up as it is tuned and its stints grow. */
    own->pace =
        own->trials++ && pace > own->pace ? own->pace + NEWEST_WEIGHT * (pace - own->pace) : pace;
    double lost = best->trials && own != best ? fmax(0, seconds - evaluations * best->pace) : 0;
    arrangement->seconds_lost += lost;
    arrangement->seconds += seconds;
    own->due = now + REST * lost;
    double wanted = lost > 0
                        ? fmin(STINT_SECONDS, LEAST_STINT_SECONDS + arrangement->seconds / REST)
                        : STINT_SECONDS;
    double longest = fmin(LONGEST_STINT, fmax(own->stint, MOST_GROWTH * generations));
    own->stint = fmax(1, fmin(longest, floor(generations * wanted / seconds)));
}
