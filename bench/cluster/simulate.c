/* One run of the simulated cluster, for bench/mpi.py. It prints the efficiency, rank 0's share of
 * the time, and the tasks. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/mpi/simulator.h"

enum {
    NODES = 1,
    SEED,
    LATENCY,
    BANDWIDTH,
    TASKS_A_THREAD,
    STEPS,
    BREADTH,
    SECONDS,
    OUT,
    BACK,
    STATE,
    PERMUTATIONS,
    COUNT
};

/* Those of the default `select`: 12 resamples, on all rows and on each of 5 folds. */
enum { FOLD_ISLANDS = 60, STUDY_ISLANDS = 72 };

int main(int count, char **arguments) {
    if (count != COUNT) {
        fputs("Usage: simulate_cluster NODES SEED LATENCY BANDWIDTH TASKS_A_THREAD STEPS BREADTH "
              "SECONDS BYTES_OUT BYTES_BACK STATE_BYTES PERMUTATIONS\n"
              "With permutations there are 72 islands, and each permutation costs as much as 60.\n",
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
    simulated_job job = {.tasks_a_thread = given[TASKS_A_THREAD],
                         .steps = (uint32_t)given[STEPS],
                         .breadth = (uint32_t)given[BREADTH],
                         .of_points = given[STATE] == 0,
                         .task_seconds = given[SECONDS],
                         .bytes_out = given[OUT],
                         .bytes_back = given[BACK],
                         .state_bytes = given[STATE],
                         .permutations = (uint32_t)given[PERMUTATIONS],
                         .permutation_islands = FOLD_ISLANDS};
    job.tasks = job.permutations ? STUDY_ISLANDS : 0;
    simulated_outcome outcome = simulate_cluster(&cluster, &job);
    printf("%.4f %.4f %u\n", outcome.efficiency, outcome.coordinator_share, outcome.tasks);
    return outcome.status != EW_OK || outcome.faults > 0;
}
