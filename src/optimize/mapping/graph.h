/* The two graphs that a mapping joins (Seliverstov, 2022): the algorithm's and the device's. */
#ifndef EW_OPTIMIZE_MAPPING_GRAPH_H
#define EW_OPTIMIZE_MAPPING_GRAPH_H

#include "optimize/objectives/objective.h"
#include "runtime/device.h"

enum { EW_ONLY_POINTS = -1 };

/* What one launch holds. Points count as the individuals of one island. */
typedef struct ew_mapping_workload {
    int rule; /* of kernels/optimize/population.h, or EW_ONLY_POINTS */
    uint32_t islands, population;
    size_t item_doubles; /* of an island, or of a point */
} ew_mapping_workload;

static inline uint32_t ew_workload_items(ew_mapping_workload workload) {
    return workload.rule == EW_ONLY_POINTS ? workload.population : workload.islands;
}

typedef enum ew_graph_scope { EW_INDIVIDUAL, EW_ISLAND } ew_graph_scope;

/* An operation, and the edge that leaves it. Migration is no part of a generation. */
typedef struct ew_graph_node {
    ew_objective_operation operation;
    double setup; /* instructions that each of its threads repeats */
    ew_graph_scope each, exchange;
} ew_graph_node;

typedef struct ew_algorithm_graph {
    ew_mapping_workload workload;
    double trials; /* of an island's generation */
    double work_doubles;
    int node_count;
    ew_graph_node nodes[EW_MOST_STAGES + 3];
} ew_algorithm_graph;

typedef struct ew_graph_memory {
    double bytes, latency;
    double rate; /* bytes a second, to one unit */
} ew_graph_memory;

/* Units run groups, which are made of warps of lanes. A group's threads meet at a barrier, and have
 * the shared memory. Groups meet only where a launch ends, and have the rest. */
typedef struct ew_device_graph {
    ew_device_traits traits;
    bool is_cpu;
    bool small_groups_only; /* since each size costs a compilation */
    ew_graph_memory shared, cache, main;
    double barrier_seconds;
} ew_device_graph;

ew_algorithm_graph ew_graph_of_algorithm(const ew_objective *objective,
                                         ew_mapping_workload workload);
ew_device_graph ew_graph_of_device(const ew_device_info *device);

/* Of one generation of all the islands. */
double ew_graph_flops(const ew_algorithm_graph *algorithm);

#endif
