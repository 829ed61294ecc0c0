/* The top level of a mapping: which workers get a step's islands, and how. Each strategy is timed
 * on real steps. A slower one is tried again as often as costs a small share of the time. */
#ifndef EW_OPTIMIZE_MAPPING_STRATEGY_H
#define EW_OPTIMIZE_MAPPING_STRATEGY_H

#include "optimize/mapping/device_context.h"

typedef enum ew_strategy {
    EW_RESIDENT,
    EW_ON_DEVICES,
    EW_ON_ALL,
    EW_WHOLE,
    EW_SLICED,
    EW_STRATEGIES
} ew_strategy;

typedef struct ew_strategy_record {
    const char *obstacle;      /* NULL if the last step could have used it */
    double evaluation_seconds; /* seconds for each evaluation; 0 until it is known */
    double due;                /* when it deserves another try */
    double epoch;              /* the most generations that it is given at once */
    uint32_t trials;
} ew_strategy_record;

typedef struct ew_strategy_tuner {
    ew_strategy_record strategies[EW_STRATEGIES];
    ew_strategy forced; /* EW_STRATEGIES if none is */
    ew_strategy best;
    double seconds, seconds_lost;
    bool has_all_islands; /* no other rank has any, so they could meet on a device */
    bool cpu_has_a_share; /* that a split or a plan has set */
    double next_stretch;  /* the earliest time for one, since no device took the last */
} ew_strategy_tuner;

/* The mapper, for the code that reports on it. */
struct ew_mapper {
    ew_runtime *runtime;
    ew_device_context *context;
    uint64_t points_id, islands_id, stretches_id; /* the runtime times each kind by itself */
    uint64_t batches;                             /* of few points, since there have been devices */
    ew_mapping_workload workload; /* the largest so far; of islands, if there were any */
    ew_strategy_tuner strategy_tuner;
};

void ew_strategy_describe(ew_strategy strategy, ew_mapping *mapping);
/* EW_STRATEGIES if there is none. */
ew_strategy ew_strategy_named(const char *name);

ew_strategy ew_strategy_tuner_choose(ew_strategy_tuner *strategy_tuner, ew_runtime *runtime,
                                     size_t islands, bool stretch_can_begin, double now);
/* No device took a stretch, in so many seconds. `shares_are_set` unless the mapper could choose. */
void ew_strategy_tuner_miss(ew_strategy_tuner *strategy_tuner, bool shares_are_set, double seconds,
                            double now);
/* `generations` is the most that an island ran. */
void ew_strategy_tuner_learn(ew_strategy_tuner *strategy_tuner, ew_strategy strategy,
                             double generations, double evaluations, double seconds, double now);

#endif
