/* A simulated cluster behind the real dispatcher: a transport with a clock of its own, whose ranks
 * reply to real messages after a modelled time. It is never reported as hardware. */
#ifndef EW_TESTS_MPI_SIMULATOR_H
#define EW_TESTS_MPI_SIMULATOR_H

#include "runtime/task.h"

/* Nodes have 16, 32 or 64 threads, each of speed 0.6 to 1.4, and one in eight a GPU that makes it
 * three times as fast. Every chunk's time has 3% of noise, and a task costs 0.8 to 1.2 of the mean.
 */
typedef struct simulated_cluster {
    int nodes;
    uint64_t seed;
    double latency, bandwidth; /* seconds one way; bytes a second of rank 0's link, each way */
    bool charges_real_time;    /* rank 0 also takes as long as the dispatcher really does */

    double energy_weight;
    int wasteful_node; /* unless 0, it draws 20 times the others' watts */
    int failing_node;  /* unless 0, it fails on its first chunk */
    int slowing_node;  /* unless 0, it has a quarter of its speed after a third of the steps */
    int stalling_node; /* unless 0, its first chunk takes a hundred times as long */
} simulated_cluster;

/* Steps of islands or of points, and then perhaps permutations. */
typedef struct simulated_job {
    uint32_t tasks; /* or 0, for `tasks_a_thread` */
    double tasks_a_thread;
    uint32_t steps, breadth;
    bool of_points;
    double task_seconds;          /* on one thread of speed 1, in each step */
    double bytes_out, bytes_back; /* of a task, in each step */
    double state_bytes;           /* of an island that moves */
    uint32_t permutations;
    uint32_t permutation_islands; /* that each takes through all the steps */
} simulated_job;

typedef struct simulated_outcome {
    ew_status status;
    ew_error error;
    uint32_t tasks, threads;
    double efficiency;        /* the work over what all nodes could have done in the time */
    double coordinator_share; /* of the time, that rank 0 spent on messages */
    uint64_t moves;
    /* Tasks that a batch did not do exactly once, or did without their state; and replies unread.
     */
    uint64_t faults;
    int resting;
    bool wasteful_rests;
    uint64_t stalled_tasks; /* that the stalling node has done */
} simulated_outcome;

simulated_outcome simulate_cluster(const simulated_cluster *cluster, const simulated_job *job);

#endif
