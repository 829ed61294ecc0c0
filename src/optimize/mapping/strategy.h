/* The top level of a mapping: which workers get a step's islands, and how. Each way is timed on
 * real steps. A slower one is tried again as often as costs a small share of the time. */
#ifndef EW_OPTIMIZE_MAPPING_STRATEGY_H
#define EW_OPTIMIZE_MAPPING_STRATEGY_H

#include "optimize/mapping/device_context.h"

typedef enum ew_way { EW_ON_DEVICES, EW_ON_ALL, EW_WHOLE, EW_SLICED, EW_WAYS } ew_way;

typedef struct ew_way_record {
    const char *obstacle; /* NULL if the last step could have gone this way */
    double pace;          /* seconds for each evaluation; 0 until it is known */
    double due;           /* when it deserves another try */
    double stint;         /* the most generations that it is given at once */
    uint32_t trials;
} ew_way_record;

typedef struct ew_arrangement {
    ew_way_record ways[EW_WAYS];
    ew_way forced; /* EW_WAYS if none is */
    ew_way best;
    double seconds, seconds_lost;
} ew_arrangement;

/* The mapper, for the code that reports on it. */
struct ew_mapper {
    ew_runtime *runtime;
    ew_mission *mission;
    uint64_t points_id, islands_id;
    uint64_t batches;     /* of few points, since there have been devices */
    ew_workload workload; /* the largest so far; of islands, if there were any */
    ew_arrangement arrangement;
};

void ew_way_describe(ew_way way, ew_mapping *mapping);
/* EW_WAYS if there is none. */
ew_way ew_way_named(const char *name);

ew_way ew_arrangement_choose(ew_arrangement *arrangement, ew_runtime *runtime, size_t islands,
                             double now);
/* `generations` is the most that an island ran. */
void ew_arrangement_learn(ew_arrangement *arrangement, ew_way way, double generations,
                          double evaluations, double seconds, double now);

#endif
