#include "optimize/mapping/graph.h"

#include "kernels/optimize/keep.h"
#include "runtime/measured.h"

static ew_graph_node breeding(int rule, double coordinates) {
    static const double flops[] = {[EW_RULE_PSO] = 24, [EW_RULE_CSO] = 32, [EW_RULE_DE] = 20};
    static const double setup[] = {[EW_RULE_PSO] = 180, [EW_RULE_CSO] = 280, [EW_RULE_DE] = 380};
    ew_objective_operation operation = {"breed", coordinates, flops[rule], 6, 0, 2};
    return (ew_graph_node){operation, setup[rule], EW_INDIVIDUAL, EW_INDIVIDUAL};
}

ew_algorithm_graph ew_graph_of_algorithm(const ew_objective *objective,
                                         ew_mapping_workload workload) {
    ew_algorithm_graph graph = {
        .workload = workload, .trials = workload.population, .work_doubles = objective->form->work};
    double coordinates = objective->form->variables;
    if (workload.rule != EW_ONLY_POINTS)
        graph.nodes[graph.node_count++] = breeding(workload.rule, coordinates);
    for (int stage = 0; stage < objective->form->stages; stage++)
        graph.nodes[graph.node_count++] =
            (ew_graph_node){objective->operations[stage], 20, EW_INDIVIDUAL, EW_INDIVIDUAL};
    if (workload.rule == EW_ONLY_POINTS)
        return graph;
    graph.nodes[graph.node_count - 1].exchange = EW_ISLAND;
    double kept = 1.0 / 3, tallies = 1; /* the usual share of trials that replace a member */
    if (workload.rule == EW_RULE_CSO) {
        graph.trials = floor(graph.trials / 2);
        kept = 1;
    } else if (workload.rule == EW_RULE_DE) {
        tallies = EW_TALLIES;
    }
    double sums = tallies * (1 + graph.trials / EW_FOLD_LANES);
    graph.nodes[graph.node_count++] =
        (ew_graph_node){{"keep", coordinates, kept, 3 * kept, 0, 0}, 20, EW_INDIVIDUAL, EW_ISLAND};
    graph.nodes[graph.node_count++] = (ew_graph_node){
        {"settle", EW_FOLD_LANES, 3 * sums, 2 * sums, 0, 0}, 40, EW_ISLAND, EW_ISLAND};
    return graph;
}

ew_device_graph ew_graph_of_device(const ew_device_info *device) {
    const ew_device_traits known = ew_measured_traits(device), *traits = &known;
    return (ew_device_graph){
        .traits = *traits,
        .is_cpu = device->is_cpu,
        .small_groups_only = device->is_cpu,
        .shared = {traits->group_shared, traits->shared_latency, 128 * traits->hertz},
        .cache = {traits->cache_bytes, traits->cache_latency, traits->cache_rate / traits->units},
        .main = {(double)device->memory, traits->memory_latency,
                 traits->memory_rate / traits->units},
        .barrier_seconds = 40 / traits->hertz};
}

double ew_graph_flops(const ew_algorithm_graph *algorithm) {
    double flops = 0;
    for (const ew_graph_node *node = algorithm->nodes;
         node < algorithm->nodes + algorithm->node_count; node++)
        flops += node->operation.width * node->operation.flops *
                 (node->each == EW_INDIVIDUAL ? algorithm->trials : 1);
    return flops * algorithm->workload.islands;
}
