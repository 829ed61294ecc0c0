#include "runtime/throughput.h"

static const double USUAL_WEIGHT = 0.2;
/* A time off by more than this factor is more likely a change than noise, and weighs more. */
static const double SURPRISE = 2, SURPRISE_WEIGHT = 0.6;
/* Two sizes closer than this factor say nothing about the latency. */
static const double LEAST_SPREAD = 3;
/* However flat the times look, items are never taken to be free. */
static const double MOST_LATENCY_SHARE = 15.0 / 16;
static const double SHORTEST_SECONDS = 1e-9;

static void blend(double *mean, double value, double weight) {
    *mean += weight * (value - *mean);
}

static void learn_recent(ew_pace *pace, double items, double seconds) {
    double expected = ew_pace_seconds(pace, items), weight = USUAL_WEIGHT;
    if (!ew_pace_is_known(pace))
        weight = 1;
    else if (seconds > SURPRISE * expected || expected > SURPRISE * seconds)
        weight = SURPRISE_WEIGHT;
    blend(&pace->recent_items, items, weight);
    blend(&pace->recent_seconds, seconds + SHORTEST_SECONDS, weight);
    pace->most_items = items > pace->most_items ? items : pace->most_items;
}

void ew_pace_learn_rate(ew_pace *pace, double items, double seconds) {
    learn_recent(pace, items, seconds);
    pace->per_item = pace->recent_seconds / pace->recent_items;
}

void ew_pace_learn(ew_pace *pace, double items, double seconds) {
    if (!ew_pace_is_known(pace) || items <= 2 * pace->small_items) {
        double weight = ew_pace_is_known(pace) ? SURPRISE_WEIGHT : 1;
        blend(&pace->small_items, items, weight);
        blend(&pace->small_seconds, seconds, weight);
    }
    learn_recent(pace, items, seconds);
    if (pace->recent_items >= LEAST_SPREAD * pace->small_items)
        pace->latency =
            (pace->small_seconds * pace->recent_items - pace->recent_seconds * pace->small_items) /
            (pace->recent_items - pace->small_items);
    double most = MOST_LATENCY_SHARE * pace->recent_seconds;
    pace->latency = pace->latency < 0 ? 0 : pace->latency > most ? most : pace->latency;
    pace->per_item = (pace->recent_seconds - pace->latency) / pace->recent_items;
}
