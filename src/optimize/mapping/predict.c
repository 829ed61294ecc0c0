/* The analytic model. A unit is bound either by throughput, if enough groups are resident to hide
 * one another's stalls, or by the longest chain of dependent steps in each wave of groups. */
#include "optimize/mapping/layout.h"

/* Instructions of a beat's bookkeeping, cycles from one dependent operation to the next, loads that
 * a thread has in flight, and doubles in the least piece that memory serves. */
static const double BEAT = 40, DEPENDENT_CYCLES = 4, LOADS_IN_FLIGHT = 4, SECTOR = 4;

/* The kernel takes about 80 of a unit's 65,536 registers for each thread. */
static const double THREADS_BY_REGISTERS = 768;

typedef struct setting {
    ew_launch_layout layout;
    const ew_device_graph *device;
    double rounds, busy_teams; /* of a group, in a generation and in a round */
    const ew_graph_memory *state, *work;
} setting;

/* Seconds of one group. */
typedef struct cost {
    double busy, chain;
} cost;

static const ew_graph_memory *memory_for(const ew_device_graph *device, bool shared, double bytes) {
    return shared ? &device->shared : bytes <= device->cache.bytes ? &device->cache : &device->main;
}

/* Small teams in one warp ask for scattered pieces, and use only part of each. */
static double seconds_a_double(const setting *own, const ew_graph_memory *memory, double threads) {
    bool scattered = memory != &own->device->shared && own->device->traits.warp > 1;
    return sizeof(double) * (scattered ? fmax(1, SECTOR / threads) : 1) / memory->rate;
}

static double stall(const ew_graph_memory *memory, double accesses) {
    return memory->latency * fmin(accesses, ceil(accesses / LOADS_IN_FLIGHT));
}

static cost cost_of(const setting *own, const ew_graph_node *node) {
    const ew_device_traits *traits = &own->device->traits;
    const ew_objective_operation *operation = &node->operation;
    bool individual = node->each == EW_INDIVIDUAL;
    double threads = individual ? own->layout.team : own->layout.group, warp = traits->warp;
    double copies = individual ? own->busy_teams : 1, repeats = individual ? own->rounds : 1;
    double turns = ceil(operation->width / threads), warps = ceil(copies * threads / warp);
    double warp_turns = threads >= warp ? copies * ceil(operation->width / warp) : warps * turns;
    double arithmetic = warp_turns * operation->flops * warp * traits->units / traits->fma_rate;
    double bookkeeping =
        (warps * node->setup + own->layout.group / warp * BEAT) / (2 * traits->hertz);
    const ew_graph_memory *tables =
        own->device->is_cpu ? &own->device->cache : &own->device->shared;
    double traffic = copies * operation->width *
                     (operation->state * seconds_a_double(own, own->state, threads) +
                      operation->work * seconds_a_double(own, own->work, threads) +
                      operation->tables * seconds_a_double(own, tables, SECTOR));
    double stalls = stall(own->state, operation->state) + stall(own->work, operation->work) +
                    stall(tables, operation->tables);
    double chain =
        (turns * operation->flops + node->setup + BEAT) * DEPENDENT_CYCLES / traits->hertz;
    return (cost){repeats * fmax(arithmetic + bookkeeping, traffic),
                  repeats * (chain + turns * stalls + own->device->barrier_seconds)};
}

double ew_layout_predict(ew_launch_layout layout, const ew_algorithm_graph *algorithm,
                         const ew_device_graph *device) {
    const ew_device_traits *traits = &device->traits;
    const ew_mapping_workload *workload = &algorithm->workload;
    double teams = (double)layout.group / layout.team;
    double parts = (double)ew_layout_groups(layout, (size_t)algorithm->trials);
    double groups = parts * workload->islands, queue = ceil(groups / traits->units);
    double shared = (double)ew_layout_shared_bytes(layout, algorithm);
    double resident =
        fmin(traits->unit_groups, fmin(traits->unit_threads, THREADS_BY_REGISTERS) / layout.group);
    resident = fmax(1, floor(shared > 0 ? fmin(resident, traits->unit_shared / shared) : resident));
    double items = ew_workload_items(*workload);
    double live_teams = fmin(groups, traits->units * resident) * teams;
    setting own = {.layout = layout,
                   .device = device,
                   .rounds = ceil(algorithm->trials / (parts * teams)),
                   .state = memory_for(device, layout.placement == EW_ALL_SHARED,
                                       sizeof(double) * items * (double)workload->item_doubles),
                   .work = memory_for(device, layout.placement != EW_ALL_GLOBAL,
                                      sizeof(double) * live_teams * algorithm->work_doubles)};
    own.busy_teams = algorithm->trials / (parts * own.rounds);
    cost all = {0};
    double closing = 0; /* the chain of what one group does for its whole island */
    for (int node = 0; node < algorithm->node_count; node++) {
        cost one = cost_of(&own, &algorithm->nodes[node]);
        bool everywhere = algorithm->nodes[node].each == EW_INDIVIDUAL || parts == 1;
        all.busy += everywhere ? one.busy : one.busy / parts;
        *(everywhere ? &all.chain : &closing) += one.chain;
    }
    double launches = workload->rule == EW_ONLY_POINTS ? 1 : layout.group_an_island ? 0 : 2;
    return fmax(queue * all.busy, ceil(queue / resident) * all.chain + closing) +
           launches * traits->launch_latency;
}
