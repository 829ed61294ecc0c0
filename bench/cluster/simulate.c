/* One run of the simulated cluster, for bench/mpi.py. It prints the efficiency, rank 0's share of
 * the time, and the units. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/mpi/simulator.h"

enum {
    NODES = 1,
    SEED,
    LATENCY,
    BANDWIDTH,
    UNITS_A_THREAD,
    ROUNDS,
    BREADTH,
    SECONDS,
    OUT,
    BACK,
    STATE,
    COUNT
};

int main(int count, char **arguments) {
    if (count != COUNT) {
        fputs("Usage: simulate_cluster NODES SEED LATENCY BANDWIDTH UNITS_A_THREAD ROUNDS BREADTH "
              "SECONDS BYTES_OUT BYTES_BACK STATE_BYTES\nUnits with a state are resident.\n",
              stderr);
        return 2;
    }
    double given[COUNT];
    for (int i = 1; i < COUNT; i++)
        given[i] = strtod(arguments[i], NULL);
    simulated_cluster cluster = {.nodes = (int)given[NODES],
                                 .seed = (uint64_t)given[SEED],
                                 .latency = given[LATENCY],
                                 .bandwidth = given[BANDWIDTH],
                                 .charges_real_time = true};
    simulated_job job = {.units_a_thread = given[UNITS_A_THREAD],
                         .rounds = (uint32_t)given[ROUNDS],
                         .breadth = (uint32_t)given[BREADTH],
                         .dealing = given[STATE] > 0 ? EW_DEAL_TO_PLACES : EW_DEAL_STRETCHES,
                         .unit_seconds = given[SECONDS],
                         .bytes_out = given[OUT],
                         .bytes_back = given[BACK],
                         .state_bytes = given[STATE]};
    simulated_outcome outcome = simulate_cluster(&cluster, &job);
    printf("%.4f %.4f %u\n", outcome.efficiency, outcome.leader_share, outcome.units);
    return outcome.status != EW_OK || outcome.faults > 0;
}
