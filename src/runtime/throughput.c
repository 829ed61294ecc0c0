#include "runtime/throughput.h"

static const double USUAL_WEIGHT = 0.2;
/* A time off by more than this factor is more likely a change than noise, and weighs more. */
static const double SURPRISE = 2, SURPRISE_WEIGHT = 0.6;
/* Two sizes closer than this factor say nothing about the latency. */
static const double LEAST_SIZE_RATIO = 3;
/* However flat the times look, items are never taken to be free. */
static const double MOST_LATENCY_SHARE = 15.0 / 16;
static const double SHORTEST_SECONDS = 1e-9;

static void blend(double *mean, double value, double weight) {
    *mean += weight * (value - *mean);
}

static void learn_recent(ew_throughput_model *throughput, double items, double seconds) {
    double expected = ew_throughput_seconds(throughput, items), weight = USUAL_WEIGHT;
    if (!ew_throughput_is_known(throughput))
        weight = 1;
    else if (seconds > SURPRISE * expected || expected > SURPRISE * seconds)
        weight = SURPRISE_WEIGHT;
    blend(&throughput->recent_items, items, weight);
    blend(&throughput->recent_seconds, seconds + SHORTEST_SECONDS, weight);
    throughput->most_items = items > throughput->most_items ? items : throughput->most_items;
}

void ew_throughput_learn_rate(ew_throughput_model *throughput, double items, double seconds) {
    learn_recent(throughput, items, seconds);
    throughput->per_item = throughput->recent_seconds / throughput->recent_items;
}

void ew_throughput_learn(ew_throughput_model *throughput, double items, double seconds) {
    if (!ew_throughput_is_known(throughput) || items <= 2 * throughput->small_items) {
        double weight = ew_throughput_is_known(throughput) ? SURPRISE_WEIGHT : 1;
        blend(&throughput->small_items, items, weight);
        blend(&throughput->small_seconds, seconds, weight);
    }
    learn_recent(throughput, items, seconds);
    if (throughput->recent_items >= LEAST_SIZE_RATIO * throughput->small_items)
        throughput->latency = (throughput->small_seconds * throughput->recent_items -
                               throughput->recent_seconds * throughput->small_items) /
                              (throughput->recent_items - throughput->small_items);
    double most = MOST_LATENCY_SHARE * throughput->recent_seconds;
    throughput->latency = throughput->latency < 0      ? 0
                          : throughput->latency > most ? most
                                                       : throughput->latency;
    throughput->per_item =
        (throughput->recent_seconds - throughput->latency) / throughput->recent_items;
}
