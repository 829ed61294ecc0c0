/* A worker's learnt speed: n items take latency + n * per_item seconds. */
#ifndef EW_RUNTIME_THROUGHPUT_H
#define EW_RUNTIME_THROUGHPUT_H

#include <stdbool.h>

/* Zero is a worker that was never timed. */
typedef struct ew_pace {
    double latency, per_item;
    /* The line goes through two running means: of the smallest chunks, and of the latest. */
    double small_items, small_seconds;
    double recent_items, recent_seconds;
    double most_items; /* of any chunk so far */
} ew_pace;

void ew_pace_learn(ew_pace *pace, double items, double seconds);

/* For a worker known to have no latency. */
void ew_pace_learn_rate(ew_pace *pace, double items, double seconds);

static inline bool ew_pace_is_known(const ew_pace *pace) {
    return pace->most_items > 0;
}

static inline double ew_pace_seconds(const ew_pace *pace, double items) {
    return pace->latency + items * pace->per_item;
}

#endif
