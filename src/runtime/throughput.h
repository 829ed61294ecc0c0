/* A worker's learnt speed: n items take latency + n * per_item seconds. */
#ifndef EW_RUNTIME_THROUGHPUT_H
#define EW_RUNTIME_THROUGHPUT_H

#include <stdbool.h>

/* Zero is a worker that was never timed. */
typedef struct ew_throughput_model {
    double latency, per_item;
    /* The line goes through two running means: of the smallest chunks, and of the latest. */
    double small_items, small_seconds;
    double recent_items, recent_seconds;
    double most_items; /* of any chunk so far */
} ew_throughput_model;

void ew_throughput_learn(ew_throughput_model *throughput, double items, double seconds);

/* For a worker known to have no latency. */
void ew_throughput_learn_rate(ew_throughput_model *throughput, double items, double seconds);

static inline bool ew_throughput_is_known(const ew_throughput_model *throughput) {
    return throughput->most_items > 0;
}

static inline double ew_throughput_seconds(const ew_throughput_model *throughput, double items) {
    return throughput->latency + items * throughput->per_item;
}

#endif
